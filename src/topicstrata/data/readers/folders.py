"""Folders, and other files that are one document each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from topicstrata.data.readers.extraction import EXTRACTORS
from topicstrata.data.readers.source import Source
from topicstrata.data.readers.streams import MAX_CHARACTERS, TextFile, check_size
from topicstrata.data.readers.table import Chunk, Table, as_text, batches, counted, listed
from topicstrata.errors import InputError, optional_import

PLAIN = (".txt", ".text", ".md", ".markdown", ".rst")


def read_folder(folder: Path, source: Source, told: Source) -> Table:
    """A file's path is its id, and its subfolder its label."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [x for x in names if not any(part.startswith((".", "~$")) for part in x.parts)]
    kept = [name for name in names if _is_document(folder / name)]
    others = Counter(name.suffix.lower() or "no suffix" for name in set(names) - set(kept))
    kinds = ", ".join(f"{kind} ({n:,})" for kind, n in sorted(others.items())[:10])
    if not kept:
        raise InputError(
            f"{folder} holds no {', '.join([*PLAIN, *EXTRACTORS])} file."
            + (kinds and f" It holds {kinds}. To read tables, give their own paths.")
        )
    rows = [(folder / x, x.as_posix(), x.parts[0] if x.parts[1:] else "") for x in kept]
    table = _table(str(folder), rows, source, told)
    if others:
        table.notes["kinds"] = f"Skipped {counted(others.total(), 'other file')}: {kinds}."
    return table


def read_document(path: Path, source: Source, told: Source) -> Table:
    return _table(str(path), [(path, str(path), "")], source, told)


def _is_document(path: Path) -> bool:
    is_our_page = path.name == "report.html" and path.with_name("topics.csv").exists()
    return (path.suffix.lower() in (*PLAIN, *EXTRACTORS) or path.name.isdigit()) and not is_our_page


def _table(name: str, rows: list[tuple[Path, str, str]], source: Source, told: Source) -> Table:
    files = [path for path, _, _ in rows]
    for suffix in {path.suffix.lower() for path in files} & EXTRACTORS.keys():
        optional_import(EXTRACTORS[suffix][0], "documents")
    notes: dict[str, str] = {}
    extracted: dict[Path, str] = {}  # Extraction is too slow to repeat in each pass.
    failures: dict[str, str] = {}

    def text(path: Path, own_id: str) -> str:
        if path.suffix.lower() not in EXTRACTORS:
            return TextFile.of(path, source.encoding, told.encoding).read(MAX_CHARACTERS + 1)
        if path not in extracted:
            try:
                check_size(path, path.stat().st_size)
                extracted[path] = as_text(EXTRACTORS[path.suffix.lower()][1](path, source.encoding))
            except Exception as error:  # The libraries share no error type.
                if len(rows) == 1:
                    raise InputError(f"{path} cannot be read: {error}") from error
                extracted[path], failures[own_id] = "", str(error)
        return extracted[path]

    def read(positions: Sequence[int]) -> Iterator[Chunk]:
        for batch in batches(rows, 64):
            cells = [(text(path, own_id), as_text(own_id), as_text(x)) for path, own_id, x in batch]
            yield [[row[i] for row in cells] for i in positions]
        if failures:
            notes["failures"] = (
                f"Could not read {counted(len(failures), 'file')}, left empty: "
                f"{listed(failures, 5)}. The first gave: {next(iter(failures.values()))[:200]}"
            )

    return Table(name, ["text", "id", "label"], read, notes, files, is_plain=True)
