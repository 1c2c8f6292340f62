"""A finished run, as the commands open it and write it again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import polars as pl

from topicstrata.errors import InputError
from topicstrata.fitting.storage import is_model
from topicstrata.report.explorer import Explorer
from topicstrata.runs import records
from topicstrata.runs.folder import TABLES, RunFolder
from topicstrata.runs.origin import Origin
from topicstrata.support.arrays import spans
from topicstrata.support.files import write_json
from topicstrata.support.progress import reported
from topicstrata.support.spreadsheet import write_csv
from topicstrata.taxonomy.placement import Placement
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.summary import lay_out, summarize
from topicstrata.taxonomy.tables import document_table, topic_table
from topicstrata.taxonomy.tree import Taxonomy


def finished_taxonomy(folder: RunFolder) -> Taxonomy:
    folder.settle()
    if folder.identity() and not folder.is_finished:
        raise InputError(f"The run in {folder.path} has not finished. Fit again to resume it.")
    return Taxonomy.load(folder.model)


@dataclass(frozen=True)
class Run:
    """A taxonomy, and what its folder says of the documents.

    Attributes
    ----------
    results
        None for a model alone.
    origin
        None unless the documents came from files or the Hub, and the run recorded which.
    layout
        The slow part of the page. Empty until it is first needed.
    tabled
        The state of the taxonomy that the tables on disk show.
    """

    path: Path
    taxonomy: Taxonomy
    results: Results | None
    origin: Origin | None
    layout: dict[str, object]
    shows_excerpts: bool
    tabled: str = ""

    @classmethod
    @contextmanager
    def held(cls, folder: RunFolder) -> Iterator[Self]:
        """Open, and locked so that it can be published again."""
        if not folder.identity() and not is_model(folder.model):
            raise InputError(f"{folder.path} is neither a run nor a saved model.")
        with folder.locked():
            yield cls.open(folder)

    @classmethod
    def open(cls, folder: RunFolder) -> Self:
        taxonomy = finished_taxonomy(folder)
        if not folder.is_finished:
            return cls(folder.path, taxonomy, None, None, {}, False)
        results, page = records.read(folder.path, taxonomy)
        origin = Origin.saved(folder.path)
        return cls(
            folder.path, taxonomy, results, origin, page["layout"], page["excerpts"], page["state"]
        )

    def check_rows(self, n_rows: int) -> None:
        if self.results is not None and n_rows != len(self.results.ids):
            raise InputError(
                f"The input has {n_rows:,} documents, but the run has {len(self.results.ids):,}."
            )

    def laid_out(self, umap: bool = False) -> Self:
        is_ready = self.layout and not umap
        return self if is_ready else replace(self, layout=lay_out(self.taxonomy.fitted, umap))

    @property
    def shown(self) -> Results | None:
        """The results as they may be shown to others."""
        if self.results is None or self.shows_excerpts:
            return self.results
        return self.results.without_excerpts()

    @property
    def placed(self) -> Placement:
        assert self.results is not None
        return self.results.placement(self.taxonomy)

    def table(self, rows: slice) -> pl.DataFrame:
        """These rows of `documents.csv`."""
        assert self.results is not None
        own = self.results.ids[rows], self.results.places[rows], self.placed.of_rows(rows)
        return pl.from_pandas(document_table(self.taxonomy, *own))

    def write(self, folder: Path, figures: Sequence[str] = ()) -> None:
        """The page, the figures in these formats, the records, and the tables if they are stale."""
        summary = summarize(self.taxonomy, self.shown, self.layout)
        Explorer(summary).save(folder / "report.html")
        for suffix in figures:
            from topicstrata.report.figures import export

            export(summary, folder / "figures", suffix)
        if (results := self.results) is None:
            return
        page = {
            "layout": self.layout,
            "excerpts": self.shows_excerpts,
            "state": self.taxonomy.state,
        }
        records.write(folder, self.taxonomy, results, page)
        if self.origin:
            write_json(folder / "input.json", asdict(self.origin))
        if self.tabled != self.taxonomy.state:
            counts, n_rows = self.placed.counts(len(self.taxonomy.topics)), len(results.ids)
            topics = [pl.from_pandas(topic_table(self.taxonomy, counts=counts))]
            documents = reported(map(self.table, spans(n_rows)), "Writing", n_rows)
            for parts, name in zip((topics, documents), TABLES, strict=True):
                write_csv(parts, folder / name)

    def publish(self, folder: RunFolder, model: bool, figures: str | None = None) -> None:
        """Replace what the held folder shows, with any figures that it has."""
        if model and self.results is None and folder.report.name not in folder.written():
            self.taxonomy.save(folder.model)  # An edit gives no page to a model that had none.
            return
        drawn = {Path(x).suffix[1:] for x in folder.written() if (folder.path / x).exists()}
        with folder.publishing() as stage:
            if model:
                self.taxonomy.save(stage / folder.model.relative_to(folder.path))
            self.laid_out().write(stage, [x for x in ("svg", "pdf") if x in {figures, *drawn}])
