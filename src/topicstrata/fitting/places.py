"""Where documents lie among a model's own topics: enough to follow any edit without the model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

NO_CLUSTERS = -2
LARGE_CORPUS = 500_000


@dataclass(frozen=True)
class Places:
    """One row a document. Topics are rows of their level, and −1 where nothing could be read."""

    ranked: np.ndarray  # (n_documents, n_kept): the best leaves, in order.
    shares: np.ndarray  # (n_documents, n_kept)
    path: np.ndarray  # (n_documents, n_levels)
    path_shares: np.ndarray  # (n_documents, n_levels)
    cluster: np.ndarray  # (n_documents,) NO_CLUSTERS throughout, if the model has none.
    fit: np.ndarray  # (n_documents,) from 0 to 1, or NaN.

    @staticmethod
    def n_kept(n_documents: int) -> int:
        return 32 if n_documents <= LARGE_CORPUS else 8

    @classmethod
    def of(
        cls,
        levels: list[np.ndarray],
        path: np.ndarray,
        known: np.ndarray,
        cluster: np.ndarray,
        fit: np.ndarray,
        n_kept: int,
    ) -> Self:
        """From each level's (n_documents, n_topics) shares."""
        ranked, rows = _best_columns(levels[-1], n_kept), np.arange(len(path))
        path_shares = [level[rows, topics] for level, topics in zip(levels, path.T, strict=True)]
        return cls(
            np.where(known[:, None], ranked, -1).astype(np.int16),
            np.take_along_axis(levels[-1], ranked, 1),
            np.where(known[:, None], path, -1).astype(np.int16),
            np.stack(path_shares, 1),
            cluster,
            fit,
        )

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.ranked)

    def agrees_with(self, ranked: np.ndarray | None) -> bool:
        """Whether these seem the same documents. Another machine may round a near tie otherwise."""
        if ranked is None or len(ranked) != len(self):
            return False
        return bool((ranked[:, 0] == self.ranked[:, 0]).mean() > 0.99)

    @property
    def is_read(self) -> np.ndarray:
        return self.ranked[:, 0] >= 0


def _best_columns(shares: np.ndarray, n: int) -> np.ndarray:
    """As a stable argsort would give them, several times faster.

    >>> _best_columns(np.array([[0.2, 0.5, 0.2, 0.1]], "f4"), 3)
    array([[1, 0, 2]])
    """
    left, rows = shares.copy(), np.arange(len(shares))
    best = np.empty((len(shares), min(n, shares.shape[1])), np.intp)
    for column in best.T:
        column[:] = left.argmax(1)
        left[rows, column] = -1
    return best
