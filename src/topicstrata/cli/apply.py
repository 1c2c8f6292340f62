"""The `apply` command. It holds one batch of documents at a time."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from topicstrata.data.readers.documents import Documents
from topicstrata.fitting.inference import survey
from topicstrata.fitting.inputs import Texts, batches_to_apply
from topicstrata.fitting.storage import loading
from topicstrata.runs import screens
from topicstrata.runs.exports import check_room, check_target, is_workbook, write_tables
from topicstrata.runs.folder import RunFolder
from topicstrata.runs.origin import Origin
from topicstrata.runs.run import Run, finished_taxonomy
from topicstrata.support.spool import Spool
from topicstrata.support.terminal import say
from topicstrata.taxonomy.placement import census, place, sides_of
from topicstrata.taxonomy.tables import NOTES, document_table
from topicstrata.taxonomy.tree import Taxonomy


def apply(options: Namespace) -> None:
    taxonomy = finished_taxonomy(folder := RunFolder(options.folder))
    told = origin.source if (origin := Origin.saved(folder.path)) else None
    documents = Documents(options.source, told)
    inputs = [*documents.files(), *map(Path, told.paths if told else [])]
    check_target(options.out, options.overwrite, folder, inputs)
    with loading(folder.model):
        taxonomy.fitted.module  # noqa: B018
    batches: Iterable[Texts] = documents.batches()
    if is_workbook(options.out):  # Too many are refused before any is placed.
        batches = Spool(_with_room(batches, options.out))
    counts, notes = np.zeros(len(taxonomy.topics), np.int64), np.zeros(len(NOTES), np.int64)

    def tables() -> Iterator[pl.DataFrame]:
        for corpus in batches_to_apply(batches, taxonomy.fitted, options.document_vectors):
            places = survey(taxonomy.fitted, corpus).places
            placed = place(taxonomy, places, sides_of(taxonomy, corpus.counts))
            table = document_table(taxonomy, corpus.ids, places, placed)
            counts[:] += placed.counts(len(counts))
            notes[:] += table["note"].value_counts(sort=False).to_numpy()
            yield pl.from_pandas(table)

    caveats = write_tables(tables(), options.out)
    for sentence in (*documents.account(), *caveats):
        say(sentence)
    if (before := _counts_in_the_fit(taxonomy, folder)) is not None:
        screens.show_drift(taxonomy, before, counts)
    screens.show_notes(notes, documents.noted.n_rows)
    say(f"Wrote {documents.noted.n_rows:,} rows to {options.out}")


def _with_room(batches: Iterable[Texts], out: Path) -> Iterator[Texts]:
    n_documents = 0
    for ids, texts in batches:
        check_room(out, n_documents := n_documents + len(ids))
        yield ids, texts


def _counts_in_the_fit(taxonomy: Taxonomy, folder: RunFolder) -> np.ndarray | None:
    """A model of format 1 did not record them, but its run did."""
    if taxonomy.fitted.ranked is not None or not folder.is_finished:
        return census(taxonomy)
    results = Run.open(folder).results
    if results is None or not results.can_follow(taxonomy):
        return None
    return results.placement(taxonomy).counts(len(taxonomy.topics))
