"""Which of a grid's first rows names the columns, and the table below it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import multimode

from topicstrata.data.readers.columns import TEXT_NAMES, WORD, YEAR
from topicstrata.data.readers.table import Chunk, Row, Table, counted, key
from topicstrata.errors import InputError

HEAD = 200  # Filled rows that are looked at before the rest are read.
MAX_TITLES = 30  # Filled rows above the header.
DIGIT = re.compile(r"\d")
LINE_END = re.compile(r"\r\n?|\n")

# From a number of rows to skip: runs of rows, each with the number of its first line.
Body = Callable[[int], Iterator[tuple[int, list[Row]]]]


@dataclass(frozen=True)
class Header:
    """`position` is the header's among all rows, and `end` that of the first row of data."""

    cells: Row
    position: int
    end: int
    above: list[Row]
    below: list[Row]

    @classmethod
    def find(cls, rows: list[Row], wanted: Sequence[str]) -> "Header":
        """`wanted` are the names of the text columns, where they are known."""
        filled = [i for i, row in enumerate(rows) if width(row)]
        if not filled:
            return cls([], 0, 0, [], [])

        def at(n: int) -> "Header":
            above, below = ([rows[i] for i in part] for part in (filled[:n], filled[n + 1 :]))
            extra = _survey_rows(rows[filled[n]], below)
            return cls(rows[filled[n]], filled[n], filled[n + extra] + 1, above, below[extra:])

        candidates = [at(n) for n in range(min(len(filled), MAX_TITLES + 1))]
        top, names = candidates[0], set(map(key, wanted))
        wide = [header for header in candidates if width(header.cells) > 1]
        usual = max(multimode(width(rows[i]) for i in filled))
        full = (x for x in wide if width(x.cells) >= usual > 1 or x.has(names or TEXT_NAMES))
        first = next(full, top)

        def signs(header: Header) -> int:
            gaps = [i + 1 not in filled for i in (header.position - 2, header.position)]
            is_set_off = header is not top and gaps == [True, False]
            is_under_title = is_set_off and bool(YEAR.search(" ".join(first.cells)))
            return header.signs() + is_set_off + is_under_title + 2 * header.has(names)

        # A title can be as wide as the table. It then shows fewer signs than a row below it.
        later = [x for x in wide if x.position > first.position and not x.has_number()]
        best = max((x for x in later if x.cells != first.cells), key=signs, default=first)
        if signs(best) > max(signs(first), 1):
            return best
        # A lone cell on top is the head of one column, unless a table plainly starts below it.
        if width(top.cells) == 1 and not first.has({"id", *TEXT_NAMES, *names}):
            is_prose = any(cell.startswith(" ") for cell in first.cells[1:]) and not signs(first)
            is_grid = first.fit() > 0.9 or len(top.cells) > 1
            if top.has(names or {"text"}) or is_prose or not is_grid:
                return top
        return first

    def has(self, names: set[str]) -> bool:
        return any(key(cell) in names for cell in self.cells if len(cell) < 1000)

    def has_number(self) -> bool:
        return any(cell.strip()[:1].isdigit() for cell in self.cells)

    def signs(self) -> int:
        """How many of three things mark this row as a header."""
        below = (row for row in self.below[:50] if row != self.cells)
        over_numbers = [
            cell
            for cell, *column in zip(self.cells, *below, strict=False)
            if column and all(map(_is_code, column))
        ]
        is_worded = any(cell.strip() and not DIGIT.search(cell) for cell in over_numbers)
        return self.has({"id"}) + self.has(TEXT_NAMES) + (is_worded and not self.has_number())

    def fits(self, row: Row) -> bool:
        """Empty cells at the end of the header or the row do not count."""
        return len(row) >= width(self.cells) and width(row) <= len(self.cells)

    def fit(self) -> float:
        """The share of the rows below that have this row's fields."""
        return sum(map(self.fits, self.below)) / len(self.below) if self.below else 1.0

    def table(self, name: str, body: Body, delimiter: str = "") -> Table:
        if not self.cells:
            raise InputError(f"{name} is empty.")
        notes, header = {}, list(self.cells)
        if self.above:
            title = " ".join(" ".join(self.above[0]).split())[:60]
            notes["titles"] = (
                f"Skipped {counted(len(self.above), 'row')} above the header: {title!r}."
            )
        if self.end > self.position + 1:
            notes["survey"] = f"Skipped {counted(self.end - self.position - 1, 'more header row')}."

        def read(positions: Sequence[int]) -> Iterator[Chunk]:
            n_skipped = 0
            for line, rows in body(self.end):
                columns = list(zip(*rows, strict=False))
                is_even = set(map(len, rows)) == {len(header)}
                if not (is_even and all(map(str.strip, columns[0]))) or header in rows:
                    kept = list(self._tidied(name, line, rows, delimiter))
                    n_skipped += len(rows) - len(kept)
                    columns = list(zip(*kept, strict=True))
                if columns:
                    yield [columns[i] for i in positions]
            if n_skipped:
                notes["empty"] = f"Skipped {counted(n_skipped, 'row')}: empty, or the header again."

        return Table(name, header, read, notes)

    def _tidied(self, name: str, line: int, rows: list[Row], delimiter: str) -> Iterator[Row]:
        n = len(self.cells)
        for i, row in enumerate(rows):
            if n == 1:
                # A separator can only be part of the text, and "" is an empty document.
                if width(row) or (delimiter and row == [""]):
                    yield [delimiter.join(row)]
            elif not width(row) or row == self.cells:
                continue
            elif len(row) == n:
                yield row
            elif self.fits(row):
                yield [*row, *[""] * n][:n]
            else:
                raise InputError(
                    f"Line {line + lines_in(rows[:i])} of {name} has {len(row)} fields, but the "
                    f"header has {n}. A text that holds the separator or a line break needs double "
                    f"quotes around it. If the separator is not {delimiter!r}, give --delimiter."
                )


def head(rows: Iterable[Row]) -> list[Row]:
    """The first rows, however many empty ones are among them."""
    first, n_filled = [], 0
    for row in rows:
        first.append(row)
        if (n_filled := n_filled + bool(width(row))) == HEAD:
            break
    return first


def width(row: Row) -> int:
    """How many cells a row has, up to its last filled one."""
    n = len(row)
    while n and not row[n - 1].strip():
        n -= 1
    return n


def lines_in(rows: list[Row]) -> int:
    return sum(1 + len(LINE_END.findall(" ".join(row))) for row in rows)


def _is_code(cell: str) -> bool:
    """A number, an id or a date."""
    return len(cell) < 40 and bool(DIGIT.search(cell[:12])) and len(WORD.findall(cell)) < 4


def _survey_rows(header: Row, below: list[Row]) -> int:
    """Survey tools write the questions, the kinds of answer or import codes below the header."""
    for n, row in enumerate(below[:2], 1):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return n
    row = below[0] if below else []
    pairs = zip(header, row, strict=False)
    echoes = sum(a.lower() == b.lower().replace(" ", "") != "" for a, b in pairs)
    return int(echoes > 1 or "Open-Ended Response" in row)
