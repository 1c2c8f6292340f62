"""Questions that a reader asks of a fitted model, answered as tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from topicstrata.errors import InputError
from topicstrata.fitting.fitted import Fitted
from topicstrata.hierarchy import strongest, topic_id
from topicstrata.taxonomy.tables import topic_table

TYPICAL_LENGTH = 20  # Distinct words. In a much shorter document a large share says little.


def locate(fitted: Fitted, topic: str) -> tuple[int, int]:
    """A topic's level, and its row in that level."""
    sizes = fitted.hierarchy.sizes
    places = {topic_id(level, i): (level, i) for level, n in enumerate(sizes) for i in range(n)}
    if topic not in places:
        raise InputError(f"There is no topic {topic!r}; ids run from L0-0 to {list(places)[-1]}.")
    return places[topic]


def top_words(fitted: Fitted, topic: str, n: int) -> pd.DataFrame:
    level, index = locate(fitted, topic)
    weights = fitted.hierarchy.topic_word[level][index]
    words = strongest(weights[None], n)[0]
    return pd.DataFrame({"word": [fitted.vocabulary[w] for w in words], "weight": weights[words]})


def tree(fitted: Fitted) -> pd.DataFrame:
    topics = topic_table(fitted).set_index("id", drop=False)
    children = topics.sort_values("size", ascending=False).groupby("parent")["id"].agg(list)

    def below(parent: str) -> Iterator[str]:
        for child in children.get(parent, []):
            yield child
            yield from below(child)

    return topics.loc[list(below(""))].reset_index(drop=True)


def related(fitted: Fitted, topic: str, n: int) -> pd.DataFrame:
    level, index = locate(fitted, topic)
    if fitted.hierarchy.relations is None:
        raise InputError(f"{fitted.name}, as it was fitted, learns no relations between topics.")
    return _ranked(fitted, level, "weight", fitted.hierarchy.relations[level][index], n)


def nearest(fitted: Fitted, counts: sparse.csr_array, level: int, n: int) -> pd.DataFrame:
    """By the chance that a word of the phrase came from each topic. Empty if no word is known."""
    joint = fitted.hierarchy.topic_word[level][:, counts.indices].T * fitted.prevalence[level]
    scores = counts.data @ (joint / joint.sum(1, keepdims=True).clip(min=1e-30))
    return _ranked(
        fitted, level % len(fitted.prevalence), "score", scores / max(counts.sum(), 1), n
    )


def typicality(shares: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    """(n_documents, n_topics): shares, discounted in short documents, and 0 in empty ones."""
    lengths = np.diff(counts.indptr)[:, None].astype(np.float32)
    return shares * (lengths / (lengths + TYPICAL_LENGTH))


def _ranked(fitted: Fitted, level: int, column: str, values: np.ndarray, n: int) -> pd.DataFrame:
    topics = topic_table(fitted).query(f"level == {level}")[["id", "name", "top_words"]]
    topics.insert(1, column, values)
    return topics[values > 0].nlargest(n, column).reset_index(drop=True)
