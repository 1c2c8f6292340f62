"""Work on arrays that needs neither scikit-learn's slow import nor much memory."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

ROWS_PER_SPAN = 262_144


def spans(n_rows: int, size: int | None = None) -> Iterator[slice]:
    """Runs of rows. Always at least one."""
    size = size or ROWS_PER_SPAN
    return (slice(start, min(start + size, n_rows)) for start in range(0, max(n_rows, 1), size))


def joined(parts: Iterable[Sequence[np.ndarray]]) -> list[np.ndarray]:
    """Each array of the parts, concatenated. They grow in place, so no row is held twice.

    >>> joined((np.arange(n), np.ones((1, 2), "i2")) for n in (1, 2))
    [array([0, 0, 1]), array([[1, 1],
           [1, 1]], dtype=int16)]
    """
    wholes: list[tuple[bytearray, np.ndarray]] = []
    for part in parts:
        wholes = wholes or [(bytearray(), array) for array in part]
        for (data, first), array in zip(wholes, part, strict=True):
            data.extend(array.astype(first.dtype, copy=False).tobytes())
    return [
        np.frombuffer(data, first.dtype).reshape(-1, *first.shape[1:]) for data, first in wholes
    ]


def tally(values: np.ndarray, n: int) -> np.ndarray:
    """How often each of 0 to n − 1 occurs. Alone, `bincount` would copy all values to int64."""
    return np.sum([np.bincount(values[x], minlength=n) for x in spans(len(values), 2**22)], 0)


def document_frequency(counts: sparse.csr_array) -> np.ndarray:
    """(n_words,) in how many documents each word is."""
    return tally(counts.indices, counts.shape[1])


def at_most(mask: np.ndarray, n: int | None) -> np.ndarray:
    """The mask, or a random `n` of its rows if it has more. They are the same each time."""
    if n is None or np.count_nonzero(mask) <= n:
        return mask
    chosen = np.zeros_like(mask)
    chosen[np.random.default_rng(0).permutation(np.flatnonzero(mask))[:n]] = True
    return chosen


def unit_rows(matrix: Any) -> Any:
    """A dense or sparse matrix with rows of length 1, or 0 where they were.

    >>> unit_rows(sparse.csr_array([[3.0, 4.0], [0.0, 0.0]])).toarray()
    array([[0.6, 0.8],
           [0. , 0. ]])
    """
    lengths = np.sqrt((matrix * matrix).sum(1))
    lengths[lengths == 0] = 1
    if not sparse.issparse(matrix):
        return matrix / lengths[:, None]
    rows = sparse.csr_array(matrix, copy=True)
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows
