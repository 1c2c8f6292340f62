"""A fitted model, and what it says of a corpus, as plain data for the explorer and the figures."""

from typing import Any

import numpy as np
import pandas as pd

from topicstrata.data.corpus import Corpus, chunks
from topicstrata.fitting.fitted import Fitted
from topicstrata.metrics.coherence import N_TOP, Coherence
from topicstrata.report import layout
from topicstrata.taxonomy.browsing import typicality
from topicstrata.taxonomy.tables import relation_table, topic_table

N_WORDS = 30  # The page shows half as many, and searches them all.
N_DOCUMENTS, N_RELATIONS, N_GROUPS, N_CURVE_POINTS = 3, 100, 40, 200


def describe_corpus(fitted: Fitted, corpus: Corpus, excerpts: bool) -> dict[str, Any]:
    """Each topic's coherence and typical documents, and its share by label and by date.

    Its size does not depend on the number of documents.
    """
    groupings = _groupings(corpus)
    n_topics, start = sum(fitted.hierarchy.sizes), 0
    sums = {name: np.zeros((len(x.categories), n_topics)) for name, x in groupings.items()}
    best = np.zeros((3, 0, n_topics))  # The leading documents' typicality, row and share.
    for chunk, levels in zip(
        chunks(corpus.counts), fitted.share_chunks(corpus.counts), strict=True
    ):
        shares, rows = np.hstack(levels), np.arange(start, start := start + chunk.shape[0])
        entries = np.broadcast_arrays(typicality(shares, chunk), rows[:, None], shares)
        best = np.concatenate([best, entries], 1)
        if best.shape[1] > N_DOCUMENTS:
            leading = np.argpartition(-best[0], N_DOCUMENTS, axis=0)[:N_DOCUMENTS]
            best = np.take_along_axis(best, leading[None], 1)
        for name, groups in groupings.items():
            sums[name] += (groups.codes[rows] == np.arange(len(sums[name]))[:, None]) @ shares
    reference = corpus.select(corpus.held_out) if corpus.held_out.any() else corpus
    tops = np.concatenate(fitted.hierarchy.top_words(N_TOP))
    return {
        "statistics": corpus.statistics(),
        "coherence": _rounded(np.nan_to_num(Coherence(tops).measure(reference.counts)["npmi"])),
        "documents": [
            [
                {"id": str(corpus.ids[int(row)]), "share": round(share, 3)}
                | ({"excerpt": _excerpt(corpus, int(row))} if excerpts else {})
                for score, row, share in sorted(topic.tolist(), reverse=True)
                if score > 0
            ]
            for topic in best.T
        ],
        "groups": {
            name: {
                "names": groups.categories.astype(str).tolist(),
                "shares": _rounded(sums[name].T / groups.value_counts().to_numpy().clip(min=1)),
            }
            for name, groups in groupings.items()
        },
    }


def summarize(
    fitted: Fitted, corpus: dict[str, Any], scores: dict[str, Any], umap: bool = False
) -> dict[str, Any]:
    """`corpus` is from `describe_corpus`. Both it and `scores` may be empty."""
    topic_word = np.concatenate(fitted.hierarchy.topic_word)
    tops = np.concatenate(fitted.hierarchy.top_words(N_WORDS))
    topics = topic_table(fitted).drop(columns="top_words").to_dict("records")
    for topic, weights, words in zip(topics, topic_word, tops, strict=True):
        topic["words"] = [fitted.vocabulary[word] for word in words]
        topic["weights"] = _rounded(weights[words], 6)
    relations = relation_table(fitted, N_RELATIONS)
    epochs = [{"epoch": i, **x} for i, x in enumerate(fitted.module.history, 1) if "loss" in x]
    return {
        "model": fitted.name,
        "topics": topics,
        "relations": relation_table(fitted, 5 * len(topics)).to_dict("records"),
        "networks": [layout.network(edges) for _, edges in relations.groupby("level")],
        "map": layout.topic_map(topic_word, tops, fitted.vocabulary, umap),
        "scores": scores,
        "epochs": epochs[:: len(epochs) // N_CURVE_POINTS + 1],
        "corpus": corpus,
    }


def _groupings(corpus: Corpus) -> dict[str, pd.Categorical]:
    """The commonest labels, and the finest periods of which there are not too many."""
    columns = {}
    if corpus.labels is not None:
        columns["label"] = pd.Series(corpus.labels.astype(str)).replace("", None)
    if corpus.dates is not None:
        for unit in "YMD":
            periods = pd.Series(corpus.dates.astype(f"datetime64[{unit}]").astype(str))
            periods = periods.replace("NaT", None)
            if unit == "Y" or columns["date"].nunique() < periods.nunique() <= 3 * N_GROUPS:
                columns["date"] = periods
    groupings = {}
    for name, column in columns.items():
        column = column.where(corpus.has_words)
        kept = column.value_counts().index[: N_GROUPS if name == "label" else 3 * N_GROUPS]
        if len(kept) > 1:
            groupings[name] = pd.Categorical(column.where(column.isin(kept)), sorted(kept))
    return groupings


def _excerpt(corpus: Corpus, row: int) -> str:
    """The start of the text or, where there are only counts, its commonest words."""
    if corpus.excerpts is not None:
        return " ".join(corpus.excerpts[row].split())
    counts = corpus.counts[[row]]
    return ", ".join(corpus.vocabulary[w] for w in counts.indices[np.argsort(-counts.data)[:25]])


def _rounded(values: np.ndarray, digits: int = 4) -> list[Any]:
    return values.astype(float).round(digits).tolist()
