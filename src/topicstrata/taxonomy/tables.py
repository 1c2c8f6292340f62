"""A taxonomy and its documents as tables."""

from typing import Any

import numpy as np
import pandas as pd

from topicstrata.fitting.places import NO_CLUSTERS, Places
from topicstrata.hierarchy import POOR_FIT
from topicstrata.support.spool import Column
from topicstrata.taxonomy.placement import Placement, census
from topicstrata.taxonomy.tree import Taxonomy

NO_WORD, NO_FIT = NOTES = "no known word", "fits no topic"


def topic_table(
    taxonomy: Taxonomy, n_words: int = 15, counts: np.ndarray | None = None
) -> pd.DataFrame:
    """One row a topic. By default the documents that are counted are those of the fit."""
    counts = census(taxonomy) if counts is None else counts
    own = ("id", "level", "parent", "size", "name")
    return pd.DataFrame(
        {name: [getattr(topic, name) for topic in taxonomy.topics] for name in own}
        | {
            "top_words": [
                " ".join(word.replace(" ", "_") for word in words)
                for words in taxonomy.top_words(n_words)
            ],
            "documents": pd.NA if counts is None else counts,
            "description": [topic.description for topic in taxonomy.topics],
        }
    )


def relation_table(taxonomy: Taxonomy, per_level: int | None = None) -> pd.DataFrame:
    """One row a pair of related topics, each level's strongest first: level, id, other, weight."""
    rows = []
    for level in range(taxonomy.n_levels):
        if (weights := taxonomy.relations(level)) is not None:
            ids = [topic.id for topic in taxonomy.level(level)]
            first, second = np.nonzero(np.triu(weights, 1) > 0)
            order = np.argsort(-weights[first, second], kind="stable")[:per_level]
            pairs = zip(first[order], second[order], strict=True)
            rows += [(level, ids[a], ids[b], float(weights[a, b])) for a, b in pairs]
    return pd.DataFrame(rows, columns=["level", "id", "other", "weight"])


def document_table(
    taxonomy: Taxonomy, ids: Column, places: Places, placed: Placement
) -> pd.DataFrame:
    """One row a document. One that gets no topic has a note that says why."""
    topic_ids = [topic.id for topic in taxonomy.topics]
    has_topic, start = placed.topics[:, -1] >= 0, 0
    columns: dict[str, Any] = {"id": np.asarray(ids)}
    for level, topics in enumerate(placed.topics.T):
        own = topic_ids[start : start + len(taxonomy.level(level))]
        columns[f"topic_{level}"] = pd.Categorical.from_codes((topics - start).clip(min=-1), own)
        columns[f"share_{level}"] = np.where(has_topic, placed.shares[:, level], np.nan)
        start += len(own)
    if (places.cluster != NO_CLUSTERS).all():
        columns["cluster"] = pd.arrays.IntegerArray(places.cluster.astype("i4"), places.cluster < 0)
    columns["note"] = notes(taxonomy, places, placed)
    columns["name"] = names_of(taxonomy, placed.topics[:, -1])
    columns["fit"] = np.where(places.is_read, places.fit, 0)
    return pd.DataFrame(columns)


def notes(taxonomy: Taxonomy, places: Places, placed: Placement) -> pd.Categorical:
    # A model of format 1 keeps the notes that it gave.
    is_poor = (places.fit < POOR_FIT) & (taxonomy.fitted.version > 1)
    codes = np.select([~places.is_read, is_poor | (placed.topics[:, -1] < 0)], [0, 1], -1)
    return pd.Categorical.from_codes(codes, NOTES)


def names_of(taxonomy: Taxonomy, topics: np.ndarray) -> pd.Categorical:
    codes, names = pd.factorize(pd.Series([topic.name for topic in taxonomy.topics]))
    return pd.Categorical.from_codes(np.append(codes, -1)[topics], names)
