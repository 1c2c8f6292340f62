"""Text to word counts."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from topicstrata.errors import InputError

DOCUMENTS_PER_CHUNK = 20_000
_LETTERS = re.compile(r"[^\W\d]{2,}")


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes words. It is saved with a model, so that new text is read the same way.

    "letters" takes runs of two or more letters; "lemmas" takes the English lemmas of the
    space-separated tokens that start with a letter.
    """

    style: Literal["letters", "lemmas"] = "letters"

    def words(self, token: str) -> list[str]:
        """The words in a piece of text that has no whitespace.

        >>> Tokenizer().words("Rock'n'roll,")
        ['rock', 'roll']
        """
        token = unicodedata.normalize("NFC", token).lower()
        if self.style == "letters":
            return _LETTERS.findall(token)
        from simplemma import lemmatize

        is_word = len(token) > 1 and "a" <= token[0] <= "z"
        return [lemmatize(token, lang="en").lower()] if is_word else []


@dataclass(frozen=True)
class VocabularyRule:
    """Which words to keep: the most frequent within these bounds on document frequency."""

    min_documents: int = 3
    max_share: float = 0.5
    max_words: int | None = 20_000
    stop_words: frozenset[str] = ENGLISH_STOP_WORDS

    def select(self, counts: sparse.csr_array, words: Sequence[str]) -> list[int]:
        """The columns to keep, in the alphabetical order of their words."""
        documents = np.bincount(counts.indices, minlength=len(words))
        totals = counts.sum(0)
        fits = (documents >= self.min_documents) & (documents <= self.max_share * counts.shape[0])
        kept = [i for i in np.flatnonzero(fits) if words[i] not in self.stop_words]
        if not kept:
            raise InputError(
                f"No word is in at least {self.min_documents} of the {counts.shape[0]} documents "
                f"and in at most {self.max_share:.0%} of them. More text is needed."
            )
        kept.sort(key=lambda i: (-totals[i], words[i]))
        return sorted(kept[: self.max_words], key=words.__getitem__)


def count_words(texts: Iterable[str], tokenizer: Tokenizer) -> tuple[sparse.csr_array, list[str]]:
    """Count every word: (n_documents, n_words) counts, and the words in column order."""
    columns: dict[str, int] = defaultdict(count().__next__)
    blocks = [_count_chunk(chunk, tokenizer, columns) for chunk in _chunks(texts)]
    for block in blocks:
        block.resize(block.shape[0], len(columns))
    return (sparse.vstack(blocks) if blocks else sparse.csr_array((0, 0))), list(columns)


def count_known_words(
    texts: Iterable[str], tokenizer: Tokenizer, vocabulary: Sequence[str]
) -> sparse.csr_array:
    """Count the words of a fixed vocabulary: (n_documents, len(vocabulary))."""
    counts, words = count_words(texts, tokenizer)
    known = {word: column for column, word in enumerate(vocabulary)}
    columns = [[known[word]] if word in known else [] for word in words]
    return counts @ _incidence(columns, len(vocabulary))


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise InputError("Give a sequence of documents: a list of strings, or one column of them.")
    remaining = iter(texts)
    while chunk := list(islice(remaining, DOCUMENTS_PER_CHUNK)):
        yield chunk


def _count_chunk(
    texts: list[str], tokenizer: Tokenizer, columns: dict[str, int]
) -> sparse.csr_array:
    # Arrow splits at whitespace; Python sees each distinct token once.
    try:
        tokens = pc.utf8_split_whitespace(pa.array(texts, pa.large_string(), from_pandas=True))
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(f"Each document must be a string: {error}") from error
    encoded = tokens.values.dictionary_encode()
    distinct = encoded.dictionary.to_pylist()
    ids = encoded.indices.to_numpy()
    by_token = sparse.csr_array(
        (np.ones(len(ids), np.float32), ids, tokens.offsets.to_numpy()), (len(texts), len(distinct))
    )
    words = [[columns[word] for word in tokenizer.words(token)] for token in distinct]
    return by_token @ _incidence(words, len(columns))


def _incidence(rows: list[list[int]], n_columns: int) -> sparse.csr_array:
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, offsets), (len(rows), n_columns))
