"""A run's `Results` on disk: one row a document in Parquet, and the rest in JSON."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topicstrata.errors import InputError
from topicstrata.fitting.places import NO_CLUSTERS, Places
from topicstrata.support.files import read_json, write_json
from topicstrata.taxonomy.results import Quote, Results
from topicstrata.taxonomy.tree import Taxonomy

FORMAT_VERSION = 2
DESCRIPTION, DOCUMENTS = "explorer.json", "places.parquet"
SIDE, GROUP = "side:", "group:"
AS_THEY_ARE = "period", "coherence", "group_shares"


def write(folder: Path, taxonomy: Taxonomy, results: Results, page: dict[str, Any]) -> None:
    columns = {
        **vars(results.places),
        "id": _texts(results.ids),
        **{SIDE + name: side for name, side in results.sides.items()},
        **{GROUP + name: _texts(labels) for name, labels in results.groups.items()},
        **({} if results.dates is None else {"date": results.dates.astype("datetime64[ms]")}),
    }
    pl.DataFrame(columns).write_parquet(folder / DOCUMENTS, compression="lz4", statistics=False)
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
        table = pl.read_parquet((folder / DOCUMENTS).read_bytes())
        results = Results(
            Places(*(table[field.name].to_numpy() for field in fields(Places))),
            table["id"].to_numpy(),
            _prefixed(table, SIDE),
            _prefixed(table, GROUP),
            table["date"].to_numpy() if "date" in table.columns else None,
            quotes=[Quote(*quote) for quote in description["quotes"]],
            **{name: description[name] for name in AS_THEY_ARE} | known,
        )
        return results, description["page"]
    except (LookupError, TypeError, pl.exceptions.PolarsError) as error:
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


def _texts(values: np.ndarray) -> pl.Series:
    return pl.Series(values.tolist(), strict=False).cast(pl.String)


def _prefixed(table: pl.DataFrame, prefix: str) -> dict[str, np.ndarray]:
    return {x.name.removeprefix(prefix): x.to_numpy() for x in table if x.name.startswith(prefix)}
