"""One reader a file format."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from topicstrata.data.readers.source import Source
from topicstrata.data.readers.table import Row, Table, from_grid
from topicstrata.data.text.counting import MAX_CHARACTERS
from topicstrata.errors import InputError

SAMPLE_CHARACTERS = 30_000  # From which the dialect is told.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: "")  # As typed.


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, newline: str | None = None
) -> Iterator[TextIO]:
    encoding = encoding or _encoding(path)
    try:
        with path.open(encoding=encoding, newline=newline) as file:
            yield file
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path} cannot be read as {encoding}: {error}") from error


def read_lines(path: Path, source: Source) -> Table:
    def rows() -> Iterator[Row]:
        with open_text(path, source.encoding) as lines:
            yield from ([line.rstrip("\n")] for line in lines if line.strip())

    return Table(str(path), ["text"], rows())


def read_delimited(path: Path, source: Source) -> Table:
    from clevercsv import Detector

    encoding = source.encoding or _encoding(path)
    with open_text(path, encoding, newline="") as file:
        sample = file.read(SAMPLE_CHARACTERS).replace("\0", " ")
    found = Detector().detect(sample, delimiters=[",", ";", "\t", "|"], method="consistency")
    delimiter = (found and found.delimiter) or ("," if path.suffix.lower() == ".csv" else "\t")
    # Many programs write tab-separated text with its quotes left as they are.
    is_raw = delimiter == "\t" and found and not found.quotechar and '"' in sample
    quoting: Any = csv.QUOTE_NONE if is_raw else csv.QUOTE_MINIMAL
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))

    def lines() -> Iterator[tuple[int, Row]]:
        with open_text(path, encoding, newline="") as file:
            reader, line = csv.reader(file, delimiter=delimiter, quoting=quoting, strict=True), 1
            try:
                for row in reader:
                    yield line, row
                    line = reader.line_num + 1
            except csv.Error as error:
                raise InputError(
                    f"The row that starts on line {line} of {path} has a quote that is not closed "
                    f'properly ({error}). Inside a quoted text, write a quote as "".'
                ) from error

    return from_grid(str(path), lines(), next(iter(source.text_column), None), delimiter)


def read_excel(path: Path, source: Source) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        names = book.sheet_names
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except CalamineError as error:
        raise InputError(f"{path} is not a whole workbook: {error}") from error
    filled = [name for name, sheet in sheets.items() if sheet.height]
    chosen = source.sheet or (filled[0] if len(filled) == 1 else None)
    if chosen not in filled:
        raise InputError(f"Choose a sheet of {path}. Those that hold data are {filled}.")
    rows = (tuple(map(as_text, row)) for row in sheets[chosen].to_python())
    return from_grid(str(path), enumerate(rows, 1), next(iter(source.text_column), None))


def read_records(path: Path, source: Source) -> Table:
    """JSON objects, one a line or all in one array. Any of them may bring a new column."""
    encoding = source.encoding or _encoding(path)

    def records() -> Iterator[dict[str, Any]]:
        with open_text(path, encoding) as file:
            for number, line in enumerate(file, 1):
                if line.lstrip().startswith("["):
                    yield from _objects(line + file.read(), f"The array in {path}")
                elif line.strip():
                    yield from _objects(line, f"Line {number} of {path}")

    columns = list(dict.fromkeys(chain.from_iterable(records())))
    if not columns:
        raise InputError(f"{path} is empty.")
    rows = ([as_text(record.get(name)) for name in columns] for record in records())
    return Table(str(path), columns, rows)


def read_parquet(path: Path, source: Source) -> Table:
    from pyarrow import ArrowException, parquet

    def rows() -> Iterator[Row]:
        try:
            file = parquet.ParquetFile(path)
            yield file.schema_arrow.names
            yield from arrow_rows(file.iter_batches(2048))
        except (ArrowException, OSError) as error:
            raise InputError(f"{path} is not a whole Parquet file: {error}") from error

    stream = rows()
    return Table(str(path), list(next(stream)), stream)


def read_text_folder(folder: Path, source: Source) -> Table:
    """Each text file is a document. Its path is its id, and its subfolder its label."""
    names = sorted(
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.suffix.lower() in (".txt", ".md", ".text") or path.name.isdigit()
        if path.is_file() and not any(x.startswith(".") for x in path.relative_to(folder).parts)
    )
    if not names:
        raise InputError(f"{folder} holds no .txt or .md file.")

    def rows() -> Iterator[Row]:
        for name in names:
            with open_text(folder / name, source.encoding) as file:
                label = name.parts[0] if len(name.parts) > 1 else ""
                yield file.read(MAX_CHARACTERS + 1), name.as_posix(), label

    return Table(str(folder), ["text", "id", "label"], rows())


def read_hub(name: str, source: Source) -> Table:
    from datasets import load_dataset

    try:
        data = load_dataset(name, source.config, split=source.split, revision=source.revision)
    except Exception as error:  # The Hub client, Arrow and `datasets` share no error type.
        raise InputError(f"Could not load the data set {name}: {error}") from error
    return Table(name, data.column_names, arrow_rows(data.with_format("arrow").iter(2048)))


def arrow_rows(batches: Iterable[Any]) -> Iterator[Row]:
    for batch in batches:
        yield from zip(*(map(as_text, column.to_pylist()) for column in batch.columns), strict=True)


def as_text(cell: Any) -> str:
    """A cell as a person sees it.

    >>> [as_text(cell) for cell in (7.0, 1.5, None, "007")]
    ['7', '1.5', '', '007']
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else cell.isoformat() if isinstance(cell, date) else str(cell)


def _encoding(path: Path) -> str:
    from chardet import detect

    encoding = detect(path.read_bytes(), max_bytes=2**40, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError(f"{path} does not hold text in any known encoding.")
    return encoding


def _objects(text: str, place: str) -> list[dict[str, Any]]:
    advice = "Give one object a line, or one array of objects."
    try:
        value = _JSON.decode(text)
    except ValueError as error:
        raise InputError(f"{place} is not JSON ({error}). {advice}") from error
    objects = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, dict) for entry in objects):
        raise InputError(f"{place} holds something other than an object. {advice}")
    return objects


READERS: dict[str, Callable[[Path, Source], Table]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_records),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_excel),
    **dict.fromkeys([".txt", ".text"], read_lines),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
}
