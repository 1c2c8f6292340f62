"""A source's documents as one stream of texts, with what is noted beside each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np
import polars as pl

from topicstrata.data.readers.columns import Columns
from topicstrata.data.readers.dates import check_date_format, parse_dates
from topicstrata.data.readers.formats import open_table
from topicstrata.data.readers.source import HUB_PREFIX, Source
from topicstrata.data.readers.streams import MAX_CHARACTERS
from topicstrata.data.readers.table import Chunk, batches, counted, key, listed
from topicstrata.errors import InputError
from topicstrata.support.progress import reported

if TYPE_CHECKING:
    from topicstrata.support.spool import Strings

ROWS_PER_BATCH = 131_072
MAX_NOTES = 12  # Sentences on single files, however many files there are.
N_NAMED = 3  # Of the damaged texts.
CHUNKS_PER_TABLE = 32


@dataclass
class Noted:
    """What a whole pass saw."""

    columns: dict[str, "Strings"] = field(default_factory=dict)  # Ids, excerpts and dates.
    groups: dict[str, np.ndarray] = field(default_factory=dict)
    n_rows: int = 0
    n_empty: int = 0
    n_damaged: int = 0  # Texts with undecodable bytes.
    damaged: list[str] = field(default_factory=list)  # The first ids of those.

    def count(self, ids: Sequence[str], texts: Sequence[str]) -> None:
        self.n_rows += len(texts)
        self.n_empty += texts.count("") + sum(map(str.isspace, texts))
        if not all(map(str.isascii, texts)):
            damaged = [x for x, text in zip(ids, texts, strict=True) if "\ufffd" in text]
            self.n_damaged += len(damaged)
            self.damaged += damaged[: N_NAMED - len(self.damaged)]


class Documents:
    """Iterating yields the texts, from the start each time.

    What `source` leaves unset is taken from `told`, the source of an earlier fit, where it suits.
    """

    def __init__(self, source: Source, told: Source | None = None) -> None:
        source.check()
        check_date_format(source.date_format)
        self.source, self.told = source, told or Source()
        tables = [open_table(path, source, self.told) for path in source.paths]
        self.parts = [(table, Columns.choose(table, source, self.told)) for table in tables]
        self._noted: Noted | None = None
        self._date_problem = ""

    def __iter__(self) -> Iterator[str]:
        if self._noted is None:
            for _, texts in self._first_pass(keeps_rows=True):
                yield from texts
            return
        for table, columns in self.parts:
            for chunk in table.read(columns.text):
                yield from _joined(chunk)

    def batches(self) -> Iterator[tuple[list[str], list[str]]]:
        """Ids and texts, in flat memory. Afterwards there is an `account`, but no `fields`."""
        return self._first_pass(keeps_rows=False)

    def fields(self) -> dict[str, Any]:
        """What is known beside the texts, as fields of a `Corpus`."""
        columns, groups = self.noted.columns, self.noted.groups
        fields: dict[str, Any] = {name: columns[name] for name in ("ids", "excerpts")}
        fields["name"] = Path(self.parts[0][0].name).stem
        if groups:
            fields |= {"groups": groups, "labels": next(iter(groups.values()))}
        return fields if self._dates is None else fields | {"dates": self._dates}

    def account(self) -> list[str]:
        """Short sentences on what was read, assumed and skipped."""
        noted, dates, tables = self.noted, self._dates, [table for table, _ in self.parts]
        noun = "document" if all(table.is_plain for table in tables) else "row"
        origin = counted(len(tables), "file") if tables[1:] else tables[0].name
        sentences = [f"Read {counted(noted.n_rows, noun)} from {origin}."]
        if noun == "row":
            roles = {role: listed(names, 6) for role, names in self._roles().items() if names}
            others = "".join(f"; the {role}s in {roles[role]}" for role in list(roles)[1:])
            sentences.append(f"The text is in {roles['text']}{others}.")
        if dates is not None:
            days = dates[~np.isnat(dates)].astype("datetime64[D]")
            missing = f", with {len(dates) - len(days):,} missing" * (len(days) < len(dates))
            sentences.append(f"Dates run from {days.min()} to {days.max()}{missing}.")
        if noted.n_empty:
            sentences.append(f"There is no text in {counted(noted.n_empty, noun)}.")
        if noted.damaged:
            sentences.append(
                f"Damaged characters stand as \ufffd in {counted(noted.n_damaged, noun)}: "
                f"id {listed(noted.damaged, N_NAMED, noted.n_damaged)}."
            )
        notes = [f"{x.name}: {y}" if tables[1:] else y for x in tables for y in x.notes.values()]
        if notes[MAX_NOTES:]:
            notes[MAX_NOTES:] = [f"There are {len(notes) - MAX_NOTES:,} more such notes."]
        return [*sentences, *notes, *filter(None, [self._date_problem])]

    def settled(self) -> Source:
        """The source with absolute paths, and with the columns that all its files were read by."""
        source, roles = self.source, self._roles()
        paths = [
            path if path.startswith(HUB_PREFIX) else str(Path(path).expanduser().absolute())
            for path in source.paths
        ]
        shared = {
            role: names
            for role, names in roles.items()
            if all(
                [*map(key, table.columns)].count(key(x)) == 1
                for x in names
                for table, _ in self.parts
            )
        }
        return replace(
            source,
            paths=paths,
            text_column=source.text_column or shared.get("text", []),
            id_column=source.id_column or next(iter(shared.get("id", [])), None),
            label_column=source.label_column or shared.get("label", []),
            date_column=source.date_column or next(iter(shared.get("date", [])), None),
        )

    def files(self) -> list[Path]:
        """Every local file that is read."""
        return [path for table, _ in self.parts for path in table.files]

    def tables(self) -> Iterator[pl.DataFrame]:
        """Every row as strings, in parts: "text", then the columns that are not part of it."""
        layouts = []
        for table, columns in self.parts:
            others = [i for i in range(len(table.columns)) if i not in columns.text]
            names = _unique(["text", *(table.columns[i] or f"column {i + 1}" for i in others)])
            layouts.append((table, columns.text, others, dict.fromkeys(names, pl.String)))
        empty = pl.DataFrame(schema={x: pl.String for *_, schema in layouts for x in schema})
        for table, text, others, schema in layouts:
            n, chunks = len(text), table.read([*text, *others])
            rows = (pl.DataFrame([_joined(x[:n]), *x[n:]], schema, orient="col") for x in chunks)
            for frames in batches(rows, CHUNKS_PER_TABLE):
                yield pl.concat([empty, *frames], how="diagonal").fill_null("")

    @property
    def noted(self) -> Noted:
        if self._noted is None:
            for _ in self:
                pass
        assert self._noted is not None
        return self._noted

    def _first_pass(self, keeps_rows: bool) -> Iterator[tuple[list[str], list[str]]]:
        from topicstrata.data.excerpts import excerpts
        from topicstrata.support.spool import StringsBuilder

        labels: dict[str, str] = {}  # From the name that was asked for to the first file's.
        for table, columns in self.parts:
            for name, i in columns.labels.items():
                labels.setdefault(name, table.columns[i])
        has_dates = any(columns.date is not None for _, columns in self.parts)
        noted, groups = Noted(), defaultdict[str, list[str]](list)
        kept = {name: StringsBuilder() for name in ("ids", "excerpts", "dates")}
        tidy = cache(lambda cell: normalize("NFC", cell.strip()))  # Equal cells share one string.

        def chunks() -> Iterator[tuple[Sequence[str], Sequence[str]]]:
            for ids, texts, columns, cells in self._chunks():
                if keeps_rows:
                    blank = [""] * len(texts)
                    kept["dates"].extend(cells.get(columns.date, blank) if has_dates else [])
                    for asked, name in labels.items():
                        groups[name] += map(tidy, cells.get(columns.labels.get(asked), blank))
                noted.count(ids, texts)
                yield ids, texts

        for ids, texts in reported(_gathered(chunks()), "Reading", size=lambda x: len(x[0])):
            if keeps_rows:
                kept["ids"].extend(ids)
                kept["excerpts"].extend(excerpts(texts))
            yield ids, texts
        noted.columns = {name: column.finish() for name, column in kept.items()}
        noted.groups = {
            name: np.fromiter(x, object, len(x)) for name, x in groups.items() if any(x)
        }
        self._noted = noted

    def _chunks(self) -> Iterator[tuple[Sequence[str], Sequence[str], Columns, dict[Any, Any]]]:
        """Ids and texts, with their file's columns and the cells of those by position."""
        for table, columns in self.parts:
            beside = {columns.id, columns.date, *columns.labels.values()}
            positions = [*columns.text, *(i for i in beside if i is not None)]
            prefix, numbers = f"{table.name}:" * (len(self.parts) > 1), count(1)
            for chunk in table.read(positions):
                texts = _joined(chunk[: len(columns.text)])
                cells: dict[Any, Sequence[str]] = dict(zip(positions, chunk, strict=True))
                ids = cells.get(columns.id) or [f"{prefix}{next(numbers)}" for _ in texts]
                yield ids, texts, columns, cells

    @cached_property
    def _dates(self) -> np.ndarray | None:
        """A column or a format that only the fit was told never stops the run."""
        source, cells = self.source, self.noted.columns["dates"]
        if not any(cells):
            return None
        forms = [source.date_format] if source.date_format else [self.told.date_format, None]
        for form in dict.fromkeys(forms):
            try:
                dates = parse_dates(cells, form)
                return None if np.isnat(dates).all() else dates
            except InputError as error:
                problem = error
        if source.date_column:
            raise problem
        self._date_problem = f"The dates are left out. {problem}"
        return None

    def _roles(self) -> dict[str, list[str]]:
        """The names of the columns in use, in the files that have columns."""
        roles: dict[str, dict[str, str]] = {x: {} for x in ("text", "id", "label", "date")}
        for table, columns in self.parts:
            used: list[Any] = [columns.text, [columns.id], columns.labels.values(), [columns.date]]
            for names, positions in zip(roles.values(), used, strict=True):
                for i in () if table.is_plain else positions:
                    if i is not None:
                        names.setdefault(key(table.columns[i]), table.columns[i])
        return {role: list(names.values()) for role, names in roles.items()}


def _gathered(
    chunks: Iterable[tuple[Sequence[str], Sequence[str]]],
) -> Iterator[tuple[list[str], list[str]]]:
    """Ids and texts, in batches that are worth a call to Polars. Always at least one."""
    ids: list[str] = []
    texts: list[str] = []
    size = 0
    for more_ids, more in chunks:
        if len(texts) >= ROWS_PER_BATCH or size > MAX_CHARACTERS:
            yield ids, texts
            ids, texts, size = [], [], 0
        ids += more_ids
        texts += more
        size += sum(map(len, more))
    yield ids, texts


def _joined(chunk: Chunk) -> Sequence[str]:
    if len(chunk) == 1:
        return chunk[0]
    return ["\n".join(filter(None, cells)) for cells in zip(*chunk, strict=True)]


def _unique(names: list[str]) -> list[str]:
    """Whatever their case, as a workbook's table needs them.

    >>> _unique(["text", "a", "Text", "a"])
    ['text', 'a', 'Text (2)', 'a (2)']
    """
    unique: dict[str, str] = {}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for name in names:
        new = name
        while new.casefold() in unique:
            new = f"{name} ({next(numbers[name.casefold()])})"
        unique[new.casefold()] = new
    return list(unique.values())
