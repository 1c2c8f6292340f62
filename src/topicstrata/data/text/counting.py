"""Text to word counts, a chunk of documents at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError

MAX_CHARACTERS = 20_000_000  # In one document.
CHARACTERS_PER_CHUNK = 32_000_000
TEXTS_PER_CHECK = 64  # A Python loop over short texts would cost more than counting them.


@dataclass(frozen=True)
class VocabularyRule:
    """Which words to keep: the most frequent within these bounds on document frequency."""

    min_documents: int | None = None  # By default a thousandth of the documents, from 2 to 10.
    max_share: float = 0.5
    max_words: int = 50_000
    stop_words: frozenset[str] = frozenset()  # Besides those of the language.
    keep_repeated_lines: bool = False  # Else a line that many documents have is learned from once.

    def select(
        self, counts: sparse.csr_array, words: pl.Series, tokenizer: Tokenizer
    ) -> np.ndarray:
        """The columns to keep, in the alphabetical order of their words."""
        n = counts.shape[0]
        least = self.min_documents or int(np.clip(n // 1000, 2 if n < 300 else 3, 10))
        stop_words = tokenizer.stop_words(self.stop_words)
        documents = np.bincount(counts.indices, minlength=len(words))
        fits = (documents >= least) & (documents <= self.max_share * n)
        table = pl.DataFrame({"word": words, "total": counts.sum(0)}).with_row_index()
        kept = table.filter(fits).filter(~pl.col("word").is_in(stop_words))
        if len(kept) < 2:
            raise InputError(
                f"Fewer than two words are in at least {least} of the {n} documents, and "
                f"in at most {self.max_share:.0%} of them. Give more text, or name its column."
            )
        commonest = kept.sort("total", "word", descending=[True, False]).head(self.max_words)
        return commonest.sort("word")["index"].to_numpy()


def count_words(
    texts: Iterable[Any],
    tokenizer: Tokenizer,
    vocabulary: Sequence[str] | pl.Series | None = None,
    on_chunk: Callable[[pl.Series], None] | None = None,
) -> tuple[sparse.csr_array, pl.Series]:
    """(n_documents, n_words) counts, and the words: those of `vocabulary`, or else all."""
    known = pl.Series("word", [] if vocabulary is None else vocabulary, pl.String)
    blocks = [sparse.csr_array((0, 0), dtype=np.float32)]
    for chunk in text_chunks(texts):
        series = pl.Series(chunk, dtype=pl.String)
        with ThreadPoolExecutor(1) as pool:  # Arrow's two steps use only one core.
            aside = on_chunk and pool.submit(on_chunk, series.clone())
            # Splitting at whitespace lets the slower patterns see each distinct token only once.
            tokens = pc.ascii_split_whitespace(series.to_arrow())
            encoded = tokens.values.dictionary_encode()
        if aside:
            aside.result()
        pieces = pc.utf8_split_whitespace(encoded.dictionary)  # At the rarer kinds of space.
        found = tokenizer.words(pl.Series(pieces.values))
        flat = found.filter(found.list.len() > 0).explode().rename("word")
        if vocabulary is None:
            distinct = flat.unique(maintain_order=True)
            known = pl.concat([known, distinct.filter(~distinct.is_in(known.implode()))])
        other = len(known)  # One more column takes the words that are not wanted.
        columns = flat.replace_strict(known, np.arange(other), default=other).to_numpy()
        starts = np.concatenate([[0], found.list.len().cum_sum()])[pieces.offsets]
        by_token = _incidence(encoded.indices.to_numpy(), tokens.offsets.to_numpy(), len(pieces))
        blocks.append(by_token @ _incidence(columns, starts, other + 1)[:, :other])
    pa.default_memory_pool().release_unused()
    for block in blocks:
        block.resize(block.shape[0], len(known))
    return sparse.vstack(blocks), known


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


def _incidence(columns: np.ndarray, offsets: np.ndarray, n_columns: int) -> sparse.csr_array:
    entries = np.ones(len(columns), np.float32), columns.astype("i4"), offsets.astype("i4")
    return sparse.csr_array(entries, (len(offsets) - 1, n_columns))
