"""Compiled loops over a batch's non-zero counts.

One thread sums each output row, in a fixed order, so results do not depend on the thread count.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numba import prange
from torch import Tensor

WORD_BLOCKS = 16
PROBABILITY_FLOOR = 1e-12

# Starting numba's threads resets OpenMP's thread count, which torch shares.
_torch_threads = torch.get_num_threads()
numba.get_num_threads()
torch.set_num_threads(_torch_threads)


def kernel(signature: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Compile a loop, once per installation, into a function of CPU tensors on torch's threads."""

    def compile_loop(loop: Callable[..., None]) -> Callable[..., None]:
        vectorizable = {"reassoc", "contract", "nsz", "arcp"}  # NaNs must still propagate.
        compiled = numba.njit(
            f"void({signature})",
            parallel=True,
            cache=True,
            fastmath=vectorizable,
            error_model="numpy",
        )(loop)

        def call(*arguments: Any) -> None:
            numba.set_num_threads(min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
            compiled(*(_array(x) if isinstance(x, Tensor) else x for x in arguments))

        return call

    return compile_loop


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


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
