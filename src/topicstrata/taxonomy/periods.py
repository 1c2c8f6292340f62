"""Dates as periods that suit their span."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from topicstrata.errors import InputError

UNITS = {"year": "Y", "quarter": "Q", "month": "M", "week": "W", "day": "D"}
MOST_CHOSEN, MOST_ALLOWED = 36, 2000
DOCUMENTS_PER_PERIOD = 20  # On average. With fewer, a trend is mostly chance.


class Periods(NamedTuple):
    unit: str
    names: list[str]  # Every period of the span, in order, empty ones too.
    codes: np.ndarray  # (n_documents,) into `names`, or −1 without a date.


def periods(dates: np.ndarray, unit: str | None = None) -> Periods | None:
    """By default in the finest unit that the dates resolve, and that gives few, full periods.

    >>> periods(np.array(["2021-01-05", "NaT", "2021-03-01"], "datetime64[D]"), "month")[1:]
    (['2021-01', '2021-02', '2021-03'], array([ 0, -1,  2], dtype=int32))
    """
    if unit is not None and unit not in UNITS:
        raise InputError(f"The period is {unit!r}; choose from {', '.join(UNITS)}.")
    by_day = dates.astype("datetime64[D]")
    days = np.sort(pd.unique(by_day.view(np.int64)).view(by_day.dtype))
    known = pd.DatetimeIndex(days[~np.isnat(days)])  # NaT sorts last.
    if not len(known):
        return None
    unit = unit or _suited(known, int((~np.isnat(dates)).sum()))
    found = known.to_period(UNITS[unit])
    span = pd.period_range(found[0], found[-1])
    if len(span) > MOST_ALLOWED:
        raise InputError(f"The dates span {len(span):,} {unit}s. Choose a longer period.")
    names = [f"{x.start_time:%Y-%m-%d}" if unit == "week" else str(x) for x in span]
    codes = np.append(found.asi8 - found.asi8[0], -1).astype(np.int32)
    return Periods(unit, names, codes[days.searchsorted(by_day)])


def _suited(days: pd.DatetimeIndex, n_documents: int) -> str:
    most = np.clip(n_documents // DOCUMENTS_PER_PERIOD, 4, MOST_CHOSEN)
    chosen, n_filled = "year", 0
    for unit, code in UNITS.items():
        ordinals = days.to_period(code).asi8
        if n_filled > 1 and ordinals[-1] - ordinals[0] >= most:
            break
        if len(set(ordinals)) > n_filled:
            chosen, n_filled = unit, len(set(ordinals))
    return chosen
