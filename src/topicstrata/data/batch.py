"""A few documents' word counts, as tensors."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor


@dataclass
class Batch:
    """Compressed rows: document d has `words[offsets[d]:offsets[d + 1]]`, in ascending order."""

    offsets: Tensor  # (n_documents + 1,) int64
    words: Tensor  # (n_entries,) int32
    counts: Tensor  # (n_entries,) float32
    n_words: int
    vectors: Tensor | None = None  # (n_documents, width), from a document encoder.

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

    @cached_property
    def documents(self) -> Tensor:
        """(n_entries,) the row of each entry."""
        return torch.repeat_interleave(self.offsets.diff(), output_size=len(self.words))

    def sum_by_document(self, values: Tensor) -> Tensor:
        """(n_entries,) → (n_documents,)"""
        return torch.segment_reduce(values, "sum", offsets=self.offsets, unsafe=True)

    @cached_property
    def dense(self) -> Tensor:
        """(n_documents, n_words)"""
        matrix = self.counts.new_zeros(len(self), self.n_words)
        return matrix.index_put_((self.documents, self.words), self.counts)
