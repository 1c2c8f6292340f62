"""Compiled loops over a batch's non-zero counts.

One thread sums each output row, in a fixed order, so results do not depend on the thread count.
"""

from typing import Any

import numpy as np
from numba import prange

from topicstrata.compiled import kernel

WORD_BLOCKS = 16
PROBABILITY_FLOOR = 1e-12


@kernel("i8[::1], i4[::1], f4[::1], f4[:, ::1], f4[:, ::1]")
def product(offsets: Any, words: Any, values: Any, by_word: Any, out: Any) -> None:
    """out (n_documents, k) = X · by_word (n_words, k)"""
    for document in prange(len(out)):
        total = out[document]
        total[:] = 0
        for entry in range(offsets[document], offsets[document + 1]):
            row, value = by_word[words[entry]], values[entry]
            for k in range(len(total)):
                total[k] += value * row[k]


@kernel("i8[::1], i4[::1], f4[::1], f4[:, ::1], f4[:, ::1]")
def transposed_product(offsets: Any, words: Any, values: Any, by_document: Any, out: Any) -> None:
    """out (n_words, k) = Xᵀ · by_document (n_documents, k), a block of words at a time."""
    for block in prange(WORD_BLOCKS):
        first, last = len(out) * block // WORD_BLOCKS, len(out) * (block + 1) // WORD_BLOCKS
        out[first:last] = 0
        for document in range(len(by_document)):
            row, start, stop = by_document[document], offsets[document], offsets[document + 1]
            for entry in range(start + np.searchsorted(words[start:stop], first), stop):
                if words[entry] >= last:
                    break
                total, value = out[words[entry]], values[entry]
                for k in range(len(total)):
                    total[k] += value * row[k]


@kernel("i8[::1], i4[::1], f4[::1], f4[:, ::1], f4[:, ::1], f4[::1], f4[:, ::1]")
def mixture(
    offsets: Any, words: Any, counts: Any, doc_topic: Any, word_topic: Any, p: Any, slope: Any
) -> None:
    """p = θφ at each entry, and slope = ∂(Σ x log p)/∂θ while the word's row is in the cache."""
    for document in prange(len(doc_topic)):
        shares, total = doc_topic[document], slope[document]
        total[:] = 0
        for entry in range(offsets[document], offsets[document + 1]):
            row = word_topic[words[entry]]
            probability = np.float32(PROBABILITY_FLOOR)
            for k in range(len(row)):
                probability += shares[k] * row[k]
            p[entry] = probability
            ratio = counts[entry] / probability
            for k in range(len(row)):
                total[k] += ratio * row[k]
