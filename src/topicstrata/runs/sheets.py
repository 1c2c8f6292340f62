"""The sheets of the workbook that an analyst hands on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from topicstrata.support.workbook import Column, Sheet, Workbook, number
from topicstrata.taxonomy.placement import Placement
from topicstrata.taxonomy.tree import Taxonomy

N_WORDS, N_QUOTES, QUOTE_LENGTH, MAX_LABELS = 8, 2, 240, 200
NAMES = Column("Theme", 50), Column("Id", 9)
COUNT, SHARE = number("#,##0"), number("0.0%")
TOP_LEVEL, TOTAL = {"bg_color": "#E8EEF5", "top": 1}, {"italic": True}
HEAT = {"type": "2_color_scale", "min_color": "#FFFFFF", "max_color": "#7FB3D5"}


@dataclass(frozen=True)
class TreeSheets:
    """Sheets with one row a topic, indented: of the whole tree, or of the branch under `top`."""

    book: Workbook
    taxonomy: Taxonomy
    placed: Placement
    top: int | None

    def themes(self, quotes: Sequence[Sequence[str]]) -> None:
        topics, words = self.taxonomy.topics, self.taxonomy.top_words(N_WORDS)
        described = any(topic.description for topic in topics)
        columns = [*NAMES, Column("Documents", 13, COUNT), Column("Share", 9, SHARE)]
        columns += [Column("Description", 50)] if described else []
        columns += [Column("Typical words", 40)]
        columns += [Column(f"Quote {n + 1}", 64) for n in range(N_QUOTES)]
        sheet = self.book.sheet("Themes", columns)
        counts, n_documents = self.placed.counts(len(topics)), len(self.placed.topics)
        shown = _without_repeats(quotes)
        for topic in self._rows():
            values = [int(counts[topic]), counts[topic] / n_documents]
            values += [topics[topic].description] if described else []
            self._add(sheet, topic, [*values, ", ".join(words[topic]), *shown[topic]])
        if self.top is None:
            n_left = int((self.placed.topics[:, -1] < 0).sum())
            for name, count in (("No theme", n_left), ("All documents", n_documents)):
                if count:
                    sheet.add([name, "", count, count / n_documents], TOTAL)

    def by_group(self, title: str, names: list[str], codes: np.ndarray) -> None:
        """Each topic's documents in each group, and then its share of the group's documents."""
        table = np.zeros((len(self.taxonomy.topics) + 1, len(names) + 1), np.int64)
        np.add.at(table, (self.placed.topics, codes[:, None]), 1)
        table, totals = table[:-1, :-1], np.bincount(codes[codes >= 0], minlength=len(names))
        columns = [
            Column(prefix + name, min(max(len(name) + 4, 10), 20), style)
            for prefix, style in {"": COUNT, "% of ": SHARE}.items()
            for name in names
        ]
        sheet = self.book.sheet(title, [*NAMES, *columns])
        for topic in self._rows():
            shares = np.where(totals > 0, table[topic] / totals.clip(min=1), np.nan)
            self._add(sheet, topic, [*table[topic].tolist(), *shares.tolist()])
        sheet.page.conditional_format(1, 2 + len(names), sheet.n_rows - 1, 1 + len(columns), HEAT)
        if self.top is None and (left := totals - table[self.taxonomy.parents < 0].sum(0)).any():
            sheet.add(["No theme", "", *left.tolist()], TOTAL)
        sheet.add(["All documents", "", *totals.tolist()], TOTAL)

    def by_label(self, column: str, labels: np.ndarray) -> None:
        """Numbers are in their own order. Past `MAX_LABELS`, the rarest share one column."""
        codes, found = pd.factorize(labels, sort=True)
        sizes = np.bincount(codes)
        kept = sorted(np.argsort(-sizes, kind="stable")[:MAX_LABELS], key=lambda x: _key(found[x]))
        names = [str(found[label]) or "(none)" for label in kept]
        names += [f"{len(found) - len(kept):,} others"] if len(found) > len(kept) else []
        places = np.full(len(found), len(kept))
        places[kept] = np.arange(len(kept))
        self.by_group(f"By {column}", names, places[codes])

    def _rows(self) -> Iterator[int]:
        counts = self.placed.counts(len(self.taxonomy.topics))
        yield from [] if self.top is None else [self.top]
        yield from self.taxonomy.depth_first(counts, -1 if self.top is None else self.top)

    def _add(self, sheet: Sheet, row: int, values: list[Any]) -> None:
        topic = self.taxonomy.topics[row]
        is_parent = topic.level < self.taxonomy.n_levels - 1
        style = TOP_LEVEL if is_parent and not topic.level else {}
        name = {"indent": 2 * topic.level, "bold": is_parent}
        sheet.add([topic.name, topic.id, *values], style, topic.level, name)


def _without_repeats(quotes: Sequence[Sequence[str]]) -> list[list[str]]:
    """The leaves choose first, and their parents take what is left."""
    shown: list[list[str]] = []
    taken: set[str] = set()
    for own in reversed(quotes):
        fresh = sorted(own, key=taken.__contains__)[:N_QUOTES]
        taken.update(fresh)
        shown.append([_shortened(quote) for quote in fresh])
    return shown[::-1]


def _shortened(quote: str) -> str:
    return quote if len(quote) <= QUOTE_LENGTH else quote[:QUOTE_LENGTH].rsplit(" ", 1)[0] + "…"


def _key(label: str) -> tuple[float, str]:
    is_number = label.removeprefix("-").replace(".", "", 1).isdecimal()
    return float(label) if is_number else np.inf, label.casefold() or "\U0010ffff"
