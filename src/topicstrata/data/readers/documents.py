"""A source's documents as one stream of texts, with what is noted beside each."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topicstrata.data.corpus import EXCERPT_LENGTH, Corpus, random_share
from topicstrata.data.readers.dates import parse_dates
from topicstrata.data.readers.formats import READERS, read_hub, read_text_folder
from topicstrata.data.readers.source import HUB_PREFIX, Source
from topicstrata.data.readers.table import Table
from topicstrata.data.text.counting import VocabularyRule, count_words
from topicstrata.data.text.preparation import Tally, choose_tokenizer
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError


class Documents:
    """Iterating yields the texts, and notes each one's id, labels, date and first lines."""

    def __init__(self, source: Source, told: Source | None = None) -> None:
        source.check()
        self.source = source

    def __iter__(self) -> Iterator[str]:
        self.rows: list[dict[str, str]] = []
        source = self.source
        for path in source.paths:
            table = _open(path, source)
            text = [*map(table.position, source.text_column)] or [table.text_position()]
            own_id = source.id_column or ("id" if table.has("id") else None)
            labels = source.label_column or (["label"] if table.has("label") else [])
            names = [table.columns[i] for i in text]
            self.chosen = replace(source, text_column=names, id_column=own_id, label_column=labels)
            named = {x: table.position(x) for x in (own_id, *labels, source.date_column) if x}
            named |= {x: i for i, x in enumerate(table.columns) if i not in text}
            prefix = f"{table.name}:" if len(source.paths) > 1 else ""
            for number, row in enumerate(table.rows, 1):
                cells = {"text": "\n".join(row[i] for i in text), "": f"{prefix}{number}"}
                self.rows.append({x: row[i] for x, i in named.items()} | cells)
                yield cells["text"]

    def account(self) -> list[str]:
        return [f"Read {len(self.rows):,} rows."]

    def settled(self) -> Source:
        paths = [
            x if x.startswith(HUB_PREFIX) else str(Path(x).resolve()) for x in self.source.paths
        ]
        return replace(self.chosen, paths=paths)

    def files(self) -> list[Path]:
        return [Path(x) for x in self.source.paths if Path(x).is_file()]

    def table(self) -> pl.DataFrame:
        list(self)
        return pl.DataFrame(self.rows).select("text", pl.exclude("text", ""))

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

    def fields(self) -> dict[str, Any]:
        """What the last pass noted, as fields of a `Corpus`."""

        def column(name: str) -> np.ndarray:
            return np.array([row.get(name, "")[:EXCERPT_LENGTH] for row in self.rows], dtype=object)

        chosen = self.chosen
        fields: dict[str, Any] = {"name": Path(chosen.paths[0]).stem, "excerpts": column("text")}
        fields["ids"] = column(chosen.id_column or "")
        if groups := {name: column(name) for name in chosen.label_column if any(column(name))}:
            fields |= {"groups": groups, "labels": next(iter(groups.values()))}
        if chosen.date_column:
            fields["dates"] = parse_dates(column(chosen.date_column), chosen.date_format)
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
    names: dict[str, Any] = {key: str(value) for key, value in columns.items() if value is not None}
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
