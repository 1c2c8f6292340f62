"""The documents as the page has them. It counts them itself, so that counts follow its edits."""

import zlib
from base64 import b64encode
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from topicstrata.hierarchy import POOR_FIT
from topicstrata.support.arrays import joined, spans
from topicstrata.taxonomy.placement import route, sides_in
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.tree import Taxonomy

MOST_RANKED = 1_600_000  # Entries in the rows' lists of their best leaves.
MOST_ROWS = 1_000_000


class PageRows:
    """A row for each document or, past `MOST_ROWS`, for all those that the page cannot tell apart.

    Attributes
    ----------
    ranked
        (n_documents, depth) each one's best leaves that are left, and then −1.
    row_of
        (n_documents,) each one's row. A quoted document has a row to itself.
    """

    def __init__(self, taxonomy: Taxonomy, results: Results) -> None:
        count, self.n_known = results.places.ranked.shape
        self.ranked = _ranked(taxonomy, results, max(2, MOST_RANKED // max(count, 1)))
        self.groupings = _groupings(results)
        is_format_1 = taxonomy.fitted.version == 1  # Its documents need not lie on one path.
        self.paths = results.placement(taxonomy).topics if is_format_1 else None
        self.poor = None if is_format_1 else results.places.fit < POOR_FIT
        self.row_of = np.arange(count) if count <= MOST_ROWS else self._shared_rows(results)
        self.weights = np.bincount(self.row_of)
        self.examples = np.empty_like(self.weights)  # A document of each row.
        self.examples[self.row_of] = np.arange(count)

    def documents(self) -> dict[str, Any]:
        count, depth = self.ranked.shape
        return {
            "count": count,
            "depth": depth,
            "isCut": depth < self.n_known,
            "ranked": _packed(self.ranked[self.examples].T, "<i2"),
            "paths": None if self.paths is None else _packed(self.paths[self.examples], "<i2"),
            "poor": None if self.poor is None else _packed(self.poor[self.examples], "u1"),
            "weights": _packed(self.weights, "<i4") if len(self.weights) < count else None,
        }

    def coded_groupings(self) -> list[dict[str, Any]]:
        return [x | {"codes": _packed(x["codes"][self.examples], "<i4")} for x in self.groupings]

    def _shared_rows(self, results: Results) -> np.ndarray:
        """The next best leaf is given up if it would make too many."""
        quoted = np.zeros(len(self.ranked), np.int32)
        quoted[[quote.row for quote in results.quotes]] = np.arange(len(results.quotes)) + 1
        columns = [self.poor] if self.paths is None else list(self.paths.T)
        rows = _refined(
            quoted, [self.ranked[:, 0], *columns, *(x["codes"] for x in self.groupings)]
        )
        if (finer := _refined(rows, self.ranked.T[1:])).max() < MOST_ROWS:
            return finer
        self.ranked = self.ranked[:, :1]
        return rows


def _refined(kinds: np.ndarray, columns: Iterable[Any]) -> np.ndarray:
    """Numbers from 0 for the distinct rows of `kinds` and the columns, whose least value is −1."""
    for column in columns:
        kinds = kinds * np.int64(int(column.max()) + 2)
        kinds += column
        kinds = pd.factorize(kinds)[0].astype(np.int32)
    return kinds


def _ranked(taxonomy: Taxonomy, results: Results, depth: int) -> np.ndarray:
    def part(rows: slice) -> list[np.ndarray]:
        ranked = route(taxonomy, results.places.ranked[rows], sides_in(results.sides, rows))
        if taxonomy.is_reshaped:
            ranked = np.take_along_axis(ranked, np.argsort(ranked < 0, axis=1, kind="stable"), 1)
        return [ranked[:, :depth]]

    return joined(map(part, spans(len(results.places))))[0]


def _groupings(results: Results) -> list[dict[str, Any]]:
    """The label columns and the periods. `codes` gives each document's value, or −1."""
    groupings: list[dict[str, Any]] = []
    for name, column in results.groups.items():
        codes, labels = pd.factorize(column, sort=True)
        n_blank = int(labels[:1].tolist() == [""])
        coded = {"values": labels[n_blank:].tolist(), "codes": codes.astype(np.int32) - n_blank}
        groupings.append({"name": name, **coded})
    if periods := results.periods():
        coded = {"values": periods.names, "codes": periods.codes}
        groupings.append({"name": "date", "unit": periods.unit, **coded})
    return groupings


def _packed(array: np.ndarray, dtype: str) -> str:
    return b64encode(zlib.compress(array.astype(dtype).tobytes(), 1)).decode()
