"""A few documents' word counts, as tensors."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor


@dataclass
class Batch:
    """Compressed rows: document d has `words[offsets[d]:offsets[d + 1]]`, in ascending order.

    For CUDA graphs, a row may end with any words whose counts are 0.
    """

    offsets: Tensor  # (n_documents + 1,) int64
    words: Tensor  # (n_entries,) int32
    counts: Tensor  # (n_entries,) float32
    n_words: int
    vectors: Tensor | None = None  # (n_documents, width), from a document encoder.
    # Kept by hand, because `torch.compile` cannot trace the lock of a `cached_property`.
    _documents: Tensor | None = field(default=None, init=False, repr=False)
    _dense: Tensor | None = field(default=None, init=False, repr=False)

    @classmethod
    def of(cls, counts: sparse.csr_array, vectors: np.ndarray | None = None) -> Self:
        offsets, words, values = map(torch.from_numpy, (counts.indptr, counts.indices, counts.data))
        dense = None if vectors is None else torch.tensor(vectors, dtype=torch.float32)
        return cls(offsets.long(), words.int(), values.float(), counts.shape[1], dense)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def to(self, device: torch.device | str, **_: Any) -> Self:
        tensors = (tensor.to(device) for tensor in (self.offsets, self.words, self.counts))
        vectors = None if self.vectors is None else self.vectors.to(device)
        return type(self)(*tensors, self.n_words, vectors)  # type: ignore[call-arg, arg-type]

    def with_counts(self, counts: Tensor) -> Self:
        """The same entries with other values."""
        return replace(self, counts=counts)

    @property
    def documents(self) -> Tensor:
        """(n_entries,) the row of each entry."""
        if self._documents is None:
            lengths = self.offsets.diff()
            self._documents = torch.repeat_interleave(lengths, output_size=len(self.words))
        return self._documents

    def sum_by_document(self, values: Tensor) -> Tensor:
        """(n_entries,) → (n_documents,)"""
        if torch.compiler.is_compiling():  # It cannot trace `segment_reduce`.
            return values.new_zeros(len(self)).index_add(0, self.documents, values)
        return torch.segment_reduce(values, "sum", offsets=self.offsets, unsafe=True)

    @property
    def dense(self) -> Tensor:
        """(n_documents, n_words)"""
        if self._dense is None:
            cells = self.documents * self.n_words + self.words
            flat = self.counts.new_zeros(len(self) * self.n_words)
            self._dense = flat.scatter_add_(0, cells, self.counts).view(len(self), self.n_words)
        return self._dense

    def transposed(self) -> Self:
        """A row for each word, which lists its documents."""
        if self.counts.is_cpu:
            entries = self.counts.numpy(), self.words.numpy(), self.offsets.int().numpy()
            return self.of(sparse.csr_array(entries, (len(self), self.n_words)).T.tocsr())
        words, order = self.words.sort(stable=True)
        every_word = torch.arange(self.n_words + 1, dtype=words.dtype, device=words.device)
        offsets = torch.searchsorted(words, every_word)
        return type(self)(offsets, self.documents[order].int(), self.counts[order], len(self))
