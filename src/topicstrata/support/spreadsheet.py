"""Tables written for a spreadsheet to open."""

from pathlib import Path

import pandas as pd
import polars as pl
import polars.selectors as columns

from topicstrata.support.files import write_text

FORMULA, SIGNED_NUMBER = r"^\s*[=+\-@]", r"^[+-](\d+\.?\d*|\.\d+)$"


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = columns.string()
    is_formula = text.str.contains(FORMULA) & ~text.str.contains(SIGNED_NUMBER)
    guarded = pl.when(is_formula).then("'" + text).when(text != "").then(text).name.keep()
    rounded = columns.float().cast(pl.Float64).round_sig_figs(6)
    write_text(path, pl.from_pandas(table).with_columns(guarded, rounded).write_csv())
