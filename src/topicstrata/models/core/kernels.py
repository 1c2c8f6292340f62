"""Compiled loops over a batch's non-zero counts.

One thread sums each output row, in a fixed order, so results do not depend on the thread count.
"""

from typing import Any

import numpy as np
from numba import float32, njit, prange, uint32

from topicstrata.support.compiled import kernel

PROBABILITY_FLOOR = 1e-12
ROWS_PER_BLOCK = 16  # They share one scratch row.


@kernel("i8[::1], i4[::1], f4[::1], f4[:, ::1], i8, f4[:, ::1]")
def transposed_product(
    offsets: Any, words: Any, values: Any, by_document: Any, n_blocks: int, out: Any
) -> None:
    """out (n_words, k) = Xᵀ · by_document (n_documents, k), a block of words at a time."""
    for block in prange(n_blocks):
        first, last = len(out) * block // n_blocks, len(out) * (block + 1) // n_blocks
        out[first:last] = 0
        for document in range(len(by_document)):
            row, start, stop = by_document[document], offsets[document], offsets[document + 1]
            for entry in range(start + np.searchsorted(words[start:stop], first), stop):
                if words[entry] >= last:
                    break
                total, value = out[uint32(words[entry])], values[entry]
                for k in range(len(total)):
                    total[k] += value * row[k]


@njit(fastmath={"contract"})
def _add_four(total: Any, x: Any, a: Any, b: Any, c: Any, d: Any) -> None:
    """Not free to reorder: numba's fresh and cached code would round this sum differently."""
    for k in range(len(total)):
        total[k] = total[k] + x[0] * a[k] + x[1] * b[k] + x[2] * c[k] + x[3] * d[k]


@njit(inline="always")
def _explain(
    words: Any, counts: Any, first: int, last: int, shares: Any, word_topic: Any, p: Any, total: Any
) -> None:
    """`mixture` for some entries of one document, whose slope is added to `total`.

    It takes four entries at a time, whose sums do not wait for each other. The last entry fills up
    the last four, with no weight.
    """
    for a in range(first, last + 1, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        row_a, row_b = word_topic[uint32(words[a])], word_topic[uint32(words[b])]
        row_c, row_d = word_topic[uint32(words[c])], word_topic[uint32(words[d])]
        p_a = p_b = p_c = p_d = float32(PROBABILITY_FLOOR)
        for k in range(len(shares)):
            p_a += shares[k] * row_a[k]
            p_b += shares[k] * row_b[k]
            p_c += shares[k] * row_c[k]
            p_d += shares[k] * row_d[k]
        p[a], p[b], p[c], p[d] = p_a, p_b, p_c, p_d
        x_a, x_b = counts[a] / p_a, counts[b] / p_b * float32(b > a)
        x_c, x_d = counts[c] / p_c * float32(c > b), counts[d] / p_d * float32(d > c)
        _add_four(total, (x_a, x_b, x_c, x_d), row_a, row_b, row_c, row_d)


@kernel("i8[::1], i4[::1], f4[::1], f4[:, ::1], f4[:, ::1], i8, i8, f4[::1], f4[:, ::1]")
def mixture(
    offsets: Any,
    words: Any,
    counts: Any,
    doc_topic: Any,
    word_topic: Any,
    n_tiles: int,
    n_bands: int,
    p: Any,
    slope: Any,
) -> None:
    """p = θφ at each entry, and slope = ∂(Σ x log p)/∂θ while the word's row is in the cache.

    A tile's documents all go through one band of the vocabulary before the next, and so share it.
    """
    for tile in prange(n_tiles):
        top, bottom = len(doc_topic) * tile // n_tiles, len(doc_topic) * (tile + 1) // n_tiles
        reached = offsets[top:bottom].copy()
        slope[top:bottom] = 0
        for band in range(1, n_bands + 1):
            limit = len(word_topic) * band // n_bands
            for row in range(top, bottom):
                first = stop = reached[row - top]
                while stop < offsets[row + 1] and words[stop] < limit:
                    stop += 4  # So the bands change no sum's order.
                reached[row - top], last = stop, min(stop, offsets[row + 1]) - 1
                _explain(words, counts, first, last, doc_topic[row], word_topic, p, slope[row])


@kernel("i8[::1], i4[::1], f4[::1], f4[:, ::1], f4[:, ::1], i8, f4, f4[:, ::1]")
def refine(
    offsets: Any,
    words: Any,
    counts: Any,
    guess: Any,
    word_topic: Any,
    steps: int,
    tokens: float,
    out: Any,
) -> None:
    """θ ← θ·slope + tokens·guess. A document takes all its steps while its words are cached."""
    p = np.empty_like(counts)
    for block in prange(-(-len(guess) // ROWS_PER_BLOCK)):
        slope = np.empty(guess.shape[1], np.float32)
        for row in range(block * ROWS_PER_BLOCK, min((block + 1) * ROWS_PER_BLOCK, len(guess))):
            first, last, start, shares = offsets[row], offsets[row + 1] - 1, guess[row], out[row]
            for k in range(len(shares)):
                shares[k] = start[k]
            for _ in range(steps):
                slope[:] = 0
                _explain(words, counts, first, last, shares, word_topic, p, slope)
                for k in range(len(shares)):
                    shares[k] = shares[k] * slope[k] + tokens * start[k]
