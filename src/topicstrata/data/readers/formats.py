"""The reader for each path, and those of workbooks, Parquet and the Hugging Face Hub."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from topicstrata.data.readers.delimited import read_delimited
from topicstrata.data.readers.extraction import EXTRACTORS
from topicstrata.data.readers.folders import read_document, read_folder
from topicstrata.data.readers.header import Header, head
from topicstrata.data.readers.plain import read_tagged, read_text
from topicstrata.data.readers.records import read_json
from topicstrata.data.readers.source import HUB_PREFIX, Source
from topicstrata.data.readers.streams import (
    COMPRESSIONS,
    TextFile,
    check_office_size,
    format_of,
    seekable,
)
from topicstrata.data.readers.table import (
    ROWS_PER_CHUNK,
    Chunk,
    Row,
    Table,
    as_text,
    batches,
    key,
    listed,
)
from topicstrata.errors import InputError

NOTES_HEIGHT = 12  # A sheet with fewer rows, beside a larger one, holds notes.


def open_table(name: str, source: Source, told: Source) -> Table:
    if name.startswith(HUB_PREFIX):
        config = source.config or (told.config if name in told.paths else None)
        return read_hub(name.removeprefix(HUB_PREFIX), config, source)
    path = Path(name).expanduser()
    if path.is_dir():
        return read_folder(path, source, told)
    if path.suffix.lower() in (*EXTRACTORS, ".md"):
        return read_document(path, source, told)
    suffix = format_of(path)
    if suffix in BINARY_READERS:
        table = BINARY_READERS[suffix](path, source, told)
    elif suffix in TEXT_READERS:
        file = TextFile.of(path, source.encoding, told.encoding)
        table = TEXT_READERS[suffix](file, source, told)
        if file.is_legacy and not source.encoding:
            table.notes["encoding"] = f"Decoded as {file.encoding}. If it is not, give --encoding."
    else:
        raise InputError(
            f"The name of {path} must end in one of "
            f"{', '.join([*TEXT_READERS, *BINARY_READERS, *EXTRACTORS])}. "
            f"A table or a .txt file may also be compressed as {', '.join(COMPRESSIONS)}."
        )
    table.files = [path]
    return table


def read_workbook(path: Path, source: Source, told: Source) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    content = seekable(path)
    check_office_size(path, content)
    try:
        book = CalamineWorkbook.from_object(content)
        sheets = {x: book.get_sheet_by_name(x, load_merged_cells=False) for x in book.sheet_names}
    except (CalamineError, OSError) as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}") from error
    filled = {name: sheet for name, sheet in sheets.items() if sheet.height}
    if not filled:
        raise InputError(f"{path} is empty.")
    chosen = _choose_sheet(path, filled, source.sheet or told.sheet, source.sheet is not None)

    def rows() -> Iterator[Row]:
        return (list(map(as_text, row)) for row in filled[chosen].iter_rows())

    header = Header.find(head(rows()), source.text_column or told.text_column)
    table = header.table(str(path), lambda n: ((0, x) for x in batches(islice(rows(), n, None))))
    if others := listed((name for name in filled if name != chosen), 5):
        table.notes["sheet"] = f"The rows are on the sheet {chosen!r}. Skipped {others}."
    return table


def _choose_sheet(path: Path, sheets: dict[str, Any], asked: str | None, is_needed: bool) -> str:
    names = [name for name in sheets if asked and key(name) == key(asked)]
    if not names and not is_needed:
        largest = max(sheets.values(), key=lambda sheet: sheet.height * sheet.width)
        names = [
            name
            for name, sheet in sheets.items()
            if sheet.height >= min(NOTES_HEIGHT, largest.height) or sheet.width >= largest.width
        ]
    if len(names) != 1:
        raise InputError(
            f"Choose a sheet of {path} with --sheet. Those that hold data are {listed(sheets)}."
        )
    return names[0]


def read_parquet(path: Path, source: Source, told: Source) -> Table:
    from pyarrow import ArrowException, parquet

    @contextmanager
    def opened() -> Iterator[Any]:
        try:
            yield parquet.ParquetFile(content, pre_buffer=False, buffer_size=2**20)
        except (ArrowException, OSError) as error:
            raise InputError(f"{path} is not a whole Parquet file: {error}") from error

    def stream(fields: list[str]) -> Iterator[Any]:
        with opened() as file:
            yield from file.iter_batches(4 * ROWS_PER_CHUNK, columns=fields)

    content = seekable(path)
    with opened() as file:
        return _from_arrow(str(path), file.schema_arrow, stream)


def read_hub(name: str, config: str | None, source: Source) -> Table:
    from datasets import load_dataset

    try:
        data = load_dataset(name, config, split=source.split, revision=source.revision)
    except Exception as error:  # The Hub client, Arrow and `datasets` share no error type.
        raise InputError(f"Could not load the data set {name}: {error}") from error
    arrow = data.with_format("arrow")
    table = _from_arrow(name, data.data.schema, lambda _: arrow.iter(4 * ROWS_PER_CHUNK))
    table.files = sorted(x for x in Path(name).rglob("*") if x.is_file())  # If it is a local one.
    return table


def _from_arrow(name: str, schema: Any, stream: Callable[[list[str]], Iterable[Any]]) -> Table:
    """The fields of a struct are columns such as "a.b"."""
    import pyarrow as pa
    import pyarrow.compute as pc

    def leaves(fields: Any) -> Iterator[list[str]]:
        for field in fields:
            below = leaves(field.type) if pa.types.is_struct(field.type) else [[]]
            yield from ([field.name, *path] for path in below)

    def cells(batch: Any, path: list[str]) -> list[str]:
        column = pc.struct_field(batch[path[0]], path[1:]) if path[1:] else batch[path[0]]
        if column.type in (pa.string(), pa.large_string()) or pa.types.is_integer(column.type):
            return (
                column.cast(pa.large_string()).fill_null("").to_numpy(zero_copy_only=False).tolist()
            )
        if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            return column.cast(pa.string()).fill_null("").to_pylist()
        return list(map(as_text, column.to_pylist()))

    paths = list(leaves(schema))

    def read(positions: Sequence[int]) -> Iterator[Chunk]:
        for batch in stream(list(dict.fromkeys(paths[i][0] for i in positions))):
            yield [cells(batch, paths[i]) for i in positions]

    return Table(name, [".".join(path) for path in paths], read)


TEXT_READERS: dict[str, Callable[[TextFile, Source, Source], Table]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json),
    **dict.fromkeys([".txt", ".text"], read_text),
    **dict.fromkeys([".ris", ".nbib", ".ciw"], read_tagged),
}
BINARY_READERS: dict[str, Callable[[Path, Source, Source], Table]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
}
