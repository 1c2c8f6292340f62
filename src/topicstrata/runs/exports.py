"""Files that leave a run: the workbook, and tables of documents."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from topicstrata.data.excerpts import excerpts, prose
from topicstrata.errors import InputError
from topicstrata.runs.folder import RESULTS, RunFolder
from topicstrata.runs.run import Run
from topicstrata.runs.sheets import TreeSheets
from topicstrata.support.progress import reported
from topicstrata.support.spool import Spool
from topicstrata.support.spreadsheet import MAX_DOCUMENTS, write_csv
from topicstrata.support.workbook import Column, is_ours, workbook
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.tables import names_of

OTHER_FORMATS = {".xls", ".xlsm", ".ods", ".tsv", ".json", ".jsonl", ".parquet", ".html", ".gz"}
LEGEND = (
    "Each document is counted under one theme at each level, so a theme has its subthemes' sum.",
    "fit says how well the model knows a document like this one, from 0 to 1.",
    "A document with the note 'fits no topic' is still counted under its nearest theme.",
)

Part = tuple[slice, pl.DataFrame]  # Some of the input, and which rows it is.


def check_target(out: Path, overwrite: bool, folder: RunFolder, inputs: Iterable[Path]) -> None:
    """Only an earlier table or workbook of ours may be replaced, and only when asked."""
    if out.suffix.lower() in OTHER_FORMATS or out.is_dir():
        raise InputError(f"--out {out} must name a .csv or an .xlsx file.")
    if out.resolve() in [(folder.path / name).resolve() for name in RESULTS]:
        raise InputError(f"{out} is one of the run's own files. Choose another name.")
    if not out.exists():
        return
    if any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is an input. Choose another name.")
    if not (is_ours(out) if is_workbook(out) else _is_our_table(out)):
        raise InputError(f"{out} is not as topicstrata wrote it. Move it, or choose another name.")
    if not overwrite:
        raise InputError(f"{out} exists. Choose another name, or add --overwrite.")


def write_tables(parts: Iterable[pl.DataFrame], out: Path) -> list[str]:
    """As one table. Returns what the user should know of it."""
    if not is_workbook(out):
        write_csv(parts, out)
        return []
    with workbook(out) as book:
        book.table("Documents", pl.concat(parts), texts=["id"])
        return book.caveats()


def check_room(out: Path, n_documents: int, remedy: str = "Write a .csv file") -> None:
    if is_workbook(out) and n_documents > MAX_DOCUMENTS:
        raise InputError(
            f"A workbook takes at most {MAX_DOCUMENTS:,} documents, and there are more. {remedy}."
        )


def export_run(
    run: Run, tables: Iterable[pl.DataFrame], out: Path, topic: str | None, period: str | None
) -> list[str]:
    """`tables` are the parts of the run's input. Returns what the user should know of the file."""
    taxonomy, results, placed = run.taxonomy, run.results, run.placed
    assert results is not None
    top = None if topic is None else taxonomy.numbers[taxonomy[topic].id]
    is_wanted = np.ones(len(results.ids), bool) if top is None else (placed.topics == top).any(1)
    check_room(out, is_wanted.sum(), "Write a .csv file, or choose a smaller --topic")
    parts = Spool(_numbered(reported(tables, "Reading", len(is_wanted))))
    run.check_rows(parts[len(parts) - 1][0].stop if len(parts) else 0)
    id_column = _column_of_ids(parts, results)
    documents = (
        _documents(run, rows, part, id_column).filter(is_wanted[rows])
        for rows, part in reported(parts, "Writing", len(is_wanted), lambda x: len(x[1]))
    )
    wrote = f"Wrote {is_wanted.sum():,} documents to {out}"
    if not is_workbook(out):
        write_csv(documents, out, for_excel=True)
        return [wrote]
    again = prose(excerpts(_texts(parts, [quote.row for quote in results.quotes])))
    texts = {x.row: x.text or text for x, text in zip(results.quotes, again, strict=True)}
    by_topic = results.quotes_by_topic(taxonomy, placed.counts(len(taxonomy.topics)))
    quotes = [[texts[quote.row] for quote in own] for own in by_topic]
    with workbook(out) as book:
        sheets = TreeSheets(book, taxonomy, placed, top)
        sheets.themes(quotes)
        book.table("Documents", pl.concat(documents), texts=["id", "text"])
        for column, labels in results.groups.items():
            sheets.by_label(column, labels)
        if found := replace(results, period=period or results.period).periods():
            sheets.by_group(f"By {found.unit}", found.names, found.codes)
        about = book.sheet("Notes", [Column("Notes", 110)])
        for sentence in (*LEGEND, *book.caveats()):
            about.add([sentence])
        return [*book.caveats(), wrote]


def _numbered(tables: Iterable[pl.DataFrame]) -> Iterator[Part]:
    start = 0
    for table in tables:
        yield slice(start, start := start + len(table)), table


def _column_of_ids(parts: Spool[Part], results: Results) -> str | None:
    """The first column of the input that only repeats the ids."""
    names = parts[0][1].columns[1:]
    for rows, part in parts:
        ids = pl.Series(results.ids[rows].tolist()).cast(pl.String)
        if not (names := [name for name in names if part[name].equals(ids)]):
            return None
    return names[0]


def _texts(parts: Spool[Part], wanted: list[int]) -> list[str]:
    texts = {
        row: part["text"][row - rows.start]
        for rows, part in parts
        for row in wanted
        if rows.start <= row < rows.stop
    }
    return [texts[row] for row in wanted]


def _documents(run: Run, rows: slice, given: pl.DataFrame, id_column: str | None) -> pl.DataFrame:
    """The input's columns keep their names. One of ours that would clash gets a prefix."""
    own = run.table(rows)
    themes = {
        _level_name(level): names_of(run.taxonomy, topics)
        for level, topics in enumerate(run.placed.topics[rows].T)
    }
    before = pl.from_pandas(pd.DataFrame(themes))
    after = own.select(r"^topic_\d+$", "fit", "note")
    ids = given.select(id_column) if id_column else own.select(pl.col("id").cast(pl.String))
    others = given.drop("text", *filter(None, [id_column]))

    def unique(table: pl.DataFrame) -> pl.DataFrame:
        return table.rename(lambda name: f"topicstrata {name}" if name in others.columns else name)

    parts = unique(ids), given.select("text"), unique(before), others, unique(after)
    return pl.DataFrame([column for part in parts for column in part])


def _level_name(level: int) -> str:
    """
    >>> [_level_name(level) for level in range(3)]
    ['theme', 'subtheme', 'sub-subtheme']
    """
    return "sub-" * (level - 1) + "subtheme" if level else "theme"


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _is_our_table(path: Path) -> bool:
    """By its last columns: those of `apply`, today or in format 1, or those of `export`."""
    with path.open("rb") as file:
        header = file.readline(1 << 20).rstrip(b"\n").replace(b"topicstrata ", b"")
    return b",topic_0," in header and header.endswith((b",note,name,fit", b",note"))
