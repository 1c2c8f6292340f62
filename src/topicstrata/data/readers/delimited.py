"""CSV and its kin. Python's strict parser reads them, as the faster ones merge or pad bad rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from topicstrata.data.readers.header import DIGIT, Header, head, lines_in, width
from topicstrata.data.readers.source import Source
from topicstrata.data.readers.streams import MAX_CHARACTERS, TextFile, format_of
from topicstrata.data.readers.table import ROWS_PER_CHUNK, Row, Table, key
from topicstrata.errors import InputError

SAMPLE_CHARACTERS = 1_000_000
DELIMITERS = {"comma": ",", "tab": "\t", "semicolon": ";", "pipe": "|"}


@dataclass(frozen=True)
class Layout:
    """A way to cut a file into cells, with the header that it gives."""

    file: TextFile
    dialect: dict[str, Any]
    header: Header

    @property
    def delimiter(self) -> str:
        return self.dialect["delimiter"]

    def table(self) -> Table:
        name, layout = str(self.file.path), self
        if line := self._stray_quote():
            if self.delimiter in ",;" and len(self.header.cells) > 1:
                raise _open_quote(name, line)
            # Many programs write tab-separated text with its quotes left as they are.
            layout = replace(self, dialect=self.dialect | {"quoting": csv.QUOTE_NONE})
        table = self.header.table(name, layout._body, self.delimiter)
        if line:
            table.notes["quotes"] = f"Quotes are read as text, as line {line} has a stray one."
        return table

    def _body(self, n_skipped: int) -> Iterator[tuple[int, list[Row]]]:
        lines = self.file.lines(newline="")
        start = _skip(lines, n_skipped, self.dialect)
        reader = csv.reader(lines, strict=True, **self.dialect)
        while True:
            line, rows = start + reader.line_num + 1, list[Row]()
            try:
                rows.extend(islice(reader, ROWS_PER_CHUNK))
            except csv.Error as error:
                line += lines_in(rows)
                if "field limit" not in str(error):
                    raise _open_quote(str(self.file.path), line) from error
                raise InputError(
                    f"The row that starts on line {line} of {self.file.path} has a cell of over "
                    f"{MAX_CHARACTERS:,} characters, which is the limit. Split it into documents."
                ) from error
            if not rows:
                return
            yield line, rows

    def _stray_quote(self) -> int | None:
        """Where every line is a whole row, the first with a quote that would join or break them."""
        lines, n = self.file.lines(newline=""), width(self.header.cells)
        start = _skip(lines, self.header.end, self.dialect) + 1
        if n == 1:  # Any line is a whole row, so only a quote that cannot be parsed is stray.
            return start if self.delimiter == "\t" and not _parses(lines, self.dialect) else None
        stray, opening, n_separators = None, None, None
        for number, line in enumerate(lines, start):
            if len(line) > MAX_CHARACTERS:
                return None
            count = line.count(self.delimiter)
            if count != n_separators:
                if not line.strip():
                    continue
                if n_separators is not None or count < n - 1:
                    return None
                n_separators = count
            if opening and not self._are_alike(opening, line):
                return None
            opening = None
            if not stray and '"' in line and not _parses([line], self.dialect):
                stray, opening = number, line
        return stray

    def _are_alike(self, opening: str, following: str) -> bool:
        """Whether the next line is a row too, rather than the rest of a quoted cell."""
        pairs = zip(opening.split(self.delimiter), following.split(self.delimiter), strict=True)
        return any(
            b.strip() and bool(DIGIT.search(a)) == bool(DIGIT.search(b))
            for a, b in pairs
            if not a.lstrip().startswith('"')
        ) or not _parses([opening, '"'], self.dialect)


def read_delimited(file: TextFile, source: Source, told: Source) -> Table:
    return find_layout(file, source, told).table()


def find_layout(file: TextFile, source: Source, told: Source) -> Layout:
    """Try each separator on the start of the file, and keep the one that makes a table of it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    sample = file.read(SAMPLE_CHARACTERS, newline="")
    lines = io.StringIO(sample, newline="").readlines()
    wanted = source.text_column or told.text_column
    stated = re.match(r'"?sep=(.)"?[,;\t ]*[\r\n]', sample)  # Excel's way to say it.
    given = source.delimiter or (stated and stated[1])
    usual = "," if format_of(file.path) == ".csv" else "\t"
    choices = [given] if given else [usual, told.delimiter or usual, *DELIMITERS.values()]

    def layout(delimiter: str) -> Layout:
        dialect: dict[str, Any] = {"delimiter": delimiter}
        escaped = dialect | {"escapechar": "\\"}
        is_cut = len(sample) == SAMPLE_CHARACTERS
        if '\\"' in sample and _reach(lines, escaped) > _reach(lines, dialect) + is_cut:
            dialect = escaped

        def header() -> Header:
            rows = head(csv.reader(lines, **dialect))
            whole = rows[:-1] if is_cut and len(rows) > 1 else rows
            return Header.find([[], *whole[1:]] if stated else whole, wanted)

        found = header()
        if delimiter != " " and {cell[:1] for cell in found.cells[1:] if cell} == {" "}:
            dialect["skipinitialspace"] = True
            found = header()
        return Layout(file, dialect, found)

    names = set(map(key, wanted or ["text"]))
    layouts = map(layout, dict.fromkeys(map(_character, choices)))
    return max(layouts, key=lambda found: _merit(found, names))


def _merit(layout: Layout, names: set[str]) -> tuple[float, ...]:
    """The evidence for a layout, the strongest first."""
    header = layout.header
    fit = header.fit() if width(header.cells) > 1 else 0
    is_even, signs = fit > 0.9, header.signs()
    # The commas of a question can pass for separators, but then spaces follow them.
    is_prose = "skipinitialspace" in layout.dialect and not is_even and not signs
    starts_as_table = width(header.cells) > 1 and not header.above
    return header.has(names), is_even, not is_prose, starts_as_table, signs, fit


def _character(delimiter: str) -> str:
    character = (DELIMITERS | {"\\t": "\t", "space": " "}).get(delimiter.lower(), delimiter)
    if len(character) != 1 or character in '"\r\n\\':
        raise InputError(f"--delimiter must be one character, or 'tab', not {delimiter!r}.")
    return character


def _skip(lines: Iterator[str], n_rows: int, dialect: dict[str, Any]) -> int:
    """Consume some rows, leniently since titles are free text. Gives the lines that they took."""
    reader = csv.reader(lines, **dialect)
    with suppress(csv.Error):
        list(islice(reader, n_rows))
    return reader.line_num


def _reach(lines: Iterable[str], dialect: dict[str, Any]) -> float:
    """The line on which strict parsing fails, or infinity."""
    reader = csv.reader(lines, strict=True, **dialect)
    try:
        for _ in reader:
            pass
    except csv.Error:
        return reader.line_num
    return float("inf")


def _parses(lines: Iterable[str], dialect: dict[str, Any]) -> bool:
    return _reach(lines, dialect) == float("inf")


def _open_quote(name: str, line: int) -> InputError:
    return InputError(
        f"The row that starts on line {line} of {name} has a quote that is not closed properly. "
        'Put quotes around such a text, and write a quote inside it as "".'
    )
