"""Which words keep company in a set of documents."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import torch
from numba import njit, prange, uint32
from scipy import sparse
from torch import Tensor

from topicstrata.data.batch import Batch
from topicstrata.support.compiled import kernel

CACHED_CELLS, CELLS_PER_BLOCK, CELLS_PER_GPU_BLOCK = 1 << 19, 1 << 21, 1 << 25
N_STRIPES = 16  # Of a block's rows. Each has one table of tallies.
SHRINKAGE = 5.0  # A pair seen n times keeps n / (n + 5) of its NPMI.


class Cooccurrence:
    """The NPMI of words that share a document. The work follows the pairs that really occur."""

    def __init__(self, counts: sparse.csr_array) -> None:
        self.n_documents, self.n_words = counts.shape
        self.documents, self.words = documents, words = Batch.of(counts), Batch.of(counts.T.tocsr())
        self.index = words.offsets, words.words, documents.offsets, documents.words
        frequency = words.offsets.diff()
        total = self.n_documents + 1  # So that no pair is in every document.
        self.shared = torch.arange(int(frequency.max()) + 1)  # Each count that a pair can have.
        # NPMI = (log p_i + log p_j) / log p_ij − 1, and p_ij has few values.
        kept = self.shared / (self.shared + SHRINKAGE)
        self.log_alone = (frequency.clamp(min=1) / total).log()
        self.slope, self.intercept = kept / (self.shared / total).log(), -kept

    def rows(self, words: Tensor, bonus: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """Blocks of `words`, each with its (n, n_words) shrunken NPMI. A word's own is 0.

        `bonus`, given for each count in `shared`, is added.
        """
        terms = self.log_alone, self.slope, self.intercept + bonus
        log_alone, slope, intercept = (term.to(words.device) for term in terms)
        for block, shared in self._shared_counts(words):
            scores, cells = log_alone[block, None] + log_alone, shared.view(-1)
            scores.view(-1).mul_(slope.index_select(0, cells)).add_(
                intercept.index_select(0, cells)
            )
            yield block, scores.scatter_(1, block[:, None], 0)

    def _shared_counts(self, words: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """In how many documents each of a block's words meets each word."""
        if words.is_cpu:
            for block in words.split(max(CACHED_CELLS // self.n_words, N_STRIPES)):
                shared = torch.zeros(len(block), self.n_words, dtype=torch.int32)
                _count_rows(block, *self.index, shared)
                yield block, shared
            return
        documents = self.documents.to(words.device)
        present = words.new_zeros(self.n_documents, self.n_words, dtype=torch.float16)
        present[documents.documents, documents.words] = 1
        for block in words.split(CELLS_PER_GPU_BLOCK // self.n_words):
            # Half precision counts exactly up to 2,048.
            parts = ((part[:, block].T @ part).int() for part in present.split(2048))
            yield block, reduce(Tensor.add_, parts)

    def _companions(self) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Blocks of words, each with its (n, width) companions and their shrunken NPMI.

        A word pads its own row, scoring 0.
        """
        lengths = self.documents.offsets.diff().float()[self.words.words]
        reach = self.words.sum_by_document(lengths).long().clamp(1, self.n_words)  # At the most.
        words, terms = reach.argsort(descending=True, stable=True), (self.slope, self.intercept)
        while len(words):
            width = int(reach[words[0]])
            n_rows = min(max(CELLS_PER_BLOCK // width, N_STRIPES), len(words))
            block, words = words[:n_rows], words[n_rows:]
            others, scores = block[:, None].repeat(1, width), torch.zeros(n_rows, width)
            _score_rows(block, *self.index, self.log_alone, *terms, others, scores)
            yield block, others, scores

    def neighbours(self, n: int) -> sparse.csr_array:
        """(n_words, n_words): each word's positive NPMI with its `n` closest words."""
        closest = torch.zeros(self.n_words, n)
        columns = torch.zeros(self.n_words, n, dtype=torch.long)
        for words, others, scores in self._companions():
            best, places = scores.topk(min(n, scores.shape[1]), sorted=False)
            closest[words, : best.shape[1]] = best.relu()
            columns[words, : best.shape[1]] = others.gather(1, places)
        entries = closest.ravel(), columns.ravel(), np.arange(self.n_words + 1) * n
        table = sparse.csr_array(entries, (self.n_words, self.n_words))
        table.eliminate_zeros()
        return table


@kernel("i8[::1], " + 2 * "i8[::1], i4[::1], " + "i4[:, ::1]")
def _count_rows(
    chosen: Any, word_offsets: Any, documents: Any, offsets: Any, words: Any, shared: Any
) -> None:
    for row in prange(len(chosen)):
        tallies, word = shared[row], chosen[row]
        for document in documents[word_offsets[word] : word_offsets[word + 1]]:
            for other in words[offsets[document] : offsets[document + 1]]:
                tallies[uint32(other)] += 1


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
