"""What every model finds, in the one form that metrics, tables and reports read."""

from dataclasses import dataclass, field

import numpy as np

POOR_FIT = 0.1  # A document whose fit, from 0 to 1, is below this fits no topic.


def topic_id(level: int, index: int) -> str:
    """The name that a topic goes by in every output.

    >>> topic_id(2, 17)
    'L2-17'
    """
    return f"L{level}-{index}"


def topic_index(topic: str) -> int:
    return int(topic.partition("-")[2])


def strongest(weights: np.ndarray, n: int) -> np.ndarray:
    """The columns of each row's `n` largest weights; equal weights rank by column.

    >>> strongest(np.array([[0.2, 0.5, 0.2, 0.1]]), 3)
    array([[1, 0, 2]])
    """
    n = min(n, weights.shape[1])
    floors = np.partition(weights, -n, axis=1)[:, -n]
    ranked = np.empty((len(weights), n), dtype=np.int64)
    for out, row, floor in zip(ranked, weights, floors, strict=True):
        columns = np.flatnonzero(row >= floor)
        out[:] = columns[np.argsort(-row[columns], kind="stable")[:n]]
    return ranked


@dataclass(frozen=True)
class Hierarchy:
    """Topics by level, coarse to fine. A flat model has one level.

    Attributes
    ----------
    topic_word
        Per level, (n_topics, n_words); rows sum to 1.
    parent_weights
        Per step down, (n_parents, n_children), non-negative.
    relations
        Per level, (n_topics, n_topics), symmetric and non-negative; None if the model has none.
    """

    topic_word: list[np.ndarray]
    parent_weights: list[np.ndarray] = field(default_factory=list)
    relations: list[np.ndarray] | None = None

    @property
    def sizes(self) -> list[int]:
        return [len(level) for level in self.topic_word]

    @property
    def parents(self) -> list[np.ndarray]:
        """Per step down, each child's strongest parent: the tree that a reader sees."""
        return [weights.argmax(0) for weights in self.parent_weights]

    @property
    def paths(self) -> np.ndarray:
        """(n_leaves, n_levels): each leaf's ancestors, and then itself."""
        levels = [np.arange(self.sizes[-1])]
        for parents in reversed(self.parents):
            levels.insert(0, parents[levels[0]])
        return np.stack(levels, 1)

    def top_words(self, n: int) -> list[np.ndarray]:
        """Per level, (n_topics, n) word ids, strongest first."""
        return [strongest(level, n) for level in self.topic_word]

    def strongest_relations(self, level: int, n: int) -> tuple[np.ndarray, np.ndarray]:
        """The two ends of a level's `n` strongest relations, strongest first."""
        assert self.relations is not None
        first, second = np.triu_indices(self.sizes[level], 1)
        order = np.argsort(-self.relations[level][first, second], kind="stable")[:n]
        return first[order], second[order]
