"""The `apply` command."""

from argparse import Namespace

import polars as pl

from topicstrata.data.readers.documents import Documents
from topicstrata.fitting.inference import survey
from topicstrata.fitting.inputs import to_apply
from topicstrata.fitting.storage import loading
from topicstrata.runs import screens
from topicstrata.runs.exports import check_target, write_table
from topicstrata.runs.folder import RunFolder
from topicstrata.runs.run import Run
from topicstrata.support.terminal import say
from topicstrata.taxonomy.placement import census, place, sides_of
from topicstrata.taxonomy.tables import document_table


def apply(options: Namespace) -> None:
    run = Run.open(folder := RunFolder(options.folder))
    taxonomy, documents = (
        run.taxonomy,
        Documents(options.source, run.origin.source if run.origin else None),
    )
    check_target(options.out, options.overwrite, folder, [*documents.files(), *run.input_files()])
    with loading(folder.model):
        taxonomy.fitted.module  # noqa: B018
    corpus = to_apply(documents, taxonomy.fitted, options.document_vectors, verbose=True)
    for sentence in documents.account():
        say(sentence)
    places = survey(taxonomy.fitted, corpus).places
    placed = place(taxonomy, places, sides_of(taxonomy, corpus.counts))
    table = pl.from_pandas(document_table(taxonomy, corpus.ids, places, placed))
    for caveat in write_table(table, options.out):
        say(caveat)
    before = census(taxonomy)
    if before is None and run.results is not None and not taxonomy.is_reshaped:
        before = run.results.placement(taxonomy).counts(len(taxonomy.topics))
    if before is not None:
        screens.show_drift(taxonomy, before, placed.counts(len(taxonomy.topics)))
    screens.show_notes(taxonomy, places, placed)
    say(f"Wrote {len(corpus):,} rows to {options.out}")
