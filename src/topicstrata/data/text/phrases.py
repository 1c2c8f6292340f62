"""Runs of words that a corpus uses as units: "prime minister", "log out", "not recommend"."""

from statistics import mode
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from topicstrata.data.text import stop_lists
from topicstrata.data.text.stream import among, documents_of

MIN_DOCUMENTS = 8
MIN_NEGATED_DOCUMENTS = 3
MIN_LEAD = 2.8  # Standard deviations by which a pair outnumbers the same words turned round.
# A pair's uses, over the geometric mean of its words' uses, by the words in a mean document. Short
# texts have few words in common, and "credit card" would cost them the link to "credit limit".
MIN_STRENGTH = {5: 0.5, 10: 0.25, 50: 0.15}
MIN_CONTINUED = 0.6  # The share of a pair's uses in which a third word makes a longer phrase.
MIN_BOUND = 0.4  # The share of a word's uses with a particle, or after a question word.
MIN_NEGATED = 0.05  # The share of a word's uses.

USES, DOCUMENTS, RUN = pl.col("uses"), pl.col("documents"), ["first", "second", "last"]


class Phrase(NamedTuple):
    shown: str
    entries: tuple[str, ...]
    uses: int


class PhraseFinder:
    """Looks in a stream of words. `entries` and `is_content` hold each word's, by its number."""

    def __init__(
        self, stream: np.ndarray, words: list[str], entries: np.ndarray, is_content: np.ndarray
    ) -> None:
        self.written, self.entries, self.words = stream, entries[stream], words
        self.uses = np.bincount(self.entries, minlength=len(words))
        self.content = (is_content & (self.uses[entries] >= MIN_NEGATED_DOCUMENTS))[stream]
        self.documents = documents_of(stream)
        length = self.content.sum() / (self.documents[-1] + 1)
        self.min_strength = np.interp(length, list(MIN_STRENGTH), list(MIN_STRENGTH.values()))

    def phrases(self, languages: tuple[str, ...], least: int) -> list[Phrase]:
        """Those in at least `least` documents, the ones that should win an overlap first."""
        if self._is_sorted():
            return []
        link, particle, negation, degree, question, amount = (
            among(self.words, stop_lists.of_kind(kind, languages))[self.entries]
            for kind in ("link", "particle", "negation", "degree", "question", "amount")
        )
        content, is_frequent = self.content, max(least, MIN_DOCUMENTS) <= DOCUMENTS
        pairs = self._strong(self._runs(content, content), is_frequent)
        linked = self._strong(self._runs(content, link, content), is_frequent)
        verbs = self._runs(content, particle).filter(MIN_BOUND * pl.col("first_uses") <= USES)
        asked = self._runs(question, content | amount).filter(
            MIN_BOUND * pl.col("last_uses") <= USES
        )
        return [
            *self._spelled(pl.concat([self._longer(pairs), linked, pairs]).filter(is_frequent)),
            *self._negated(negation, degree, max(least, MIN_NEGATED_DOCUMENTS)),
            *self._spelled(pl.concat([verbs, asked]).filter(is_frequent)),
        ]

    def _is_sorted(self) -> bool:
        """Whether these are bags of words written out, in which neighbours mean nothing."""
        starts = np.flatnonzero(self.content[:-1] & self.content[1:])
        starts = starts[:: len(starts) // 1000 + 1]
        pairs = set(
            zip(self.written[starts].tolist(), self.written[starts + 1].tolist(), strict=True)
        )
        in_order = sum(self.words[a] <= self.words[b] for a, b in pairs)
        return len(pairs) > 30 and in_order > 0.85 * len(pairs)

    def _runs(self, *kinds: np.ndarray) -> pl.DataFrame:
        """Each distinct run of two or three entries whose places are in these masks in turn."""
        starts = np.flatnonzero(kinds[0])
        for offset, kind in enumerate(kinds[1:], 1):
            starts = starts[kind[starts + offset]]  # No mask has the END that closes a stream.
        keys = np.zeros(len(starts), np.int64)
        for offset in range(len(kinds)):
            keys = keys * len(self.words) + self.entries[starts + offset]
        order = pl.Series(keys).arg_sort().to_numpy()  # It is stable.
        starts, keys = starts[order], keys[order]
        is_new = np.diff(keys, prepend=keys[:1] - 1) != 0
        is_in_new_document = is_new | (np.diff(self.documents[starts], prepend=0) != 0)
        bounds = np.append(np.flatnonzero(is_new), len(keys))
        first, second, last = (self.entries[starts[is_new] + i] for i in (0, 1, len(kinds) - 1))
        return pl.DataFrame(
            {
                **dict(zip(RUN, (first, second, last), strict=True)),
                "length": np.full(len(first), len(kinds)),
                "uses": np.diff(bounds),
                "first_uses": self.uses[first],
                "last_uses": self.uses[last],
                "documents": np.bincount(is_new.cumsum()[is_in_new_document] - 1),
                "places": pl.Series(pa.LargeListArray.from_arrays(bounds, starts)),
            }
        )

    def _strong(self, runs: pl.DataFrame, is_frequent: pl.Expr) -> pl.DataFrame:
        """Words that share a subject meet often too, but in either order."""
        strength = USES / (pl.col("first_uses") * pl.col("last_uses")).sqrt()
        strong = runs.filter(is_frequent, strength >= self.min_strength)
        opposites = runs.filter(pl.col("first").is_in(strong["last"].implode()))
        opposites = opposites.group_by(first="last", last="first").agg(turned=USES.sum())
        turned = pl.col("turned").fill_null(0)
        return (
            strong.join(opposites, on=["first", "last"], how="left")
            .filter(USES - turned >= MIN_LEAD * (USES + turned).sqrt(), 4 * turned <= USES)
            .sort(-strength, *RUN)
            .drop("turned")
        )

    def _longer(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Pairs that mostly have the same word before or after them."""
        content, pair = self.content, np.zeros_like(self.content)
        pair[pairs["places"].to_arrow().flatten().to_numpy()] = True
        after = pairs.select("first", "second", pair_uses="uses")
        before = pairs.select(second="first", last="last", pair_uses="uses")
        triples = [
            self._runs(pair, content, content).join(after, on=["first", "second"]),
            self._runs(content, pair, content).join(before, on=["second", "last"]),
        ]
        return (
            pl.concat(triples)
            .sort("pair_uses")
            .unique(RUN, keep="last")
            .filter(MIN_CONTINUED * pl.col("pair_uses") <= USES)
            .sort(-USES, *RUN)
            .drop("pair_uses")
        )

    def _negated(self, negation: np.ndarray, degree: np.ndarray, least: int) -> list[Phrase]:
        """A word with a negation before it, so that "not very good" counts as "not good"."""
        runs = [self._runs(negation, self.content), self._runs(negation, degree, self.content)]
        found = pl.concat(runs).filter(
            DOCUMENTS.sum().over("first", "last") >= least,
            USES.sum().over("first", "last") >= MIN_NEGATED * pl.col("last_uses"),
        )
        phrases, usual = [], dict[tuple[str, str], str]()
        for phrase in self._spelled(found.sort(-USES, *RUN)):
            first, *_, last = phrase.entries
            shown = usual.setdefault((first, last), f"{first} {phrase.shown.split()[-1]}")
            phrases.append(phrase._replace(shown=shown))
        return phrases

    def _spelled(self, runs: pl.DataFrame) -> list[Phrase]:
        """Each is shown as it is most often written."""
        phrases = []
        for places, length, uses in runs.select(
            pl.col("places").list.head(200), "length", USES
        ).rows():
            spans = np.add.outer(places, np.arange(length))
            written = mode(map(tuple, self.written[spans].tolist()))
            entries = tuple(self.words[number] for number in self.entries[spans[0]])
            phrases.append(Phrase(" ".join(self.words[x] for x in written), entries, uses))
        return phrases
