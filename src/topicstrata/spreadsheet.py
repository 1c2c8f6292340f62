"""Tables written for a spreadsheet to open."""

from pathlib import Path
from typing import Any

import pandas as pd

from topicstrata.files import atomic


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = table.select_dtypes(["object", "string"])
    guarded = {name: column.map(_as_plain_text) for name, column in text.items()}
    with atomic(path) as draft:
        table.assign(**guarded).to_csv(draft, index=False, float_format="%.6g")


def _as_plain_text(cell: Any) -> Any:
    """
    >>> [_as_plain_text(cell) for cell in ("=1+1", "-2+cmd", "-12", "a=b")]
    ["'=1+1", "'-2+cmd", '-12', 'a=b']
    """
    if not isinstance(cell, str) or not cell.lstrip().startswith(("=", "+", "-", "@")):
        return cell
    is_number = cell[0] in "+-" and cell[1:].replace(".", "", 1).isdecimal()
    return cell if is_number else f"'{cell}"
