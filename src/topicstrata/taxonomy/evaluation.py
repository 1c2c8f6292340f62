"""Every score of a fitted model on a corpus. They judge the model's own topics, not its edits."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topicstrata.data.corpus import Corpus, chunks
from topicstrata.errors import InputError
from topicstrata.fitting.fitted import Fitted
from topicstrata.fitting.inference import Survey, share_chunks
from topicstrata.metrics import documents
from topicstrata.metrics.coherence import N_TOP, Coherence
from topicstrata.metrics.diversity import specialization
from topicstrata.metrics.topics import topic_scores
from topicstrata.support.arrays import at_most

MOST_SCORED = 1_000_000  # Documents. Of more, so many are drawn at random.
MAX_LABELS = 1000  # More would be ids rather than classes.
MAX_COMPLETED = 20_000  # Training documents, for a perplexity that flatters the model anyway.


def scored_documents(corpus: Corpus) -> np.ndarray:
    """(n_documents,) mask of those that are held out, or else of all."""
    return at_most(corpus.held_out if corpus.held_out.any() else ~corpus.held_out, MOST_SCORED)


def evaluate(fitted: Fitted, corpus: Corpus, found: Survey) -> tuple[dict[str, Any], list[float]]:
    """The scores, and each topic's NPMI: on the held-out documents, or on all if none is."""
    if not corpus.has_words.any():
        raise InputError("There is nothing to score: no document has a word that the model knows.")
    is_split = bool(corpus.held_out.any())
    scored = scored_documents(corpus)
    reference, hierarchy = corpus.select(scored).counts, fitted.hierarchy
    whole = "train" if found.places.agrees_with(fitted.ranked) else "given"
    totals = (~corpus.held_out).astype(np.float32) @ corpus.counts
    coherence = Coherence(np.concatenate(hierarchy.top_words(N_TOP))).measure(reference)
    step = 1 if is_split else math.ceil(reference.shape[0] / MAX_COMPLETED)
    scores: dict[str, Any] = {
        "reference_split": corpus.held_out_name if is_split else whole,
        "topics": hierarchy.sizes,
        **topic_scores(hierarchy, reference, coherence),
        "specialization": [specialization(level, totals) for level in hierarchy.topic_word],
        **_perplexity(fitted, reference[::step]),
        "top_share": float(found.places.shares[scored, 0].mean(dtype=np.float64)),
        **_label_scores(corpus, found, scored),
        "embeddings": fitted.embeddings,
        "n_parameters": fitted.module.n_parameters(),
        "fit_seconds": fitted.seconds,
        "epochs": len(fitted.history),
        "seconds_per_epoch": float(np.mean([epoch["seconds"] for epoch in fitted.history])),
    }
    return scores, np.nan_to_num(coherence["npmi"]).round(4).tolist()


def _label_scores(corpus: Corpus, found: Survey, scored: np.ndarray) -> dict[str, Any]:
    if corpus.labels is None:
        return {}
    codes, names = pd.factorize(corpus.labels, sort=True)
    if not 1 < len(set(names.tolist()) - {""}) <= MAX_LABELS:
        return {}
    is_labelled = (names.astype(str) != "")[codes]
    judged = is_labelled & scored
    if not judged.any():
        return {}
    labels, topics = codes[judged], found.strongest[judged]
    scores: dict[str, Any] = {
        "nmi_by_level": [documents.nmi(labels, level) for level in topics.T],
        "ari": documents.ari(labels, topics[:, -1]),
        "purity": documents.purity(labels, topics[:, -1]),
    }
    if (found.places.cluster >= 0).any():
        scores["cluster_nmi"] = documents.nmi(labels, found.places.cluster[judged])
    rows, shares = found.classified, found.leaf_shares
    taught, tested = ((is_labelled & side)[rows] for side in (~corpus.held_out, corpus.held_out))
    if taught.any() and tested.any():
        known = shares[taught], codes[rows][taught]
        scores |= documents.classification(*known, shares[tested], codes[rows][tested])
    return scores


def _perplexity(fitted: Fitted, reference: sparse.csr_array) -> dict[str, float]:
    # A document's vector has seen the half that is to be predicted.
    if fitted.document_width or not fitted.module.has_likelihood:
        return {}

    def infer(counts: sparse.csr_array) -> list[np.ndarray]:
        return next(share_chunks(fitted, Corpus.of(counts, fitted.vocabulary)))[1]

    metric = documents.CompletionPerplexity(fitted.hierarchy.topic_word, infer)
    for chunk in chunks(reference):
        metric.update(chunk)
    perplexity = float(metric.compute())
    return {"perplexity": perplexity} if math.isfinite(perplexity) else {}
