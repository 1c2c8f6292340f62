"""A fitted model as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from topicstrata.fitting.fitted import Assignments, Fitted
from topicstrata.hierarchy import topic_id

WORDS_PER_NAME = 3


def topic_table(fitted: Fitted, n_words: int = 15) -> pd.DataFrame:
    """One row a topic: id, level, parent, size (its mean share in training), name, top_words."""
    rows = []
    parents = fitted.hierarchy.parents
    for level, tops in enumerate(fitted.hierarchy.top_words(max(n_words, WORDS_PER_NAME))):
        for index, top in enumerate(tops):
            words = [fitted.vocabulary[word] for word in top]
            own_id = topic_id(level, index)
            rows.append(
                {
                    "id": own_id,
                    "level": level,
                    "parent": topic_id(level - 1, parents[level - 1][index]) if level else "",
                    "size": float(fitted.prevalence[level][index]),
                    "name": fitted.names.get(own_id, ", ".join(words[:WORDS_PER_NAME])),
                    "top_words": " ".join(words[:n_words]),
                }
            )
    return pd.DataFrame(rows)


def relation_table(fitted: Fitted, per_level: int | None = None) -> pd.DataFrame:
    """One row a pair of related topics, each level's strongest first: level, id, other, weight."""
    rows = [
        (level, topic_id(level, a), topic_id(level, b), float(weights[a, b]))
        for level, weights in enumerate(fitted.hierarchy.relations or [])
        for a, b in zip(
            *fitted.hierarchy.strongest_relations(level, per_level or weights.size), strict=True
        )
        if weights[a, b] > 0
    ]
    return pd.DataFrame(rows, columns=["level", "id", "other", "weight"])


def document_table(
    ids: Sequence[Any] | np.ndarray, has_words: np.ndarray, assigned: Assignments
) -> pd.DataFrame:
    """One row a document. One without a known word is marked, and gets no topic."""
    columns: dict[str, Any] = {}
    for level, topics in enumerate(assigned.topics.T):
        names = [topic_id(level, index) for index in range(topics.max(initial=0) + 1)]
        columns[f"topic_{level}"] = pd.Categorical.from_codes(topics, names)
        columns[f"share_{level}"] = assigned.shares[:, level]
    if assigned.clusters is not None:
        columns["cluster"] = pd.array(assigned.clusters, dtype="Int32")
    table = pd.DataFrame(columns).where(pd.Series(has_words), axis=0)
    table.insert(0, "id", ids)
    return table.assign(note=pd.Categorical.from_codes(-has_words.astype("i1"), ["no known word"]))
