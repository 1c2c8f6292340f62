"""A taxonomy, and what it says of a corpus, as plain data for the explorer and the figures."""

from typing import Any

import numpy as np

from topicstrata.fitting.fitted import Fitted
from topicstrata.report import layout
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.tables import relation_table, topic_table
from topicstrata.taxonomy.tree import Taxonomy

N_WORDS = 30  # The page shows half as many, and searches them all.
N_DOCUMENTS, N_RELATIONS, N_CURVE_POINTS = 3, 100, 200


def lay_out(fitted: Fitted, umap: bool = False) -> dict[str, Any]:
    """The slow part of the page, for the model's own topics. A run keeps it through edits."""
    topic_word = np.concatenate(fitted.hierarchy.topic_word)
    tops = np.concatenate(fitted.hierarchy.top_words(N_WORDS))
    return {"map": layout.topic_map(topic_word, tops, fitted.vocabulary, umap)}


def summarize(
    taxonomy: Taxonomy, results: Results | None, laid_out: dict[str, Any]
) -> dict[str, Any]:
    topics = topic_table(taxonomy).drop(columns=["top_words", "documents"]).to_dict("records")
    for row, topic in zip(topics, taxonomy.topics, strict=True):
        words = dict(taxonomy.weighted_words(topic, N_WORDS))
        row["words"], row["weights"] = list(words), [round(x, 6) for x in words.values()]
    relations = relation_table(taxonomy, N_RELATIONS)
    epochs = [{"epoch": i, **x} for i, x in enumerate(taxonomy.fitted.history, 1) if "loss" in x]
    return {
        "model": taxonomy.fitted.name,
        "topics": topics,
        "relations": relation_table(taxonomy, 5 * len(topics)).to_dict("records"),
        "networks": [layout.network(edges) for _, edges in relations.groupby("level")],
        "map": None if taxonomy.is_reshaped else laid_out["map"],
        "scores": results.scores if results else {},
        "epochs": epochs[:: len(epochs) // N_CURVE_POINTS + 1],
        "corpus": _corpus(taxonomy, results) if results else {},
    }


def _corpus(taxonomy: Taxonomy, results: Results) -> dict[str, Any]:
    placed = results.placement(taxonomy)
    quotes = results.quotes_by_topic(taxonomy, placed.counts(len(taxonomy.topics)))
    groups = {}
    for name, column in results.groups.items():
        labels, codes = np.unique(column.astype(str), return_inverse=True)
        table = np.zeros((len(taxonomy.topics) + 1, len(labels)))
        np.add.at(table, (placed.topics, codes[:, None]), 1)
        groups[name] = {
            "names": labels.tolist(),
            "shares": (table[:-1] / np.bincount(codes)).tolist(),
        }
    return {
        "statistics": results.statistics,
        "coherence": [
            sum(results.coherence[source] * weight for source, weight in topic.mix.items())
            for topic in taxonomy.topics
        ],
        "documents": [
            [
                {"id": str(results.ids[row]), "share": float(placed.shares[row, topic.level])}
                | ({} if text is None else {"excerpt": text})
                for row, _, text in own[:N_DOCUMENTS]
            ]
            for topic, own in zip(taxonomy.topics, quotes, strict=True)
        ],
        "groups": groups or results.group_shares,
    }
