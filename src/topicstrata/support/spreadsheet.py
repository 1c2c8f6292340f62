"""Tables written for a spreadsheet to open."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
import polars.selectors as columns

from topicstrata.support.files import atomic

MAX_DOCUMENTS = 2_000_000  # In a workbook. They fill two sheets, and take minutes to write.
FORMULA, SIGNED_NUMBER = r"^\s*[=+\-@]", r"^[+-](\d+\.?\d*|\.\d+)$"


def write_csv(parts: Iterable[pl.DataFrame], path: Path, for_excel: bool = False) -> None:
    """One table, given in parts. Excel takes it for UTF-8 only if it has a byte-order mark."""
    with atomic(path) as draft, draft.open("wb") as file:
        for number, part in enumerate(parts):
            _safe(part).sink_csv(
                file, include_header=not number, include_bom=for_excel and not number
            )


def _safe(table: pl.DataFrame) -> pl.LazyFrame:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    headers = pl.DataFrame({"name": table.columns}).select(_guarded()).to_series().fill_null("")
    rounded = columns.float().cast(pl.Float64).round_sig_figs(6).fill_nan(None)
    plain = table.lazy().with_columns(columns.categorical().cast(pl.String))
    renamed = dict(zip(table.columns, headers, strict=True))
    return plain.with_columns(_guarded(), rounded).rename(renamed)


def _guarded() -> pl.Expr:
    text = columns.string()
    is_formula = text.str.contains(FORMULA) & ~text.str.contains(SIGNED_NUMBER)
    return pl.when(is_formula).then("'" + text).when(text != "").then(text).name.keep()
