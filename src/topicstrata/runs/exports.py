"""Files that leave a run: the workbook, and tables of documents."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd
import polars as pl

from topicstrata.data.excerpts import excerpts, prose
from topicstrata.errors import InputError
from topicstrata.runs.folder import RESULTS, RunFolder
from topicstrata.runs.run import Run
from topicstrata.runs.sheets import TreeSheets
from topicstrata.support.spreadsheet import write_csv
from topicstrata.support.workbook import Column, is_ours, workbook
from topicstrata.taxonomy.placement import Placement
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.tables import document_table, names_of
from topicstrata.taxonomy.tree import Taxonomy

OTHER_FORMATS = {".xls", ".xlsm", ".ods", ".tsv", ".json", ".jsonl", ".parquet", ".html", ".gz"}
LEGEND = (
    "Each document is counted under one theme at each level, so a theme has its subthemes' sum.",
    "fit says how well the model knows a document like this one, from 0 to 1.",
    "A document with the note 'fits no topic' is still counted under its nearest theme.",
)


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
    if not (is_ours(out) if _is_workbook(out) else _is_our_table(out)):
        raise InputError(f"{out} is not as topicstrata wrote it. Move it, or choose another name.")
    if not overwrite:
        raise InputError(f"{out} exists. Choose another name, or add --overwrite.")


def write_tables(parts: Iterable[pl.DataFrame], out: Path) -> list[str]:
    """As one table. Returns what the user should know of it."""
    if not _is_workbook(out):
        write_csv(parts, out)
        return []
    with workbook(out) as book:
        book.table("Documents", pl.concat(parts), texts=["id"])
        return book.caveats()


def export_run(
    run: Run, rows: pl.DataFrame, out: Path, topic: str | None, period: str | None
) -> list[str]:
    """`rows` is the run's input. Returns what the user should know of the file."""
    taxonomy, results = run.taxonomy, run.results
    assert results is not None
    run.check_rows(len(rows))
    placed, top = results.placement(taxonomy), None
    documents = _documents(taxonomy, results, placed, rows)
    if topic is not None:
        top = taxonomy.numbers[taxonomy[topic].id]
        documents = documents.filter((placed.topics == top).any(1))
    wrote = f"Wrote {len(documents):,} documents to {out}"
    if not _is_workbook(out):
        write_csv([documents], out, for_excel=True)
        return [wrote]
    again = prose(excerpts(rows["text"][[quote.row for quote in results.quotes]].to_list()))
    texts = {x.row: x.text or text for x, text in zip(results.quotes, again, strict=True)}
    by_topic = results.quotes_by_topic(taxonomy, placed.counts(len(taxonomy.topics)))
    quotes = [[texts[quote.row] for quote in own] for own in by_topic]
    with workbook(out) as book:
        sheets = TreeSheets(book, taxonomy, placed, top)
        sheets.themes(quotes)
        book.table("Documents", documents, texts=["id", "text"])
        for column, labels in results.groups.items():
            sheets.by_label(column, labels)
        if found := replace(results, period=period or results.period).periods():
            sheets.by_group(f"By {found.unit}", found.names, found.codes)
        about = book.sheet("Notes", [Column("Notes", 110)])
        for sentence in (*LEGEND, *book.caveats()):
            about.add([sentence])
        return [*book.caveats(), wrote]


def _documents(
    taxonomy: Taxonomy, results: Results, placed: Placement, rows: pl.DataFrame
) -> pl.DataFrame:
    """The input's columns keep their names. One of ours that would clash gets a prefix."""
    own = pl.from_pandas(document_table(taxonomy, results.ids, results.places, placed))
    themes = {
        _level_name(level): names_of(taxonomy, topics)
        for level, topics in enumerate(placed.topics.T)
    }
    before = pl.from_pandas(pd.DataFrame(themes))
    after = own.select(r"^topic_\d+$", "fit", "note")
    ids = own.select(pl.col("id").cast(pl.String))
    repeats = [x.name for x in rows.drop("text") if x.equals(ids["id"])]
    ids = rows.select(repeats[0]) if repeats else ids
    others = rows.drop("text", *repeats[:1])

    def unique(table: pl.DataFrame) -> pl.DataFrame:
        return table.rename(lambda name: f"topicstrata {name}" if name in others.columns else name)

    parts = unique(ids), rows.select("text"), unique(before), others, unique(after)
    return pl.DataFrame([column for part in parts for column in part])


def _level_name(level: int) -> str:
    """
    >>> [_level_name(level) for level in range(3)]
    ['theme', 'subtheme', 'sub-subtheme']
    """
    return "sub-" * (level - 1) + "subtheme" if level else "theme"


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _is_our_table(path: Path) -> bool:
    """By its last columns: those of `apply`, today or in format 1, or those of `export`."""
    with path.open("rb") as file:
        header = file.readline(1 << 20).rstrip(b"\n").replace(b"topicstrata ", b"")
    return b",topic_0," in header and header.endswith((b",note,name,fit", b",note"))
