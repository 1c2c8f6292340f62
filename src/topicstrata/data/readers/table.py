"""The form that every file is read into, and how a header and the wanted columns are found."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mean, multimode
from unicodedata import normalize

from topicstrata.errors import InputError

HEAD = 200  # Rows that are looked at before the rest are read.
TEXT_NAMES = {"text", "texts", "body", "content", "document", "abstract", "message", "review"}
TEXT_NAMES |= {"comment", "comments", "description", "feedback", "tweet", "sentence", "response"}

Row = Sequence[str]


def key(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().replace("_", " ").split())


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: Iterator[Row]

    def position(self, column: str) -> int:
        """Case and spacing do not matter, unless they alone tell two columns apart."""
        for spelled in (str, key):
            found = [i for i, name in enumerate(self.columns) if spelled(name) == spelled(column)]
            if len(found) == 1:
                return found[0]
        problem = "more than one" if found else "no"
        raise InputError(f"{self.name} has {problem} column {column!r}. {self._listing()}")

    def has(self, column: str) -> bool:
        return column in map(key, self.columns)

    def text_position(self) -> int:
        """The column called "text"; else the one that has by far the most words, if any has."""
        if self.has("text"):
            return self.position("text")
        head = list(islice(self.rows, HEAD))
        self.rows = chain(head, self.rows)
        lengths = [mean([_words(row[i]) for row in head] or [0]) for i in range(len(self.columns))]
        longest = lengths.index(max(lengths))
        rivals = [i for i, length in enumerate(lengths) if length > lengths[longest] / 2.5]
        named = [i for i in rivals if key(self.columns[i]) in TEXT_NAMES]
        if len(named) == 1:
            return named[0]
        if len(rivals) != 1 or lengths[longest] < 2:
            raise InputError(f"Name the text column of {self.name}. {self._listing()}")
        if _words(self.columns[longest]) > 3:
            raise InputError(
                f"The first row of {self.name} reads like a document. Add a header row or, "
                f"if it is one, name the text column. {self._listing()}"
            )
        return longest

    def _listing(self) -> str:
        return f"Its columns are {', '.join(repr(name[:80]) for name in self.columns)}."


def from_grid(
    name: str, lines: Iterable[tuple[int, Row]], text_column: str | None, delimiter: str = ""
) -> Table:
    """From numbered rows of cells, which may have titles above the header and empty rows."""
    # A lone quoted empty cell is a row: it is how a one-column file holds an empty document.
    filled = ((line, row) for line, row in lines if width(row) or row == [""])
    head = list(islice(filled, HEAD))
    if not head:
        raise InputError(f"{name} is empty.")
    start = _header_position([row for _, row in head], text_column)
    header, body = head[start][1], chain(head[start + 1 :], filled)
    if len(header) == 1:  # With one column, a separator can only be part of the text.
        return Table(name, list(header), ([delimiter.join(row)] for _, row in body))
    return Table(name, list(header), _checked(name, header, body))


def width(row: Row) -> int:
    """How many cells a row has, up to its last filled one."""
    n = len(row)
    while n and not row[n - 1].strip():
        n -= 1
    return n


def _header_position(rows: list[Row], text_column: str | None) -> int:
    """Only rows that are narrower than the header are taken for titles."""
    wanted, widths = key(text_column or "text"), [width(row) for row in rows]
    names = {wanted} if text_column else TEXT_NAMES
    usual = max(multimode(widths))
    for position, row in enumerate(rows[:20]):
        cells = set(map(key, row))
        if widths[position] > 1 and (cells & names or widths[position] >= usual > 1):
            return position
        if cells & names and not _is_title(rows[position + 1 :], names, wanted in cells):
            return position
    return 0


def _is_title(below: list[Row], names: set[str], is_exact: bool) -> bool:
    """Whether a lone word such as "Feedback" is the title of a table, not the head of a column."""
    has_header = any(width(row) > 1 and names & set(map(key, row)) for row in below[:5])
    is_grid = len({len(row) for row in below}) == 1 and len(below[0]) > 1
    return has_header or (is_grid and not is_exact)


def _checked(name: str, header: Row, lines: Iterable[tuple[int, Row]]) -> Iterator[Row]:
    n_named, padding = width(header), [""] * len(header)
    for line, row in lines:
        if len(row) == len(header):
            yield row
        elif len(row) >= n_named and width(row) <= len(header):
            yield [*row, *padding][: len(header)]
        elif width(row):
            raise InputError(
                f"Line {line} of {name} has {len(row)} fields, but the header has {len(header)}. "
                "A text that holds the separator or a line break needs double quotes around it."
            )


def _words(cell: str) -> float:
    """A rough count, which also serves scripts without spaces."""
    return len(cell.split()) + sum(character > "\u0e00" for character in cell[:200]) / 2
