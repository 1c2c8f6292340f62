"""Which words are worth a column."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import polars as pl
from scipy import sparse

from topicstrata.data.text.stream import among
from topicstrata.errors import InputError
from topicstrata.support.arrays import document_frequency

MAX_EMPTIED = 0.005  # The share of the documents that dropping rare words may leave with none.


@dataclass(frozen=True)
class VocabularyRule:
    """The most frequent words within these bounds on document frequency."""

    min_documents: int | float | None = None  # A count or a share.
    max_share: float = 0.5
    max_words: int = 50_000
    stop_words: frozenset[str] = frozenset()
    keep_words: frozenset[str] = frozenset()  # However rare or common they are.

    def least(self, n_documents: int) -> int:
        """The documents that a word must be in: by default a thousandth of them, from 2 to 10."""
        if isinstance(self.min_documents, float):
            return ceil(round(self.min_documents * n_documents, 6))
        usual = np.clip(n_documents // 1000, 2 if n_documents < 300 else 3, 10)
        return self.min_documents or int(usual)

    def too_common(self, counts: sparse.csr_array) -> np.ndarray:
        return document_frequency(counts) > self.max_share * counts.shape[0]

    def select(self, counts: sparse.csr_array, words: list[str]) -> list[str]:
        """In alphabetical order."""
        n = counts.shape[0]
        documents = document_frequency(counts)
        is_kept = among(words, self.keep_words) & (documents > 0)
        documents[self.too_common(counts) | among(words, self.stop_words)] = 0
        least = self.least(n)
        if self.min_documents is None:
            # Short texts have few words to lose, so the bound gives way before they are emptied.
            best = np.maximum.reduceat(
                documents.astype(np.int32)[counts.indices],
                counts.indptr[:-1][np.diff(counts.indptr) > 0],
            )
            while least > 2 and ((best >= 2) & (best < least)).sum() > MAX_EMPTIED * n:
                least -= 1
        table = pl.DataFrame({"word": words, "total": counts.sum(0), "is_kept": is_kept})
        table = table.filter(is_kept | (documents >= least))
        if len(table) < 2:
            raise InputError(
                f"Fewer than two words are in at least {least} of the {n} documents, and "
                f"in at most {self.max_share:.0%} of them. Give more text, or name its column."
            )
        table = table.sort("is_kept", "total", "word", descending=[True, True, False])
        return table["word"].head(self.max_words).sort().to_list()
