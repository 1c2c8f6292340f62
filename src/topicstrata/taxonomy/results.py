"""What one pass found of a corpus. Every table, page and workbook reads it, so all agree."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from topicstrata.data.corpus import Corpus
from topicstrata.fitting.places import Places
from topicstrata.report.chance import split_half_agreement
from topicstrata.support.spool import Column
from topicstrata.taxonomy.periods import Periods, periods
from topicstrata.taxonomy.placement import Placement, leaf_splits, place, route, sides_in, sides_of
from topicstrata.taxonomy.tree import Taxonomy

QUOTES_PER_LEAF = 12


class Quote(NamedTuple):
    row: int
    rank: int  # Among those of the leaf that it was chosen for.
    text: str | None  # None if the documents' text is kept out.


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """They are in terms of the model's own topics, so they hold for any edit of its tree.

    Attributes
    ----------
    ids, groups, dates
        (n_documents,) each. `groups` has the label columns by name, with "" for no label.
    period
        The unit of time that the user chose, if any.
    coherence
        The NPMI of each of the model's topics, through all levels.
    group_shares
        All that a run of format 1 kept of labels and dates: the topics' mean shares in each.
    """

    places: Places
    ids: Column
    sides: dict[str, np.ndarray] = field(default_factory=dict)
    groups: dict[str, np.ndarray] = field(default_factory=dict)
    dates: np.ndarray | None = None
    period: str | None = None
    quotes: list[Quote] = field(default_factory=list)
    coherence: list[float] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=dict)
    statistics: dict[str, Any] = field(default_factory=dict)
    group_shares: dict[str, Any] = field(default_factory=dict)
    _placements: dict[Taxonomy, Placement] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, taxonomy: Taxonomy, corpus: Corpus, places: Places, excerpts: bool, **fields: Any
    ) -> Self:
        groups = corpus.groups
        if corpus.labels is not None and not groups:
            groups = {"label": corpus.labels.astype(str)}
        results = cls(
            places,
            corpus.ids,
            groups=groups,
            dates=corpus.dates,
            statistics=corpus.statistics() | {"split_half": split_half_agreement(corpus.counts)},
            **fields,
        )
        return results.following(taxonomy, corpus, excerpts)

    def following(self, taxonomy: Taxonomy, corpus: Corpus, excerpts: bool) -> Self:
        """With the sides of the tree's splits, and with quotes for its leaves as they are now."""
        from topicstrata.taxonomy.quotes import choose_quotes  # Other edits do without it.

        sides = sides_of(taxonomy, corpus.counts)
        leaves, shares = (x[:, -1] for x in place(taxonomy, self.places, sides))
        quotes = {quote.row: quote for quote in self.quotes}
        n_chosen: Counter[int] = Counter()
        for row, text in choose_quotes(corpus, leaves, shares, QUOTES_PER_LEAF).items():
            quotes[int(row)] = Quote(int(row), n_chosen[leaves[row]], text if excerpts else None)
            n_chosen[leaves[row]] += 1
        return replace(self, sides=self.sides | sides, quotes=list(quotes.values()))

    def knows_next_best(self, taxonomy: Taxonomy) -> bool:
        """A run of format 1 kept only each document's best leaf."""
        return self.places.ranked.shape[1] > 1 or taxonomy.fitted.hierarchy.sizes[-1] == 1

    def can_follow(self, taxonomy: Taxonomy) -> bool:
        """Whether these results can be placed in that tree without the documents."""
        has_sides = set(leaf_splits(taxonomy)) <= set(self.sides)
        return has_sides and (self.knows_next_best(taxonomy) or not taxonomy.is_reshaped)

    def placement(self, taxonomy: Taxonomy) -> Placement:
        """The page, the tables and the screen all ask, so the answer is kept."""
        if taxonomy not in self._placements:
            self._placements[taxonomy] = place(taxonomy, self.places, self.sides)
        return self._placements[taxonomy]

    def periods(self) -> Periods | None:
        return None if self.dates is None else periods(self.dates, self.period)

    def leaves_of(self, taxonomy: Taxonomy, quotes: list[Quote]) -> list[int]:
        """The number that each one's leaf has now, or −1."""
        rows = [quote.row for quote in quotes]
        best = self.places.ranked[rows, :1]
        return route(taxonomy, best, sides_in(self.sides, rows))[:, 0].tolist()

    def quotes_by_topic(self, taxonomy: Taxonomy, counts: np.ndarray) -> list[list[Quote]]:
        """Best first. A parent takes its leaves' in turn, from the one with most documents."""
        leaves = self.leaves_of(taxonomy, self.quotes)
        by_topic: list[list[Quote]] = [[] for _ in taxonomy.topics]
        pairs = zip(self.quotes, leaves, strict=True)
        for quote, topic in sorted(pairs, key=lambda x: (x[0].rank, -counts[x[1]])):
            while topic >= 0:
                by_topic[topic].append(quote)
                topic = taxonomy.parents[topic]
        return by_topic

    @property
    def has_excerpts(self) -> bool:
        return any(quote.text is not None for quote in self.quotes)

    def without_excerpts(self) -> Self:
        return replace(self, quotes=[quote._replace(text=None) for quote in self.quotes])
