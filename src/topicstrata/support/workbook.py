"""Excel workbooks, in which text stays text and Excel's limits are met openly."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import polars as pl
import xlsxwriter

from topicstrata.support.files import atomic

AUTHOR = "topicstrata"
MAX_ROWS, MAX_CELL, MAX_TITLE = 1_048_575, 32_767, 31  # Rows under the header; UTF-16 units.
CUT = " … [cut at Excel's limit]"
NARROWEST, WIDEST = 9, 80  # Characters.
HEADER = {"bold": True, "bg_color": "#1F3A5F", "font_color": "white", "text_wrap": True}
NUMBER = r"^(0|-?[1-9]\d{0,8})(\.\d{0,5}[1-9])?$"  # Reads back as it was typed.
TEXT = {"align": "left", "indent": 1, "text_wrap": True}
LINE_HEIGHT, MOST_LINES = 15, 5  # Points. A longer text is whole, but takes a click to read.

Style = Mapping[str, Any]
PLAIN: Style = {}


class Column(NamedTuple):
    title: str
    width: float
    style: Style = TEXT


class Sheet:
    """Rows are written in order, under a frozen header."""

    def __init__(self, book: "Workbook", page: Any, columns: Sequence[Column]) -> None:
        self.book, self.page, self.columns, self.n_rows = book, page, columns, 0
        self.styles = [book.style(column.style) for column in columns]
        for number, column in enumerate(columns):
            page.set_column(number, number, column.width)
        page.freeze_panes(1, 1)
        page.outline_settings(True, False)  # A parent stands above the rows that it folds.
        page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.repeat_rows(0)
        self.add([column.title for column in columns], HEADER)

    def add(
        self, values: Sequence[Any], style: Style = PLAIN, level: int = 0, first: Style = PLAIN
    ) -> None:
        """`style` is laid over each column's own, and `first` over that of the first cell."""
        styles = self.styles
        if style or first:
            styles = [self.book.style(column.style, style) for column in self.columns]
            styles[0] = self.book.style(self.columns[0].style, style, first)
        n_lines = 1
        for number, (value, column) in enumerate(zip(values, self.columns, strict=False)):
            if isinstance(value, str) and value:
                self.page.write_string(self.n_rows, number, self.book.fitted(value), styles[number])
                n_lines = max(n_lines, 1 + int(len(value) / (column.width - 2)) + value.count("\n"))
            elif isinstance(value, Real) and math.isfinite(value):
                self.page.write_number(self.n_rows, number, value, styles[number])
            elif style:
                self.page.write_blank(self.n_rows, number, None, styles[number])
        height = LINE_HEIGHT * min(n_lines, MOST_LINES) + 2
        self.page.set_row(self.n_rows, height, None, {"level": min(level, 7)})
        self.n_rows += 1


class Workbook:
    def __init__(self, book: Any) -> None:
        self.book, self.n_cut = book, 0
        self._styles: dict[str, Any] = {}
        self.remarks: list[str] = []

    def style(self, *parts: Style) -> Any:
        merged = {"valign": "top"} | {key: value for part in parts for key, value in part.items()}
        if (key := repr(merged)) not in self._styles:
            self._styles[key] = self.book.add_format(merged)
        return self._styles[key]

    def sheet(self, title: str, columns: Sequence[Column]) -> Sheet:
        title = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title).strip()[: MAX_TITLE - 4]
        taken = {page.name.lower() for page in self.book.worksheets()}
        names = (title if n == 1 else f"{title} {n}" for n in range(1, 1000))
        page = self.book.add_worksheet(next(name for name in names if name.lower() not in taken))
        return Sheet(self, page, columns)

    def table(self, title: str, table: pl.DataFrame, texts: Sequence[str] = ()) -> None:
        """With filters. A column of plain numbers becomes numbers, unless it is among `texts`."""
        table = table.with_columns(_as_numbers(x) for x in table if x.name not in texts)
        for start in range(0, max(len(table), 1), MAX_ROWS):
            sheet = self.sheet(title, [_column(values) for values in table])
            for row in table.slice(start, MAX_ROWS).iter_rows():
                sheet.add(row)
            sheet.page.autofilter(0, 0, sheet.n_rows - 1, table.width - 1)
        if len(table) > MAX_ROWS:
            self.remarks.append(
                f"A sheet holds {MAX_ROWS:,} rows, so {title} goes on over several."
            )

    def fitted(self, text: str) -> str:
        if len(text) > MAX_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * MAX_CELL:
            self.n_cut += 1
            return units[: 2 * (MAX_CELL - len(CUT))].decode("utf-16-le", "ignore") + CUT
        # XlsxWriter would take such a text for its own markup.
        return text[:-1] + "\u200b>" if text.startswith("<r>") and text.endswith("</r>") else text

    def caveats(self) -> list[str]:
        """What Excel's limits have done to the sheets so far."""
        cut = f"{self.n_cut:,} cells were cut at {MAX_CELL:,} characters. A .csv has them whole."
        return [*self.remarks, cut] if self.n_cut else self.remarks


@contextmanager
def workbook(path: Path) -> Iterator[Workbook]:
    with atomic(path) as draft:
        options = {"constant_memory": True, "tmpdir": str(draft.parent), "use_zip64": True}
        with draft.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
            book.set_properties({"author": AUTHOR})
            yield Workbook(book)


def is_ours(path: Path) -> bool:
    """Written here, and not saved since by a spreadsheet, which would put its own name last."""
    try:
        with ZipFile(path) as archive:
            return f"lastModifiedBy>{AUTHOR}<".encode() in archive.read("docProps/core.xml")
    except (BadZipFile, KeyError):
        return False


def _as_numbers(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String or not (column.str.contains(NUMBER) | (column == "")).all():
        return column
    return column.cast(pl.Float64, strict=False)


def _column(values: pl.Series) -> Column:
    least = max(len(values.name) + 5, NARROWEST)  # With room for the filter's button.
    if values.dtype.is_numeric():
        is_share = values.dtype == pl.Float32
        return Column(values.name, min(least, WIDEST), number("0.00" if is_share else "General"))
    usual: Any = values.head(2000).cast(pl.String).str.len_chars().quantile(0.95) or 0
    return Column(values.name, min(max(usual + 3, least), WIDEST))


def number(form: str) -> Style:
    return {"align": "right", "indent": 1, "num_format": form}
