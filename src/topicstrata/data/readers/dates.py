"""Dates as people write them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from topicstrata.errors import InputError


def parse_dates(values: Iterable[Any], date_format: str | None = None) -> np.ndarray:
    import pandas as pd

    cells = ["" if pd.isna(value) else str(value) for value in values]
    form = date_format or "ISO8601"
    dates = pd.to_datetime(pd.Series(cells), errors="coerce", format=form, utc=True)
    for row in np.flatnonzero(dates.isna()):
        if cells[row]:
            raise InputError(
                f"The date of document {row + 1} is {cells[row]!r}. Use --date-format."
            )
    return dates.dt.tz_localize(None).to_numpy()
