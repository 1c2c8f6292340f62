"""Texts as streams of numbered words, a chunk of documents at a time.

A stream is one int32 array for many documents, each of which closes with END. Its numbers index a
list of words that starts with the MARKS.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain, islice
from typing import Any, Self

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from topicstrata.data.readers.streams import MAX_CHARACTERS
from topicstrata.data.text.markup import plain_text
from topicstrata.data.text.spelling import END, MARKS, NEW_LINE, parts_of, words_and_marks
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError
from topicstrata.support.progress import reported
from topicstrata.support.spool import Spool

CHARACTERS_PER_CHUNK = 32_000_000
TEXTS_PER_CHECK = 64  # A Python loop over short texts would cost more than counting them.


class Numbering(dict[str, int]):
    """Gives each new word the next number."""

    def __init__(self, numbers: Mapping[str, int] | None = None) -> None:
        super().__init__(numbers or {mark: number for number, mark in enumerate(MARKS)})

    def __missing__(self, word: str) -> int:
        self[word] = number = len(self)
        return number

    def of(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, words), np.int32)


@dataclass(frozen=True)
class Streams:
    """A whole corpus, at four bytes a word, and on disk if it is large."""

    blocks: Spool[np.ndarray] | list[np.ndarray]
    numbering: Numbering

    @classmethod
    def of(cls, texts: Iterable[Any], tokenizer: Tokenizer) -> Self:
        numbering = Numbering()
        blocks = Spool(scan(chunk, tokenizer, numbering) for chunk in text_chunks(texts))
        pa.default_memory_pool().release_unused()
        return cls(blocks, numbering)

    @property
    def words(self) -> list[str]:
        return list(self.numbering)

    @property
    def n_documents(self) -> int:
        return sum(self.sizes)

    @cached_property
    def sizes(self) -> list[int]:
        """The documents in each block."""
        return list(map(_n_documents, self.blocks))

    def reported(self, title: str) -> Iterator[np.ndarray]:
        """The blocks, for a pass that takes a while."""
        return reported(self.blocks, title, self.n_documents, _n_documents)

    def select(self, mask: np.ndarray) -> Self:
        if mask.all():
            return self
        parts = zip(self.blocks, np.split(mask, np.cumsum(self.sizes)[:-1]), strict=True)
        return replace(self, blocks=Spool(x[part[documents_of(x)]] for x, part in parts))

    def sample(self, n_words: int, n_documents: float = np.inf) -> np.ndarray:
        """One stream of about this size at most, of documents drawn from all over the corpus."""
        draws = np.random.default_rng(0).random(self.n_documents)
        share = min(n_words / sum(map(len, self.blocks)), n_documents / len(draws))
        blocks = self.select(draws <= max(share, draws.min())).blocks
        return np.concatenate(list(blocks))

    def split_compounds(self, whole: Container[str]) -> Self:
        """With its parts in the place of each compound that is not one of these."""
        words, numbering = self.words, Numbering(self.numbering)
        is_split = [n for n, x in enumerate(words) if not (x.isalnum() or x in whole or x in MARKS)]
        parts = [parts_of(words[n]) for n in is_split]
        lengths = np.ones(len(words), int)
        lengths[is_split] = list(map(len, parts))
        lengths[NEW_LINE] = 0  # From here on lines do not matter, and a phrase may be wrapped.
        values = np.repeat(np.arange(len(words)), lengths)
        values[np.isin(values, is_split)] = numbering.of(chain.from_iterable(parts))
        bounds = np.append(0, lengths.cumsum())
        blocks = Spool(expand(x, values, bounds) for x in self.reported("Splitting compounds"))
        return replace(self, blocks=blocks, numbering=numbering)

    def uses(self) -> np.ndarray:
        """How often each word occurs."""
        return reduce(np.add, (np.bincount(x, minlength=len(self.numbering)) for x in self.blocks))


def scan(texts: list[str], tokenizer: Tokenizer, numbering: Numbering) -> np.ndarray:
    series = pl.Series(texts, dtype=pl.String)
    if tokenizer.style == "terms":
        series = series if tokenizer.as_typed else plain_text(series)
        series = series.str.replace_all("\n", f" {MARKS[NEW_LINE]} ", literal=True)
    # Splitting at whitespace lets the slower patterns see each distinct token only once.
    tokens = pc.ascii_split_whitespace(series.to_arrow())
    encoded = tokens.values.dictionary_encode()
    parts = pc.utf8_split_whitespace(encoded.dictionary)  # At the rarer kinds of space.
    found = tokenizer.words(pl.Series(parts.values, dtype=pl.String)).to_arrow()
    pieces = found.flatten().dictionary_encode()
    words = pl.Series(pieces.dictionary, dtype=pl.String)
    if tokenizer.style == "terms":
        words = words_and_marks(words)
    numbers = numbering.of(words.to_list())[pieces.indices.to_numpy()]
    bounds = found.offsets.to_numpy()[parts.offsets.to_numpy()]
    closed = np.insert(encoded.indices.to_numpy(), tokens.offsets.to_numpy()[1:], len(parts))
    return expand(closed, np.append(numbers, END), np.append(bounds, len(numbers) + 1))


def expand(stream: np.ndarray, values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """With values[bounds[n] : bounds[n + 1]] in the place of each number n."""
    lists = pa.ListArray.from_arrays(bounds.astype(np.int32), values.astype(np.int32))
    return lists.take(stream).values.to_numpy()


def documents_of(stream: np.ndarray) -> np.ndarray:
    """The document of each place."""
    lengths = np.diff(np.flatnonzero(stream == END), prepend=-1)
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def _n_documents(stream: np.ndarray) -> int:
    return int(np.count_nonzero(stream == END))


def among(words: list[str], chosen: Iterable[str]) -> np.ndarray:
    """A mask over the words."""
    return np.fromiter(map(frozenset(chosen).__contains__, words), bool, len(words))


def text_chunks(texts: Iterable[Any]) -> Iterator[list[str]]:
    if isinstance(texts, str | bytes | dict) or len(getattr(texts, "shape", [0])) != 1:
        raise InputError("Give a list or one column of strings, or a sparse matrix of counts.")
    stream, n_seen = iter(texts), 0
    chunk: list[str] = []
    size = 0
    while group := list(islice(stream, TEXTS_PER_CHECK)):
        if set(map(type, group)) != {str} or not all(map(str.isascii, group)):
            group = list(map(well_formed, group))
        lengths = list(map(len, group))
        if max(lengths) > MAX_CHARACTERS:
            number = n_seen + lengths.index(max(lengths)) + 1
            raise InputError(f"Document {number} is over {MAX_CHARACTERS:,} characters. Split it.")
        chunk += group
        n_seen += len(group)
        if (size := size + sum(lengths) + 50 * len(group)) > CHARACTERS_PER_CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def well_formed(text: object) -> str:
    r"""A missing document, such as None or NaN, is an empty one. Half an emoji is marked.

    >>> well_formed(None), well_formed("cut \ud83d")
    ('', 'cut ?')
    """
    if isinstance(text, str):
        return str(text) if text.isascii() else text.encode(errors="replace").decode()
    if str(text) not in ("None", "nan", "<NA>"):
        raise InputError(f"Each document must be a string, not {type(text).__name__}.")
    return ""
