"""Documents as sparse word counts."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError
from topicstrata.support.arrays import at_most, spans
from topicstrata.support.spool import Column

ROWS_PER_CHUNK = 8192
EXCERPT_LENGTH = 500
BY_DOCUMENT = (
    *("counts", "ids", "held_out", "labels", "dates", "excerpts"),
    *("unknown", "document_vectors", "repeats"),
)


def as_counts(matrix: Any, n_words: int) -> sparse.csr_array:
    """Check a (n_documents, n_words) matrix and copy it into the form that all code expects."""
    counts = sparse.csr_array(matrix, dtype=np.float32, copy=True)
    if counts.ndim != 2 or counts.shape[1] != n_words:
        raise InputError(f"The counts have shape {counts.shape}, but there are {n_words} words.")
    counts.check_format()  # The sparse kernels trust the indices.
    if not np.isfinite(counts.data).all() or (counts.data < 0).any():
        raise InputError("Word counts must be finite and not negative.")
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts


def chunks(counts: sparse.csr_array) -> Iterator[sparse.csr_array]:
    """Runs of rows, so that work on a large corpus needs little memory. Always at least one."""
    return (counts[rows] for rows in spans(counts.shape[0], ROWS_PER_CHUNK))


def random_share(n_documents: int, share: float, seed: int = 0) -> np.ndarray:
    """A mask that picks `share` of the documents."""
    if not 0 <= share < 1:
        raise InputError(f"The share of documents to hold out must be in [0, 1), not {share}.")
    return np.random.default_rng(seed).permutation(n_documents) < round(share * n_documents)


@dataclass(frozen=True)
class Corpus:
    """Documents in input order. A model is fitted to those that are not held out.

    Attributes
    ----------
    counts
        (n_documents, n_words), as `as_counts` returns them.
    held_out
        (n_documents,) mask of the documents that are only scored.
    labels, dates, excerpts
        (n_documents,) each. A missing label is "", and an excerpt is the start of a text.
    groups
        Every label column, (n_documents,) by its name. `labels` is the first.
    unknown
        (n_documents,) how many words, other than stop words, the vocabulary lacks.
    document_vectors
        (n_documents, width) float32 unit rows, from an encoder or from the user.
    repeats
        The part of `counts` that is in lines which many documents repeat.
    most_learned
        A model learns from no more documents than this, drawn at random.
    word_vectors
        (n_words, width) pretrained vectors that came with the corpus.
    is_benchmark
        A benchmark takes pretrained word vectors by default, as in the paper.
    cache
        A folder of ours in which to keep what is derived from this corpus.
    """

    counts: sparse.csr_array
    vocabulary: list[str]
    ids: Column
    held_out: np.ndarray
    labels: np.ndarray | None = None
    dates: np.ndarray | None = None
    excerpts: Column | None = None
    groups: dict[str, np.ndarray] = field(default_factory=dict)
    unknown: np.ndarray | None = None
    document_vectors: np.ndarray | None = None
    repeats: sparse.csr_array | None = None
    most_learned: int | None = None
    name: str = "corpus"
    held_out_name: str = "test"
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    word_vectors: np.ndarray | None = None
    is_benchmark: bool = False
    cache: Path | None = None

    @classmethod
    def of(cls, counts: Any, vocabulary: list[str], **fields: Any) -> Self:
        """Check the counts. By default documents are numbered from 0 and none is held out."""
        counts = as_counts(counts, len(vocabulary))
        n = counts.shape[0]
        defaults: dict[str, Any] = {"ids": np.arange(n), "held_out": np.zeros(n, dtype=bool)}
        return cls(counts, vocabulary, **defaults | fields)

    def __len__(self) -> int:
        return self.counts.shape[0]

    def select(self, rows: np.ndarray | slice) -> Self:
        """The documents that a mask or a slice picks."""
        if isinstance(rows, np.ndarray) and rows.all():
            return self
        present = [name for name in BY_DOCUMENT if getattr(self, name) is not None]
        groups = {name: column[rows] for name, column in self.groups.items()}
        return replace(self, groups=groups, **{x: getattr(self, x)[rows] for x in present})

    def chunks(self) -> Iterator[Self]:
        return map(self.select, spans(len(self), ROWS_PER_CHUNK))

    @property
    def train(self) -> Self:
        return self.select(~self.held_out)

    @property
    def has_words(self) -> np.ndarray:
        return np.diff(self.counts.indptr) > 0

    @property
    def is_readable(self) -> np.ndarray:
        """A document's vector stands in where none of its words is known."""
        if self.document_vectors is None:
            return self.has_words
        return self.has_words | self.document_vectors.any(1)

    def for_fitting(self) -> Self:
        return self.select(at_most(~self.held_out & self.has_words, self.most_learned))

    def without_repeats(self) -> Self:
        if self.repeats is None:
            return self
        counts = self.counts - self.repeats
        counts.sort_indices()
        return replace(self, counts=counts, repeats=None)

    def for_tuning(self, share: float) -> Self:
        """Drop the test documents, and hold out a share of the training documents instead."""
        train = self.train
        return replace(train, held_out=random_share(len(train), share), held_out_name="validation")

    def statistics(self) -> dict[str, Any]:
        """The figures of the paper's Table 1, and a few more."""
        tokens = self.counts.data.sum(dtype=np.float64)
        repeated = 0 if self.repeats is None else float(self.repeats.sum() / tokens)
        return {
            "name": self.name,
            "train_documents": int((~self.held_out).sum()),
            f"{self.held_out_name}_documents": int(self.held_out.sum()),
            "vocabulary_size": len(self.vocabulary),
            "language": self.tokenizer.language,
            "mean_length": round(float(tokens) / max(len(self), 1), 1),
            "labels": 0 if self.labels is None else len(set(self.labels.tolist()) - {""}),
            "empty_documents": int((~self.has_words).sum()),
            "share_in_repeated_lines": round(repeated, 3),
        }

    def digest(self) -> str:
        """Differs whenever the words, their counts, the vectors, the split or the labels do."""
        digest = hashlib.sha256("\n".join(self.vocabulary).encode())
        for array in (self.counts.indptr, self.counts.indices, self.counts.data, self.held_out):
            digest.update(array.data)
        if self.repeats is not None:
            digest.update(self.repeats.sum(1).data)
        if self.document_vectors is not None:
            digest.update(np.ascontiguousarray(self.document_vectors).data)
        if self.labels is not None:
            digest.update("\n".join(map(str, self.labels)).encode())
        return digest.hexdigest()
