"""Passages that many documents repeat: signatures, disclaimers, notices and quotations.

Their words always come together, so a model would make a topic of each.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from topicstrata.data.text.spelling import END, FULL_STOP, MARKS, NEW_LINE, PAUSE
from topicstrata.data.text.stream import Streams, among, documents_of
from topicstrata.support.spool import Spool

MIN_DOCUMENTS = 8
MIN_WORDS = 4  # A shorter line may be an ingredient, or the answer to a form's question.
MAX_SENTENCES = 3  # That are taken together to reach that many words.
WINDOW = 10  # So many words in a row are a passage, wherever they start.
MIN_OWN_WORDS = 3  # A document with fewer besides its passages consists of them.
MAX_SHARE = 0.5  # Of all the text. Beyond it, only the most widespread passages are boilerplate.
WIDESPREAD = 0.05  # Of the documents.

HASH, DOCUMENT = pl.col("hash"), pl.col("document")


def removed(streams: Streams, is_content: np.ndarray, sample_size: int) -> Streams | None:
    """With pauses for all but the first copy of each passage, or None if a sample has none."""
    spans_of = Spans(streams.words, is_content)
    sample = streams.sample(sample_size)
    repeated = _boilerplate(spans_of(sample), sample, is_content)
    if repeated.is_empty():
        return None

    def blocks() -> Iterator[np.ndarray]:
        passages = unseen = repeated["hash"].unique()
        for block in streams.reported("Finding repeated lines"):
            is_sample = np.array_equal(block, sample)
            spans = repeated if is_sample else _located(spans_of(block), passages, block)
            is_first = (DOCUMENT.min().over(HASH) == DOCUMENT) & HASH.is_in(unseen.implode())
            yield np.where(_covered(spans.filter(~is_first), block), np.int32(PAUSE), block)
            unseen = unseen.filter(~unseen.is_in(spans["hash"].implode()))

    return replace(streams, blocks=Spool(blocks()))


class Spans:
    """Lists all that could be a passage: lines, sentences, and windows of words."""

    def __init__(self, words: list[str], is_content: np.ndarray) -> None:
        self.codes = np.random.default_rng(0).integers(2**64, size=len(words), dtype=np.uint64)
        # However short a notice of copyright is, it is one.
        is_notice = among(words, ["©", "copyright"])
        self.weights = np.where(is_notice, MIN_WORDS, is_content).astype(np.int8)

    def __call__(self, stream: np.ndarray) -> pl.DataFrame:
        """The first and last place of each, and a hash of its words, without marks or numbers."""
        places = np.flatnonzero(stream >= len(MARKS)).astype(np.int32)
        words = stream[places]
        start, end = self._bounds(stream, words)
        # A sum over neighbouring pairs depends on the order of the words, but not on their place.
        codes = self.codes[words]
        sums = np.append(np.uint64(0), (codes[:-1] * (codes[1:] >> np.uint64(7))).cumsum())
        hashes = codes[start] + sums[end - 1] - sums[start]
        return pl.DataFrame({"first": places[start], "last": places[end - 1], "hash": hashes})

    def _bounds(self, stream: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As slices of `words`, which is the stream without its marks."""
        marks = np.flatnonzero(stream < len(MARKS))
        kinds, after = stream[marks], marks - np.arange(len(marks))

        def breaks(*wanted: int) -> np.ndarray:
            at = np.append(0, after[np.isin(kinds, wanted)])
            return at[np.diff(at, prepend=-1) > 0]

        lengths = np.diff(breaks(END))
        document = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        weight = np.append(np.int32(0), self.weights[words].cumsum(dtype=np.int32))

        lines, sentences = breaks(END, NEW_LINE), breaks(END, NEW_LINE, FULL_STOP)
        is_long = np.diff(lines) >= MIN_WORDS
        starts, ends = [lines[:-1][is_long]], [lines[1:][is_long]]
        for n in range(1, MAX_SENTENCES + 1):
            start, end = sentences[:-n], sentences[n:]
            fits = (weight[end] - weight[start] >= MIN_WORDS) & (
                document[start] == document[end - 1]
            )
            starts.append(start[fits])
            ends.append(end[fits])
        in_window = weight[WINDOW:] - weight[:-WINDOW]
        is_prose = (in_window > MIN_WORDS) & (in_window < WINDOW)  # And not a list of keywords.
        start = np.flatnonzero(is_prose & (document[: 1 - WINDOW] == document[WINDOW - 1 :]))
        return np.concatenate([*starts, start]), np.concatenate([*ends, start + WINDOW])


def _boilerplate(spans: pl.DataFrame, stream: np.ndarray, is_content: np.ndarray) -> pl.DataFrame:
    """The spans that recur, in documents which mostly have something else to say."""
    ordered, lag = np.sort(spans["hash"].to_numpy()), MIN_DOCUMENTS - 1
    frequent = pl.Series(ordered[lag:][ordered[lag:] == ordered[:-lag]]).unique()
    n_documents = DOCUMENT.n_unique().over(HASH)
    spans = _located(spans, frequent, stream).filter(n_documents >= MIN_DOCUMENTS)
    content = is_content[stream] & (stream >= len(MARKS))
    own = np.flatnonzero(content & ~_covered(spans, stream))
    n_own = np.diff(np.searchsorted(own, np.flatnonzero(stream == END)), prepend=0)
    spans = spans.with_columns(says_more=n_own[spans["document"].to_numpy()] >= MIN_OWN_WORDS)
    spans = spans.filter(pl.col("says_more").mean().over(HASH) >= 0.5)
    if len(own) < (1 - MAX_SHARE) * content.sum():
        return spans.filter(n_documents >= WIDESPREAD * len(n_own))
    return spans


def _located(spans: pl.DataFrame, hashes: pl.Series, stream: np.ndarray) -> pl.DataFrame:
    """The spans with these hashes, and their documents."""
    spans = spans.filter(HASH.is_in(hashes.implode()))
    return spans.with_columns(document=documents_of(stream)[spans["first"].to_numpy()])


def _covered(spans: pl.DataFrame, stream: np.ndarray) -> np.ndarray:
    steps = np.zeros(len(stream) + 1, np.int32)
    np.add.at(steps, spans["first"].to_numpy(), np.int32(1))
    np.add.at(steps, spans["last"].to_numpy() + 1, np.int32(-1))
    return steps[:-1].cumsum(dtype=np.int32) > 0
