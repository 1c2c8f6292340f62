"""Which words keep company in a set of documents."""

from typing import Any

import numpy as np
import torch
from numba import prange
from scipy import sparse
from torch import Tensor

from topicstrata.compiled import kernel
from topicstrata.data.batch import Batch

WORDS_PER_BLOCK = 256
SHRINKAGE = 5.0  # A pair seen n times keeps n / (n + 5) of its NPMI.


class Cooccurrence:
    """Rows of the words × words table of shared documents, made on demand and never all at once."""

    def __init__(self, counts: sparse.csr_array) -> None:
        self.n_documents, self.n_words = counts.shape
        self.by_document, self.by_word = Batch.of(counts), Batch.of(counts.T.tocsr())
        self.frequency = self.by_word.offsets.diff().float()  # (n_words,) documents

    def rows(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Two (len(words), n_words) tables: the documents that a pair shares, and its NPMI.

        NPMI is shrunk towards 0 for a pair seen only a few times, and is 0 for a word with itself.
        """
        shared = torch.zeros(len(words), self.n_words)
        index = self.by_word.offsets, self.by_word.words
        _count(words, *index, self.by_document.offsets, self.by_document.words, shared)
        n = self.n_documents + 1  # So that no pair is in every document.
        log_alone = (self.frequency.clamp(min=1) / n).log()
        scores = (log_alone[words, None] + log_alone) / (shared.clamp(min=1) / n).log_() - 1
        scores *= shared / (shared + SHRINKAGE)
        return shared, scores.scatter_(1, words[:, None], 0)

    def neighbours(self, n: int) -> sparse.csr_array:
        """(n_words, n_words): each word's positive NPMI with its `n` closest words."""
        n = min(n, self.n_words)
        # Filled in place: small results kept between the large blocks would fragment the heap.
        scores, columns = (
            torch.empty(self.n_words, n),
            torch.empty(self.n_words, n, dtype=torch.long),
        )
        for words in torch.arange(self.n_words).split(WORDS_PER_BLOCK):
            scores[words], columns[words] = self.rows(words)[1].topk(n, sorted=False)
        entries = scores.relu().ravel(), columns.ravel(), np.arange(self.n_words + 1) * n
        return sparse.csr_array(entries, (self.n_words, self.n_words))


@kernel("i8[::1], i8[::1], i4[::1], i8[::1], i4[::1], f4[:, ::1]")
def _count(
    chosen: Any, word_offsets: Any, documents: Any, offsets: Any, words: Any, out: Any
) -> None:
    for i in prange(len(chosen)):
        row = out[i]
        for document in documents[word_offsets[chosen[i]] : word_offsets[chosen[i] + 1]]:
            for word in words[offsets[document] : offsets[document + 1]]:
                row[np.uint32(word)] += 1
