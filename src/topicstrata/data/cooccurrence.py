"""Which words keep company in a set of documents."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numba import njit, prange, uint32
from scipy import sparse
from torch import Tensor

from topicstrata.data.batch import Batch
from topicstrata.support.compiled import kernel

CELLS_PER_BLOCK = 1 << 21
N_STRIPES = 16  # Of a block's rows. Each has one table of tallies.
SHRINKAGE = 5.0  # A pair seen n times keeps n / (n + 5) of its NPMI.


class Cooccurrence:
    """The NPMI of words that share a document. The work follows the pairs that really occur."""

    def __init__(self, counts: sparse.csr_array) -> None:
        self.n_words = counts.shape[1]
        by_word = counts.T.tocsr()
        by_word.data[:] = 1
        words, documents = Batch.of(by_word), Batch.of(counts)
        self.index = words.offsets, words.words, documents.offsets, documents.words
        self.frequency = words.offsets.diff().float()  # (n_words,) documents
        reach = by_word @ np.diff(counts.indptr).astype("f4")  # No word has more companions.
        self.reach = torch.from_numpy(reach).long().clamp(1, self.n_words)
        self.total = counts.shape[0] + 1  # So that no pair is in every document.
        self.shared = torch.arange(int(self.frequency.max()) + 1)  # Each count a pair can have.

    def companions(
        self, words: Tensor, bonus: Tensor | float = 0
    ) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Blocks of `words`, each with (n, width) companions and their shrunken NPMI.

        `bonus`, given for each count in `shared`, is added. A word pads its own row, scoring 0.
        """
        # NPMI = (log p_i + log p_j) / log p_ij − 1, and p_ij has few values.
        kept = self.shared / (self.shared + SHRINKAGE)
        slope = kept / (self.shared / self.total).log()
        terms = (self.frequency.clamp(min=1) / self.total).log(), slope, bonus - kept
        words = words[self.reach[words].argsort(descending=True, stable=True)]
        while len(words):
            width = int(self.reach[words[0]])
            n_rows = min(max(CELLS_PER_BLOCK // width, N_STRIPES), len(words))
            block, words = words[:n_rows], words[n_rows:]
            others, scores = block[:, None].repeat(1, width), torch.zeros(n_rows, width)
            _score_rows(block, *self.index, *terms, others, scores)
            yield block, others, scores

    def neighbours(self, n: int) -> sparse.csr_array:
        """(n_words, n_words): each word's positive NPMI with its `n` closest words."""
        closest = torch.zeros(self.n_words, n)
        columns = torch.zeros(self.n_words, n, dtype=torch.long)
        for words, others, scores in self.companions(torch.arange(self.n_words)):
            best, places = scores.topk(min(n, scores.shape[1]), sorted=False)
            closest[words, : best.shape[1]] = best.relu()
            columns[words, : best.shape[1]] = others.gather(1, places)
        entries = closest.ravel(), columns.ravel(), np.arange(self.n_words + 1) * n
        table = sparse.csr_array(entries, (self.n_words, self.n_words))
        table.eliminate_zeros()
        return table


@njit
def _tally(documents: Any, offsets: Any, words: Any, tallies: Any, found: Any) -> int:
    """Count the documents' words, and list the distinct ones. Returns their number."""
    n_found = 0
    for document in documents:
        for word in words[offsets[document] : offsets[document + 1]]:
            found[uint32(n_found)] = word  # Kept only if it is new: a branch would be mispredicted.
            n_found += tallies[uint32(word)] == 0
            tallies[uint32(word)] += 1
    return n_found


@kernel("i8[::1], " + 2 * "i8[::1], i4[::1], " + 3 * "f4[::1], " + "i8[:, ::1], f4[:, ::1]")
def _score_rows(
    chosen: Any,
    word_offsets: Any,
    documents: Any,
    offsets: Any,
    words: Any,
    log_alone: Any,
    slope: Any,
    intercept: Any,
    others: Any,
    scores: Any,
) -> None:
    all_tallies = np.zeros((N_STRIPES, len(log_alone)), np.uint32)
    all_found = np.empty((N_STRIPES, len(log_alone) + 1), np.uint32)
    for stripe in prange(N_STRIPES):
        tallies, found = all_tallies[stripe], all_found[stripe]
        for row in range(np.int64(stripe), len(chosen), N_STRIPES):
            word = chosen[row]
            own = documents[word_offsets[word] : word_offsets[word + 1]]
            for place, other in enumerate(found[: _tally(own, offsets, words, tallies, found)]):
                shared, tallies[other] = tallies[other], 0
                if other != word:
                    both = log_alone[word] + log_alone[other]
                    others[row, place] = other
                    scores[row, place] = both * slope[shared] + intercept[shared]
