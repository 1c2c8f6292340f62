"""Tables written for a spreadsheet to open."""

from pathlib import Path

import polars as pl
import polars.selectors as columns

from topicstrata.support.files import atomic

FORMULA, SIGNED_NUMBER = r"^\s*[=+\-@]", r"^[+-](\d+\.?\d*|\.\d+)$"


def write_csv(table: pl.DataFrame, path: Path, for_excel: bool = False) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it.

    Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    """
    headers = pl.DataFrame({"name": table.columns}).select(_guarded()).to_series().fill_null("")
    rounded = columns.float().cast(pl.Float64).round_sig_figs(6).fill_nan(None)
    plain = table.lazy().with_columns(columns.categorical().cast(pl.String))
    safe = plain.with_columns(_guarded(), rounded).rename(
        dict(zip(table.columns, headers, strict=True))
    )
    with atomic(path) as draft, draft.open("wb") as file:
        safe.sink_csv(file, include_bom=for_excel)


def _guarded() -> pl.Expr:
    text = columns.string()
    is_formula = text.str.contains(FORMULA) & ~text.str.contains(SIGNED_NUMBER)
    return pl.when(is_formula).then("'" + text).when(text != "").then(text).name.keep()
