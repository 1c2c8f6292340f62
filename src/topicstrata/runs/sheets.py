"""The sheets of the workbook that an analyst hands on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from topicstrata.support.workbook import Sheet, Style, Workbook
from topicstrata.taxonomy.placement import Placement
from topicstrata.taxonomy.tree import Taxonomy

N_WORDS, N_QUOTES, QUOTE_LENGTH, MAX_LABELS = 8, 2, 240, 200
NAME_WIDTH = 46
COUNT, SHARE, WRAPPED = {"num_format": "#,##0"}, {"num_format": "0.0%"}, {"text_wrap": True}
TOP_LEVEL = {"bold": True, "bg_color": "#E8EEF5"}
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
        columns = {"Theme": NAME_WIDTH, "Id": 8, "Documents": 12, "Share": 8}
        columns |= {"Description": 50} if described else {}
        columns |= {"Typical words": 44} | {f"Quote {n + 1}": 64 for n in range(N_QUOTES)}
        sheet = self.book.sheet("Themes", list(columns), list(columns.values()))
        counts, n_documents = self.placed.counts(len(topics)), len(self.placed.topics)
        styles: list[Any] = [{}, COUNT, SHARE, *[WRAPPED] * (len(columns) - 4)]
        for number in self._rows():
            topic = topics[number]
            values = [topic.id, counts[number], counts[number] / n_documents]
            values += [topic.description] if described else []
            values += [", ".join(words[number]), *map(_shortened, quotes[number][:N_QUOTES])]
            self._add(sheet, number, values, styles)
        if self.top is None:
            n_left = int((self.placed.topics[:, -1] < 0).sum())
            for name, count in (("No theme", n_left), ("All documents", n_documents)):
                if count:
                    self._total(sheet, [name, "", count, count / n_documents], [{}, *styles])

    def by_group(self, title: str, names: list[str], codes: np.ndarray) -> None:
        """Each topic's documents in each group, and then its share of the group's documents."""
        table = np.zeros((len(self.taxonomy.topics) + 1, len(names) + 1), np.int64)
        np.add.at(table, (self.placed.topics, codes[:, None]), 1)
        table, totals = table[:-1, :-1], np.bincount(codes[codes >= 0], minlength=len(names))
        header = ["Theme", "Id", *names, *(f"% of {name}" for name in names)]
        widths = [NAME_WIDTH, 8, *(min(max(len(name) + 2, 9), 24) for name in header[2:])]
        sheet = self.book.sheet(title, header, widths)
        styles = [{}, *[COUNT] * len(names), *[SHARE] * len(names)]
        for number in self._rows():
            shares = np.where(totals > 0, table[number] / totals.clip(min=1), np.nan)
            values = [self.taxonomy.topics[number].id, *table[number].tolist(), *shares.tolist()]
            self._add(sheet, number, values, styles)
        sheet.page.conditional_format(1, 2 + len(names), sheet.n_rows - 1, len(header) - 1, HEAT)
        if self.top is None and (left := totals - table[self.taxonomy.parents < 0].sum(0)).any():
            self._total(sheet, ["No theme", "", *left.tolist()], [{}, *styles])
        self._total(sheet, ["All documents", "", *totals.tolist()], [{}, *styles])

    def by_label(self, column: str, labels: np.ndarray) -> None:
        """Numbers are in their own order. Past `MAX_LABELS`, the rarest share one column."""
        found, codes, sizes = np.unique(labels.astype(str), return_inverse=True, return_counts=True)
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

    def _add(self, sheet: Sheet, number: int, values: list[Any], styles: list[Any]) -> None:
        topic = self.taxonomy.topics[number]
        base = TOP_LEVEL if topic.level == 0 < self.taxonomy.n_levels - 1 else {}
        own = [{"indent": 2 * topic.level, **WRAPPED}, *styles]
        formats = [self.book.style(base, style) for style in own]
        for column, style in enumerate(own):
            if column and style is WRAPPED:
                formats[column] = self.book.style(base, style, {"bold": False})
        sheet.page.outline_settings(True, False)  # A parent stands above the rows that it folds.
        sheet.add([topic.name, *values], formats, level=min(topic.level, 7))

    def _total(self, sheet: Sheet, values: list[Any], styles: Sequence[Style]) -> None:
        sheet.add(values, [self.book.style(style, {"italic": True}) for style in styles])


def _shortened(quote: str) -> str:
    return quote if len(quote) <= QUOTE_LENGTH else quote[:QUOTE_LENGTH].rsplit(" ", 1)[0] + "…"


def _key(label: str) -> tuple[float, str]:
    is_number = label.removeprefix("-").replace(".", "", 1).isdecimal()
    return float(label) if is_number else np.inf, label.casefold() or "\U0010ffff"
