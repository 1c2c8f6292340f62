"""Excel workbooks, in which text stays text and Excel's limits are met openly."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import polars as pl
import xlsxwriter

from topicstrata.support.files import atomic

AUTHOR = "topicstrata"
MAX_ROWS, MAX_CELL, MAX_TITLE = 1_048_575, 32_767, 31  # Rows under the header; UTF-16 units.
CUT = " … [cut at Excel's limit]"
NARROWEST, WIDEST = 9, 70  # Characters.
HEADER = {"bold": True, "bg_color": "#1F3A5F", "font_color": "white", "text_wrap": True}
NUMBER = r"^(0|-?[1-9]\d{0,8})(\.\d{0,5}[1-9])?$"  # Reads back as it was typed.

Style = Mapping[str, Any]


class Sheet:
    """Rows are written in order, under a frozen header."""

    def __init__(
        self, book: "Workbook", page: Any, header: Sequence[str], widths: Sequence[float]
    ) -> None:
        self.book, self.page, self.n_rows = book, page, 0
        for column, width in enumerate(widths):
            page.set_column(column, column, width)
        page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.repeat_rows(0)
        self.add(header, [book.style(HEADER)] * len(header))

    def add(self, values: Sequence[Any], styles: Sequence[Any], **row: Any) -> None:
        if row:
            self.page.set_row(self.n_rows, None, None, row)
        for column, (value, style) in enumerate(zip(values, styles, strict=False)):
            if isinstance(value, str):
                self.page.write_string(self.n_rows, column, self.book.fitted(value), style)
            elif value is not None and value == value:
                self.page.write_number(self.n_rows, column, value, style)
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

    def sheet(self, title: str, header: Sequence[str], widths: Sequence[float]) -> Sheet:
        title = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title).strip()[: MAX_TITLE - 4]
        taken = {page.name.lower() for page in self.book.worksheets()}
        names = (title if n == 1 else f"{title} {n}" for n in range(1, 1000))
        page = self.book.add_worksheet(next(x for x in names if x.lower() not in taken))
        page.freeze_panes(1, 1)
        return Sheet(self, page, header, widths)

    def table(self, title: str, table: pl.DataFrame, texts: Sequence[str] = ()) -> None:
        """With filters. A column of plain numbers becomes numbers, unless it is among `texts`."""
        table = table.with_columns(_as_numbers(x) for x in table if x.name not in texts)
        widths = [_width(column) for column in table]
        styles = [
            self.style({"num_format": "0.00"} if x.dtype == pl.Float32 else {}) for x in table
        ]
        for start in range(0, max(len(table), 1), MAX_ROWS):
            sheet = self.sheet(title, table.columns, widths)
            for row in table.slice(start, MAX_ROWS).iter_rows():
                sheet.add([None if value == "" else value for value in row], styles)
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


def _width(column: pl.Series) -> float:
    if column.dtype.is_float():
        usual = 0.0
    else:
        usual = column.head(2000).cast(pl.String).str.len_chars().quantile(0.9) or 0  # type: ignore[assignment]
    return min(max(usual + 2, len(column.name) + 4, NARROWEST), WIDEST)
