"""Runs of words that a corpus uses as units: "prime minister", "log out", "not recommend"."""

from collections.abc import Iterable
from statistics import mode

import numpy as np
import polars as pl
import pyarrow as pa

from topicstrata.data.text.stop_lists import DEGREES, LINKS, NEGATIONS, PARTICLES, of_kind
from topicstrata.data.text.stream import among, documents_of

MIN_DOCUMENTS = 8
MIN_STRENGTH = 0.25  # A pair's uses, over the geometric mean of its two words' uses.
MIN_LEAD = 2.8  # Standard deviations by which a pair outnumbers the same words turned round.
MIN_CONTINUED = 0.6  # The share of a pair's uses in which a third word makes it a longer phrase.
MIN_NEGATED = 0.05  # The share of a word's uses.
MIN_NEGATED_DOCUMENTS = 3

Phrase = tuple[str, str]  # Its entries with spaces between them, and how it is shown.


class PhraseFinder:
    """Looks in a stream of words, of which `shown` gives each one's entry by number."""

    def __init__(
        self, stream: np.ndarray, words: list[str], shown: np.ndarray, is_content: np.ndarray
    ) -> None:
        self.written, self.entries, self.words = stream, shown[stream], words
        self.is_content = is_content[stream]
        self.documents = documents_of(stream)
        self.uses = np.bincount(self.entries, minlength=len(words))

    def phrases(self, languages: tuple[str, ...], least: int) -> list[Phrase]:
        """Those in at least `least` documents, the ones that should win an overlap first."""
        if self._is_sorted():
            return []
        content = self.is_content & (self.uses >= MIN_NEGATED_DOCUMENTS)[self.entries]
        link, particle, negation, degree = (
            among(self.words, of_kind(kind, languages))[self.entries]
            for kind in (LINKS, PARTICLES, NEGATIONS, DEGREES)
        )
        negated = self._negated(negation, degree, content, max(least, MIN_NEGATED_DOCUMENTS))
        least = max(least, MIN_DOCUMENTS)
        pairs = self._strong(self._runs(content, content), least)
        linked = self._strong(self._runs(content, link, content), least)
        verbs = self._runs(content, particle).filter(
            pl.col("documents") >= least, pl.col("uses") >= 0.4 * self._uses_of("first")
        )
        longer = self._longer(pairs, content, least)
        return [*self._spelled(longer, linked, pairs), *negated, *self._spelled(verbs)]

    def _is_sorted(self) -> bool:
        """Whether these are bags of words written out, in which neighbours mean nothing."""
        starts = np.flatnonzero(self.is_content[:-1] & self.is_content[1:])
        pairs = self.written[starts[:: len(starts) // 1000 + 1, None] + [0, 1]]
        in_order = [self.words[a] <= self.words[b] for a, b in pairs.tolist()]
        return (
            len(pairs) > 500
            and sum(in_order) > 0.85 * len(pairs)
            and len(np.unique(pairs, axis=0)) > 50
        )

    def _runs(self, *kinds: np.ndarray) -> pl.DataFrame:
        """Each distinct run whose places are in these masks in turn."""
        n = max(len(self.entries) - len(kinds), 0)
        fits = np.logical_and.reduce([kind[i : n + i] for i, kind in enumerate(kinds)])
        starts = np.flatnonzero(fits)
        key = np.zeros(len(starts), np.uint64)
        for i in range(len(kinds)):
            key = key * np.uint64(2**21 + 17) + self.entries[starts + i].astype(np.uint64)
        order = np.argsort(key, kind="stable")
        starts, key = starts[order], key[order]
        is_new = np.diff(key, prepend=key[:1] + np.uint64(1)) != 0
        is_in_new_document = is_new | (np.diff(self.documents[starts], prepend=0) != 0)
        firsts = np.flatnonzero(is_new)
        places = pl.Series(pa.LargeListArray.from_arrays(np.append(firsts, len(key)), starts))
        return pl.DataFrame(
            {
                "first": self.entries[starts[firsts]],
                "second": self.entries[starts[firsts] + 1],
                "last": self.entries[starts[firsts] + len(kinds) - 1],
                "uses": np.diff(firsts, append=len(key)),
                "documents": np.bincount(is_new.cumsum()[is_in_new_document] - 1),
                "places": places,
            }
        ).with_columns(length=len(kinds))

    def _uses_of(self, column: str) -> pl.Expr:
        return pl.lit(pl.Series(self.uses)).gather(pl.col(column))

    def _strong(self, runs: pl.DataFrame, least: int) -> pl.DataFrame:
        """Words that share a subject meet often too, but in either order."""
        uses, turned = pl.col("uses"), pl.col("turned").fill_null(0)
        strength = uses / (self._uses_of("first") * self._uses_of("last")).sqrt()
        opposite = runs.select("second", first="last", last="first", turned="uses")
        opposite = opposite.group_by("first", "last").agg(pl.sum("turned"))
        return (
            runs.filter(pl.col("documents") >= least, strength >= MIN_STRENGTH)
            .join(opposite, on=["first", "last"], how="left")
            .filter(uses - turned >= MIN_LEAD * (uses + turned).sqrt(), uses >= 4 * turned)
            .sort(-strength, "first", "second", "last")
        )

    def _longer(self, pairs: pl.DataFrame, content: np.ndarray, least: int) -> pl.DataFrame:
        """Pairs that mostly have the same word before or after them."""
        triples = []
        in_pair = np.zeros(len(content), bool)
        in_pair[pairs["places"].explode().drop_nulls().to_numpy()] = True
        for kinds, on in [
            ((in_pair, content, content), ["first", "second"]),
            ((content, in_pair, content), ["second", "last"]),
        ]:
            pair = pairs.select(**{on[0]: "first", on[1]: "last"}, pair_uses="uses")
            triples.append(self._runs(*kinds).join(pair, on=on))
        return (
            pl.concat(triples)
            .filter(pl.col("documents") >= least)
            .filter(
                pl.col("uses")
                >= MIN_CONTINUED * pl.max("pair_uses").over("first", "second", "last")
            )
            .unique(["first", "second", "last"])
            .sort(-pl.col("uses"), "first", "second", "last")
        )

    def _negated(
        self, negation: np.ndarray, degree: np.ndarray, content: np.ndarray, least: int
    ) -> list[Phrase]:
        """ "not very good" counts as "not good"."""
        runs = pl.concat([self._runs(negation, content), self._runs(negation, degree, content)])
        runs = runs.filter(
            pl.sum("documents").over("first", "last") >= least,
            pl.sum("uses").over("first", "last") >= MIN_NEGATED * self._uses_of("last"),
        ).sort("first", "last", -pl.col("uses"), "second")
        shown: dict[tuple[int, int], str] = {}
        return [
            (run, shown.setdefault(pair, f"{written.split()[0]} {written.split()[-1]}"))
            for (run, written), pair in zip(
                self._spelled(runs), runs.select("first", "last").iter_rows(), strict=True
            )
        ]

    def _spelled(self, *tables: pl.DataFrame) -> list[Phrase]:
        """Each is shown as it is most often written."""
        phrases = []
        for table in tables:
            for places, length in table.select(pl.col("places").list.head(200), "length").rows():
                run = self.entries[places[0] : places[0] + length]
                written = self.written[np.add.outer(places, range(length))].tolist()
                phrases.append((self._text(run), self._text(mode(map(tuple, written)))))
        return phrases

    def _text(self, run: Iterable[int]) -> str:
        return " ".join(self.words[number] for number in run)
