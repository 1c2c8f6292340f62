"""Passages that many documents repeat: signatures, disclaimers, notices and quotations.

Their words always come together, so a model would make a topic of each.
"""

import numpy as np
import polars as pl

from topicstrata.data.text.spelling import END, FULL_STOP, MARKS, NEW_LINE, PAUSE
from topicstrata.data.text.stream import among, documents_of

MIN_DOCUMENTS = 8
MIN_WORDS = 4  # A shorter line may be an ingredient, or the answer to a form's question.
MAX_SENTENCES = 3  # That are taken together to reach that many words.
WINDOW = 10  # So many words in a row are a passage, wherever they start.
MIN_OWN_WORDS = 3  # A document with fewer besides its passages consists of them.
MAX_SHARE = 0.5  # Of all the text. Beyond it, only the most widespread passages are boilerplate.
WIDESPREAD = 0.05  # Of the documents.


class Boilerplate:
    """Finds the passages in a sample of the documents, and then takes them out of any stream."""

    def __init__(self, sample: np.ndarray, words: list[str], is_content: np.ndarray) -> None:
        self.codes = (
            np.random.default_rng(0).integers(2**63, size=(len(words), 2), dtype=np.uint64).T.copy()
        )
        # However short a notice of copyright is, it is one.
        self.weights = np.where(among(words, ["©", "copyright"]), MIN_WORDS, is_content).astype(
            "i1"
        )
        spans = self._spans(sample)
        ordered = np.sort(spans["hash"].to_numpy())  # Most are rare, and this finds out quickly.
        often = ordered[MIN_DOCUMENTS - 1 :][
            ordered[MIN_DOCUMENTS - 1 :] == ordered[: 1 - MIN_DOCUMENTS]
        ]
        documents = documents_of(sample)
        spans = spans.filter(pl.col("hash").is_in(pl.Series(often).unique().implode()))
        spans = spans.with_columns(document=documents[spans["start"].to_numpy()])
        n_documents = pl.col("document").n_unique().over("hash")
        spans = spans.filter(n_documents >= MIN_DOCUMENTS)

        is_own = is_content[sample] & ~_covered(spans, len(sample))
        says_more = np.bincount(documents, is_own) >= MIN_OWN_WORDS
        spans = spans.with_columns(says_more=says_more[spans["document"].to_numpy()])
        spans = spans.filter(pl.mean("says_more").over("hash") >= 0.5)
        if (
            _covered(spans, len(sample))[is_content[sample]].sum()
            > MAX_SHARE * is_content[sample].sum()
        ):
            spans = spans.filter(n_documents >= WIDESPREAD * len(says_more))
        self.passages = spans["hash"].unique()

    def removed(self, streams: list[np.ndarray], may_keep: list[np.ndarray]) -> list[np.ndarray]:
        """With pauses for each passage, but for its first copy among the documents of the masks."""
        result, unseen = [], self.passages
        for stream, mask in zip(streams, may_keep, strict=True):
            spans = self._spans(stream).filter(pl.col("hash").is_in(self.passages.implode()))
            document = documents_of(stream)[spans["start"].to_numpy()]
            spans = spans.with_columns(document=document).filter(mask[document])
            is_first = pl.col("document") == pl.min("document").over("hash")
            copies = spans.filter(~(is_first & pl.col("hash").is_in(unseen.implode())))
            unseen = unseen.filter(~unseen.is_in(spans["hash"].implode()))
            result.append(np.where(_covered(copies, len(stream)), np.int32(PAUSE), stream))
        return result

    def _spans(self, stream: np.ndarray) -> pl.DataFrame:
        """The first and last place, and a hash of the words, of all that could be a passage."""
        is_word = stream >= len(MARKS)
        places, n_before = np.flatnonzero(is_word), is_word.cumsum(dtype=np.int32)
        words = stream[places]
        weight = np.append(0, self.weights[words].cumsum(dtype=np.int32))
        document = np.append(documents_of(stream)[places], -1)

        def bounds(*marks: int) -> np.ndarray:
            after = np.append(0, n_before[np.isin(stream, marks, kind="table")])
            return after[np.diff(after, prepend=-1) > 0]

        lines, sentences = bounds(END, NEW_LINE), bounds(END, NEW_LINE, FULL_STOP)
        is_long = np.diff(lines) >= MIN_WORDS
        found = [(lines[:-1][is_long], lines[1:][is_long])]
        for n in range(1, MAX_SENTENCES + 1):
            start, end = sentences[:-n], sentences[n:]
            fits = (weight[end] - weight[start] >= MIN_WORDS) & (
                document[start] == document[end - 1]
            )
            found.append((start[fits], end[fits]))
        in_window = weight[WINDOW:] - weight[:-WINDOW]
        fits = (in_window > MIN_WORDS) & (in_window < WINDOW)  # Prose, not a list of keywords.
        start = np.flatnonzero(fits & (document[:-WINDOW] == document[WINDOW - 1 : -1]))
        found.append((start, start + WINDOW))
        start, end = map(np.concatenate, zip(*found, strict=True))

        # A sum over neighbouring pairs depends on the order of the words, but not on their place.
        left, right = self.codes[0][words], self.codes[1][words]
        sums = np.append(np.uint64(0), (left[:-1] * right[1:]).cumsum())
        hashes = left[start] + sums[end - 1] - sums[start]
        return pl.DataFrame({"start": places[start], "last": places[end - 1], "hash": hashes})


def _covered(spans: pl.DataFrame, length: int) -> np.ndarray:
    steps = np.zeros(length + 1, np.int32)
    np.add.at(steps, spans["start"].to_numpy(), np.int32(1))
    np.add.at(steps, spans["last"].to_numpy() + 1, np.int32(-1))
    return steps[:-1].cumsum(dtype=np.int32) > 0
