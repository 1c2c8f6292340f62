"""Every score of a fitted model on a corpus."""

import math
from typing import Any

import numpy as np

from topicstrata.data.corpus import Corpus, chunks
from topicstrata.fitting.fitted import Assignments, Fitted
from topicstrata.metrics import documents
from topicstrata.metrics.diversity import specialization
from topicstrata.metrics.topics import topic_scores

MAX_LABELS = 1000  # More would be ids rather than classes.


def evaluate(fitted: Fitted, corpus: Corpus, assigned: Assignments) -> dict[str, Any]:
    """Score on the held-out documents, or on the training documents if none is held out."""
    is_split = bool(corpus.held_out.any())
    scored = corpus.held_out if is_split else ~corpus.held_out
    reference, train, hierarchy = corpus.select(scored), corpus.train, fitted.hierarchy
    scores: dict[str, Any] = {
        "reference_split": corpus.held_out_name if is_split else "train",
        "topics": hierarchy.sizes,
        **topic_scores(hierarchy, reference.counts),
        "specialization": [specialization(x, train.counts.sum(0)) for x in hierarchy.topic_word],
        **_perplexity(fitted, reference),
        "top_share": float(assigned.shares[scored, -1].mean(dtype=np.float64)),
        **_label_scores(fitted, corpus, assigned, scored),
    }
    epochs = fitted.module.history
    return scores | {
        "embeddings": fitted.embeddings,
        "n_parameters": fitted.module.n_parameters(),
        "fit_seconds": fitted.seconds,
        "epochs": len(epochs),
        "seconds_per_epoch": float(np.mean([epoch["seconds"] for epoch in epochs])),
    }


def _label_scores(
    fitted: Fitted, corpus: Corpus, assigned: Assignments, scored: np.ndarray
) -> dict[str, Any]:
    if corpus.labels is None or not 1 < len(set(corpus.labels.tolist()) - {""}) <= MAX_LABELS:
        return {}
    is_labelled = corpus.labels.astype(str) != ""
    judged, taught = is_labelled & scored, is_labelled & ~scored
    if not judged.any():
        return {}
    labels, topics = corpus.labels[judged], assigned.topics[judged]
    scores: dict[str, Any] = {
        "nmi_by_level": [documents.nmi(labels, level) for level in topics.T],
        "purity": documents.purity(labels, topics[:, -1]),
    }
    if assigned.clusters is not None:
        scores["cluster_nmi"] = documents.nmi(labels, assigned.clusters[judged])
    if taught.any():
        train, test = (fitted.shares(corpus.counts[rows], -1) for rows in (taught, judged))
        scores["accuracy"] = documents.accuracy(train, corpus.labels[taught], test, labels)
    return scores


def _perplexity(fitted: Fitted, reference: Corpus) -> dict[str, float]:
    metric = documents.CompletionPerplexity(
        fitted.hierarchy.topic_word, lambda counts: next(fitted.share_chunks(counts))
    )
    for chunk in chunks(reference.counts):
        metric.update(chunk)
    perplexity = float(metric.compute())
    return {"perplexity": perplexity} if math.isfinite(perplexity) else {}
