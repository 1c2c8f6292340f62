"""The form that every file is read into."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

from topicstrata.errors import InputError

ROWS_PER_CHUNK = 1024
MAX_LISTED = 40  # Names in one message.

Row = Sequence[str]
Chunk = list[Sequence[str]]  # Some rows, as one sequence of cells a column.
T = TypeVar("T")


@dataclass
class Table:
    """Columns of strings, which can be streamed any number of times.

    Attributes
    ----------
    read
        Streams the columns at the given positions.
    notes
        Sentences on what was skipped or assumed, by kind, so that each pass rewrites its own.
    is_plain
        The file has no columns of its own: they are the reader's.
    """

    name: str
    columns: list[str]
    read: Callable[[Sequence[int]], Iterator[Chunk]]
    notes: dict[str, str] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    is_plain: bool = False

    def position(self, column: str) -> int:
        """Case and spacing do not matter, unless they alone tell two columns apart."""
        for spelled in (str, key):
            found = [i for i, name in enumerate(self.columns) if spelled(name) == spelled(column)]
            if len(found) == 1:
                return found[0]
        problem = "more than one" if found else "no"
        raise InputError(f"{self.name} has {problem} column {column!r}. {self.listing()}")

    def has(self, column: str) -> bool:
        return key(column) in map(key, self.columns)

    def listing(self) -> str:
        return f"Its columns are {listed(self.columns)}."


def key(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().replace("_", " ").split())


def listed(names: Iterable[str], most: int = MAX_LISTED, total: int = 0) -> str:
    """`total` is for names that are only the first of so many.

    >>> listed("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    shown = [repr(name[:200]) for name in names]
    n_more = (total or len(shown)) - most
    return ", ".join(shown[:most]) + (f" and {n_more:,} more" if n_more > 0 else "")


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def batches(items: Iterable[T], size: int = ROWS_PER_CHUNK) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def as_text(cell: Any) -> str:
    r"""A cell as a person sees it. Half an emoji, which JSON can hold, is marked.

    >>> [as_text(cell) for cell in (7.0, 1.5, None, "007", ["a", {"b": 1}], "cut \ud83d")]
    ['7', '1.5', '', '007', 'a, 1', 'cut ?']
    """
    if isinstance(cell, str):
        return cell if cell.isascii() else cell.encode(errors="replace").decode()
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, list | tuple | dict):
        return ", ".join(map(as_text, cell.values() if isinstance(cell, dict) else cell))
    return "" if cell is None else cell.isoformat() if isinstance(cell, date) else str(cell)
