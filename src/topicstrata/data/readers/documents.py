"""A source's documents as one stream of texts, with what is noted beside each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topicstrata.data.corpus import EXCERPT_LENGTH, Corpus, random_share
from topicstrata.data.readers.formats import READERS, read_hub, read_text_folder
from topicstrata.data.readers.source import HUB_PREFIX, Source
from topicstrata.data.readers.table import Table
from topicstrata.data.text.counting import VocabularyRule, count_words, well_formed
from topicstrata.data.text.preparation import Tally, choose_tokenizer
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError


class Documents:
    """Iterating yields the texts, and notes each one's id, label, date and first lines."""

    def __init__(self, source: Source) -> None:
        source.check()
        self.source = source
        self.tables = [_open(path, source) for path in source.paths]
        self.columns = [self._positions(table) for table in self.tables]
        self.notes: dict[str, list[str]] = {"ids": [], "labels": [], "dates": [], "excerpts": []}

    def __iter__(self) -> Iterator[str]:
        ids, labels, dates, excerpts = self.notes.values()
        for table, (text, own_id, label, date) in zip(self.tables, self.columns, strict=True):
            prefix = f"{table.name}:" if len(self.tables) > 1 else ""
            for number, row in enumerate(table.rows, 1):
                ids.append(f"{prefix}{number}" if own_id is None else row[own_id])
                labels.append("" if label is None else row[label].strip())
                dates.append("" if date is None else row[date].strip())
                excerpts.append(row[text][:EXCERPT_LENGTH])
                yield row[text]

    def corpus(self, language: str | None, rule: VocabularyRule, held_out: float = 0) -> Corpus:
        """To fit to. The vocabulary comes from the documents that are not held out."""
        tokenizer, texts = choose_tokenizer(self, language)
        tally = Tally(texts, rule, tokenizer)
        mask = random_share(tally.counts.shape[0], held_out)
        return tally.corpus(~mask, held_out=mask, **self.fields())

    def counted_with(self, tokenizer: Tokenizer, vocabulary: list[str]) -> Corpus:
        """To apply a model to."""
        counts, _ = count_words(self, tokenizer, vocabulary)
        return Corpus.of(counts, vocabulary, tokenizer=tokenizer, **self.fields())

    def _positions(self, table: Table) -> tuple[Any, ...]:
        source = self.source
        text = table.position(source.text_column) if source.text_column else table.text_position()
        names = (
            source.id_column or ("id" if table.has("id") else None),
            source.label_column or ("label" if table.has("label") else None),
            source.date_column,
        )
        return text, *(None if name is None else table.position(name) for name in names)

    def fields(self) -> dict[str, Any]:
        """What the last pass noted, as fields of a `Corpus`."""
        fields: dict[str, Any] = {"name": Path(self.tables[0].name).stem}
        for name, values in self.notes.items():
            if name == "ids" or any(values):
                cells = list(map(well_formed, values))
                fields[name] = _dates(cells) if name == "dates" else np.array(cells, dtype=object)
            values.clear()
        return fields


def file_corpus(
    path: str | list[str],
    language: str | None,
    test: float,
    min_documents: int | None,
    max_words: int | None,
    keep_repeated_lines: bool,
    prefix: str = "",
    **columns: Any,
) -> Corpus:
    """Hydra's `dataset=file` and `dataset=hub`."""
    paths = [f"{prefix}{x}" for x in (path if isinstance(path, list) else [path])]
    rule = VocabularyRule(
        min_documents,
        max_words=max_words or VocabularyRule.max_words,
        keep_repeated_lines=keep_repeated_lines,
    )
    names = {key: str(value) for key, value in columns.items() if value is not None}
    language = "no" if language is False else language  # YAML reads Norwegian's code as false.
    return Documents(Source(paths, **names)).corpus(language, rule, test)


def _open(name: str, source: Source) -> Table:
    if name.startswith(HUB_PREFIX):
        return read_hub(name.removeprefix(HUB_PREFIX), source)
    path = Path(name).expanduser()
    if path.is_dir():
        return read_text_folder(path, source)
    if path.suffix.lower() not in READERS:
        raise InputError(f"The name of {path} must end in one of {', '.join(READERS)}.")
    return READERS[path.suffix.lower()](path, source)


def _dates(values: list[str]) -> np.ndarray:
    dates = pd.to_datetime(pd.Series(values), errors="coerce", format="ISO8601", utc=True)
    for row in np.flatnonzero(dates.isna()):
        if values[row]:
            raise InputError(
                f"The date of document {row + 1} is {values[row]!r}. Write dates as 2024-01-31, "
                "2024-01 or 2024, as other forms can be read in more than one way."
            )
    return dates.dt.tz_localize(None).to_numpy()
