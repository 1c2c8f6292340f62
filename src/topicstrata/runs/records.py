"""A run's `Results` on disk: one row a document in Parquet, and the rest in JSON."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow.parquet import ParquetFile, ParquetWriter

from topicstrata.errors import InputError
from topicstrata.fitting.places import NO_CLUSTERS, Places
from topicstrata.support.arrays import joined, spans
from topicstrata.support.files import read_json, write_json
from topicstrata.support.progress import reported
from topicstrata.support.spool import Column, Strings, StringsBuilder
from topicstrata.taxonomy.results import Quote, Results
from topicstrata.taxonomy.tree import Taxonomy

FORMAT_VERSION = 2
DESCRIPTION, DOCUMENTS = "explorer.json", "places.parquet"
SIDE, GROUP = "side:", "group:"
AS_THEY_ARE = "period", "coherence", "group_shares"


def write(folder: Path, taxonomy: Taxonomy, results: Results, page: dict[str, Any]) -> None:
    parts = reported(
        (_table(results, x) for x in spans(len(results.ids))), "Saving", len(results.ids)
    )
    schema = _table(results, slice(0)).schema
    options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with (folder / DOCUMENTS).open("wb") as file, ParquetWriter(file, schema, **options) as writer:
        for part in parts:
            writer.write_table(part)
    description = {"format_version": FORMAT_VERSION, "fit": taxonomy.origin, "page": page}
    described = {name: getattr(results, name) for name in (*AS_THEY_ARE, "quotes")}
    write_json(folder / DESCRIPTION, description | described)


def read(folder: Path, taxonomy: Taxonomy) -> tuple[Results, dict[str, Any]]:
    """The results, and what `write` was told of the page."""
    known = {
        "scores": read_json(folder / "metrics.json"),
        "statistics": read_json(folder / "corpus.json"),
    }
    description = read_json(folder / DESCRIPTION)
    try:
        if "format_version" not in description:
            return _format_1(folder, taxonomy, description, known)
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(f"A newer topicstrata wrote {folder}. Upgrade to open it.")
        if description["fit"] != taxonomy.origin:
            raise InputError(f"The model in {folder} is not the one that gave its results.")
        ids, table = _columns(folder / DOCUMENTS)
        results = Results(
            Places(*(table[field.name] for field in fields(Places))),
            ids,
            _prefixed(table, SIDE),
            _prefixed(table, GROUP),
            table.get("date"),
            quotes=[Quote(*quote) for quote in description["quotes"]],
            **{name: description[name] for name in AS_THEY_ARE} | known,
        )
        return results, description["page"]
    except (LookupError, TypeError, pl.exceptions.PolarsError, pa.ArrowException) as error:
        raise InputError(f"The results in {folder} are damaged ({error!r}). Fit again.") from error


def _format_1(
    folder: Path, taxonomy: Taxonomy, described: dict[str, Any], known: dict[str, Any]
) -> tuple[Results, dict[str, Any]]:
    """From `documents.csv`, which has each document's topics but not its next best."""
    table = pl.read_csv((folder / "documents.csv").read_bytes(), infer_schema=False)
    indices = pl.col(r"^topic_\d+$").str.extract(r"-(\d+)").cast(pl.Int16).fill_null(-1)
    path = table.select(indices).to_numpy()
    shares = table.select(pl.col(r"^share_\d+$").cast(pl.Float32).fill_null(0)).to_numpy()
    cluster = table.get_column("cluster", default=pl.repeat(NO_CLUSTERS, len(table), eager=True))
    places = Places(
        path[:, -1:],
        shares[:, -1:],
        path,
        shares,
        cluster.cast(pl.Int16).fill_null(-1).to_numpy(),
        np.full(len(table), np.nan, np.float32),
    )
    ids = table["id"].fill_null("").to_numpy()
    rows = {own.removeprefix("'"): row for row, own in enumerate(ids)}
    quotes = {
        row: Quote(row, rank, document.get("excerpt"))
        for documents in described["documents"]
        for rank, document in enumerate(documents)
        if (row := rows.get(document["id"].removeprefix("'"))) is not None
    }
    results = Results(
        places,
        ids,
        quotes=list(quotes.values()),
        coherence=described["coherence"],
        group_shares=described["groups"],
        **known,
    )
    page = folder / "report.html"
    were_removed = page.exists() and b'"excerpt": ' not in page.read_bytes()
    state = Taxonomy(taxonomy.fitted).state if not taxonomy.own_names else ""
    return results, {"layout": {}, "excerpts": not were_removed, "state": state}


def _table(results: Results, rows: slice) -> pa.Table:
    columns = {
        **vars(results.places[rows]),
        "id": _texts(results.ids[rows]),
        **{SIDE + name: side[rows] for name, side in results.sides.items()},
        **{GROUP + name: _texts(labels[rows]) for name, labels in results.groups.items()},
    }
    if results.dates is not None:
        columns["date"] = results.dates[rows].astype("datetime64[ms]")
    return pl.DataFrame(columns).to_arrow()


def _columns(path: Path) -> tuple[Strings, dict[str, np.ndarray]]:
    """The ids, and the other columns by name."""
    ids, shared = StringsBuilder(), dict[str, str]()
    with path.open("rb") as file:
        stored = ParquetFile(file, pre_buffer=False)
        names = stored.schema_arrow.names
        groups: dict[str, list[str]] = {name: [] for name in names if name.startswith(GROUP)}
        numbers = [name for name in names if name not in ("id", *groups)]

        def parts() -> Iterator[list[np.ndarray]]:
            for batch in stored.iter_batches():
                part = pl.DataFrame(batch)
                ids.extend(part["id"].fill_null("").to_list())
                for name, labels in groups.items():  # Equal labels share one string.
                    labels += map(shared.setdefault, cells := part[name].to_list(), cells)
                yield [part[name].to_numpy() for name in numbers]

        columns = dict(zip(numbers, joined(parts()), strict=True))
    return ids.finish(), columns | {name: np.array(x, object) for name, x in groups.items()}


def _texts(values: Column) -> pl.Series:
    return pl.Series(values.tolist(), strict=False).cast(pl.String)


def _prefixed(table: dict[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): x for name, x in table.items() if name.startswith(prefix)}
