"""JSON in the shapes that APIs and pandas give it. A nested key is a column such as "a.b"."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from topicstrata.data.readers.columns import TEXT_NAMES
from topicstrata.data.readers.source import Source
from topicstrata.data.readers.streams import MAX_LINE, MAX_UNSTREAMED, TextFile, check_size
from topicstrata.data.readers.table import Chunk, Table, as_text, batches, counted, key, listed
from topicstrata.errors import InputError

MAX_DEPTH = 100
MAX_RARE_KEYS = 100  # Of those in under 1% of the records, or the table would be quadratic.
WRAPPERS = ("data", "results", "items", "records", "rows")
SPACE = re.compile(r"\s*")
# Numbers stay as they were typed, and a text may hold a raw tab or line break.
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: "", strict=False
)

Record = dict[str, Any]


def read_json(file: TextFile, source: Source, told: Source) -> Table:
    name = str(file.path)
    names = {"id", *TEXT_NAMES, *map(key, source.text_column + told.text_column)}
    if _is_one_value_a_line(file):
        return from_records(name, lambda: _lines(file), source)
    text = file.read(MAX_UNSTREAMED + 1)
    check_size(file.path, len(text))
    values, notes = _decode(text, name), {}
    whole = values[0] if len(values) == 1 else values
    if isinstance(whole, dict) and (rows := _as_rows(whole, names)) is not None:
        whole = rows
    elif isinstance(whole, dict):
        lists = {path: x for path, x in _flat(whole, name).items() if isinstance(x, list) and x}
        chosen = _choose(name, lists, source.sheet, told.sheet)
        whole = lists[chosen]
        others = listed((path for path in lists if path != chosen), 5)
        notes["key"] = f"The rows are under {chosen!r}." + (others and f" Skipped {others}.")
    records = _records(whole, name, names)
    table = from_records(name, lambda: records, source)
    table.notes |= notes
    return table


def from_records(name: str, records: Callable[[], Iterable[Record]], source: Source) -> Table:
    """Any record may bring a new column."""
    counts = Counter(chain.from_iterable(records()))
    if not counts:
        raise InputError(f"{name} is empty.")
    named = [*source.text_column, *source.label_column, source.id_column, source.date_column]
    kept = {"id", "label", *TEXT_NAMES, *map(key, filter(None, named))}
    least = max(counts.values()) / 100
    rare = [x for x, n in counts.most_common() if n < max(least, 2) and key(x) not in kept]
    dropped = set(rare[MAX_RARE_KEYS:])
    keys = [x for x in counts if x not in dropped]

    def read(positions: Sequence[int]) -> Iterator[Chunk]:
        for batch in batches(records()):
            yield [[as_text(x[keys[i]]) if keys[i] in x else "" for x in batch] for i in positions]

    notes = {"rare": f"Skipped {counted(len(dropped), 'rare key')}."} if dropped else {}
    return Table(name, list(map(as_text, keys)), read, notes)


def _is_one_value_a_line(file: TextFile) -> bool:
    lines = list(islice(filter(str.strip, file.lines()), 2))
    try:
        return len(lines) == 2 and len(_decode(lines[0], "")) == 1
    except InputError:
        return False


def _lines(file: TextFile) -> Iterator[Record]:
    name = str(file.path)
    for number, line in enumerate(file.lines(), 1):
        if len(line) == MAX_LINE:
            raise InputError(
                f"Line {number} of {name} is over the limit of {MAX_LINE:,} characters."
            )
        for value in _decode(line, name, number):
            is_page = isinstance(value, list) and all(isinstance(x, dict) for x in value)
            yield from _records(value if is_page else [value], name, set())


def _decode(text: str, name: str, line: int = 1) -> list[Any]:
    """The values that follow one another in `text`, which starts on `line`."""
    values, end = [], 0
    try:
        while (start := SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = DECODER.raw_decode(text, start)
            values.append(value)
    except json.JSONDecodeError as error:
        line += text.rstrip().count("\n", 0, error.pos)
        raise InputError(f"Line {line} of {name} is not JSON: {error.msg}.") from error
    except RecursionError:
        raise _too_deep(name) from None
    return values


def _as_rows(whole: Record, names: set[str]) -> list[Any] | None:
    """An object that is itself the table, or its one row. None if it only wraps the table."""
    values, is_named = list(whole.values()), bool(names & set(map(key, whole)))
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        header = list(map(as_text, whole["columns"]))
        if all(isinstance(row, list) and len(row) == len(header) for row in whole["data"]):
            return [dict(zip(header, row, strict=True)) for row in whole["data"]]
    flat = _flat(whole, "The file")
    if values and all(isinstance(x, dict) for x in values):
        inner = list(dict.fromkeys(chain.from_iterable(values)))
        is_by_column = len({frozenset(x) for x in values}) == 1 and (
            all(map(str.isdigit, inner))
            or (not names & set(map(key, inner)) and (is_named or len(inner) > len(whole) > 1))
        )
        if is_by_column:
            return _keyed({row: {name: x[row] for name, x in whole.items()} for row in inner})
        if len(whole) > 1 and set.intersection(*map(set, values)):
            return _keyed(whole)
    lists = [x for x in flat.values() if isinstance(x, list) and x]
    if any(isinstance(x[0], dict | list) for x in lists):
        is_row = any(key(x) == "text" and isinstance(whole[x], str) for x in whole)
        return [whole] if is_row else None
    if len(lists) == len(flat) and len(set(map(len, lists))) == 1 and (is_named or lists[1:]):
        return [dict(zip(flat, row, strict=True)) for row in zip(*lists, strict=True)]
    if not is_named and len(whole) > 10 and all(isinstance(x, str | None) for x in values):
        return _keyed({row: {"text": text} for row, text in whole.items()})
    has_text = any(key(x) in names - {"id"} and isinstance(flat[x], str) for x in flat)
    return [whole] if has_text or not lists else None


def _keyed(rows: dict[str, Record]) -> list[Record]:
    """The keys are ids, unless the rows have their own or the keys only count them."""
    counts = list(rows) == list(map(str, range(len(rows))))
    if counts or "id" in map(key, next(iter(rows.values()))):
        return list(rows.values())
    return [{"id": name} | row for name, row in rows.items()]


def _choose(name: str, lists: dict[str, list[Any]], given: str | None, earlier: str | None) -> str:
    tables = [path for path, rows in lists.items() if isinstance(rows[0], dict)]
    tables = tables or [path for path, rows in lists.items() if isinstance(rows[0], str)]
    usual = [path for path in tables if path in WRAPPERS] or tables
    chosen = given or (earlier if earlier in lists else usual[0] if len(usual) == 1 else None)
    if chosen is None or chosen not in lists:
        raise InputError(
            f"Choose the rows of {name} with --sheet KEY. The keys with lists are {listed(lists)}."
        )
    return chosen


def _records(rows: Any, name: str, names: set[str]) -> list[Record]:
    """An object gives its keys, a string the text, and a list cells that are numbered from 1."""
    rows = rows if isinstance(rows, list) else [rows]
    if rows and all(isinstance(row, list) for row in rows):
        top = [cell if isinstance(cell, str) else "" for cell in rows[0]]
        if {"id", "text"} & names & set(map(key, top)) and {*map(len, rows)} == {len(top)}:
            rows = [dict(zip(top, row, strict=True)) for row in rows[1:]]
    return [_flat(_record(row), name) for row in rows]


def _record(row: Any) -> Record:
    if isinstance(row, list):
        return {str(number): cell for number, cell in enumerate(row, 1)}
    return row if isinstance(row, dict) else {"text": row}


def _flat(record: Record, name: str, depth: int = 1) -> Record:
    if depth > MAX_DEPTH:
        raise _too_deep(name)
    flat: Record = {}
    for outer, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{outer}.{x}": cell for x, cell in _flat(value, name, depth + 1).items()}
            continue
        flat[outer] = value
        level = depth
        while isinstance(value, list) and value:  # Lists stay whole, but their depth counts too.
            if (level := level + 1) > MAX_DEPTH:
                raise _too_deep(name)
            inner = (
                x.values() if isinstance(x, dict) else x for x in value if type(x) in (dict, list)
            )
            value = list(chain.from_iterable(inner))
    return flat


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested more than {MAX_DEPTH} deep, which is the limit.")
