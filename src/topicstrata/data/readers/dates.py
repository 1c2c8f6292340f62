"""Dates as people write them. Each is kept as written, whatever its time zone."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from topicstrata.data.readers.table import batches
from topicstrata.errors import InputError
from topicstrata.support.arrays import joined
from topicstrata.support.progress import reported

MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "?", "unknown"]
MISSING += ["n.d.", "\\n", "0000-00-00", "0000-00-00 00:00:00"]
ZONE = r"(?:\s*(?:Z|UTC|[A-Z]{1,3}[SDEM]T)\b)?(?:\s*[+-]\d\d?(?::?\d\d)?\b)?(?:\s*\(.*\))?"
TIME = (
    r"(?:T|\b)(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:\.\d+)?))?"
    rf"(?:\s*(?<half>[AaPp])\.?[Mm]\b\.?)?{ZONE}"
)
NUMBERS = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)[-/. ] ?(\d{4}|\d\d)\.?")  # In an unknown order.
ORDERS = {"day-first": "%d %m %Y", "month-first": "%m %d %Y", "year-first": "%Y %m %d"}
EXCEL_DAYS_TO_1970 = 25_569
EPOCH = datetime(1970, 1, 1)
DATES_PER_PART = 262_144


def parse_dates(values: Any, date_format: str | None = None) -> np.ndarray:
    """From a column of strings, numbers or datetimes to `datetime64[us]`. Missing is NaT.

    `date_format` is as for `strptime`, or "day-first", "month-first" or "year-first".

    >>> parse_dates(["16/03/2021", "1/4/2021", 2021.0, "NA"]).astype("datetime64[D]").astype(str)
    array(['2021-03-16', '2021-04-01', '2021-01-01', 'NaT'], dtype='<U28')
    """
    check_date_format(date_format)
    pattern = None if date_format in ORDERS else date_format
    days: dict[str, int] = {}  # Even millions of rows have few, and each is parsed once.
    parts = reported(batches(values, DATES_PER_PART), "Reading dates", len(values))
    numbers, times = joined(_days_and_times(x, pattern, days) for x in chain([[]], parts))
    parse = _by_pattern(pattern) if pattern else _by_shape(date_format or _order(days))
    parsed = []
    for day, number in days.items():
        if (found := parse(day)) is None:
            row = int((numbers == number).argmax())
            cell = str(next(islice(values, row, None))).strip()
            wanted = f"does not match {date_format!r}" if date_format else "is not a known form"
            raise InputError(
                f"The date of document {row + 1} is {cell[:80]!r}, which {wanted}. "
                "Correct it, or give a --date-format such as '%d/%m/%Y'."
            )
        parsed.append(found)
    return np.array([*parsed, EPOCH], "datetime64[us]")[numbers] + times


def check_date_format(date_format: str | None) -> None:
    if date_format and date_format not in ORDERS and not re.search("%[YyGcx]", date_format):
        raise InputError(
            f"--date-format must be {', '.join(ORDERS)} or a pattern with a year, "
            f"such as '%d/%m/%Y', not {date_format!r}."
        )


def _days_and_times(
    values: list[Any], pattern: str | None, days: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Each one's number in `days`, which grows, and its time. Day −1 stands for the `EPOCH`."""
    day, instant = pl.col("day"), pl.col("instant")
    rows = _cells(values).select(_split(pattern))
    rows = rows.select(
        day=pl.when(instant.is_null()).then(day),
        time=pl.coalesce(instant - EPOCH, pl.when(day.is_not_null()).then("time")),
    )
    found = rows["day"].drop_nulls().unique(maintain_order=True)
    numbers = pl.Series([days.setdefault(x, len(days)) for x in found], dtype=pl.Int32)
    numbers = rows["day"].replace_strict(found, numbers, default=-1, return_dtype=pl.Int32)
    return numbers.to_numpy(), rows["time"].to_numpy()


def _cells(values: list[Any]) -> pl.DataFrame:
    """Each as text, or as null if it is missing, and the parts of its time."""
    cells = pl.Series(list(map(str, values)), dtype=pl.String)
    text = pl.when(~pl.col("cell").str.to_lowercase().is_in(MISSING)).then("cell")
    rows = pl.DataFrame({"cell": cells.str.normalize("NFKC").str.strip_chars()}).select(cell=text)
    return rows.with_columns(pl.col("cell").str.extract_groups(TIME).alias("clock")).unnest("clock")


def _split(pattern: str | None) -> list[pl.Expr]:
    """Each cell as its day and its time, or else as the instant that its number stands for."""
    cell, micro = pl.col("cell"), 1_000_000
    hour, half = pl.col("hour").cast(pl.Int64), pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    seconds = 3600 * hour + 60 * pl.col("minute").cast(pl.Int64)
    seconds = (seconds + pl.col("second").cast(pl.Float64).fill_null(0)).fill_null(0)
    day = cell.str.replace(TIME, " ").str.replace(r"(?:\bat|[-,])?\s*$", "").str.strip_chars(" ,")
    if pattern and re.search("%[HIXc]", pattern):
        day, seconds = cell, pl.lit(0)
    number = pl.lit(None, pl.Float64) if pattern else cell.cast(pl.Float64, strict=False)
    instant = pl.when(number.is_between(10_000, 80_000))  # Excel's days, from 1927 to 2119.
    since_1970: Any = instant.then(((number - EXCEL_DAYS_TO_1970) * 86_400).round() * micro)
    for unit in (1, 1e3, 1e6, 1e9):  # Unix time, from 1979 to 2103.
        is_in_unit = number.is_between(3e8 * unit, 4.2e9 * unit)
        since_1970 = since_1970.when(is_in_unit).then(number / unit * micro)
    return [
        day.alias("day"),
        (seconds * micro).round().cast(pl.Int64).cast(pl.Duration("us")).alias("time"),
        since_1970.round().cast(pl.Int64).cast(pl.Datetime("us")).alias("instant"),
    ]


def _order(days: Iterable[str]) -> str:
    """The one order in which all dates such as 01/03/2021 can be read."""
    found = [match for day in days if (match := NUMBERS.fullmatch(day))]
    is_short = found and all(x[2] == "-" and len(x[1]) == len(x[4]) == 2 for x in found)
    orders = list(ORDERS)[: 3 if is_short else 2]
    readings = {order: [_in_order(match, order) for match in found] for order in orders}
    valid = [order for order in orders if None not in readings[order]]
    for i, match in enumerate(found):
        if len({readings[order][i] for order in valid}) > 1:
            flags = " or ".join(f"--date-format {order}" for order in valid)
            raise InputError(f"Dates such as {match[0]!r} can be read either way. Give {flags}.")
    return min(orders, key=lambda order: readings[order].count(None))


def _in_order(match: re.Match[str], order: str) -> datetime | None:
    pattern = ORDERS[order] if len(match[4]) == 4 else ORDERS[order].replace("Y", "y")
    return _strptime(" ".join(match.group(1, 3, 4)), pattern)


def _by_pattern(pattern: str) -> Callable[[str], datetime | None]:
    return lambda day: _strptime(day, pattern)


def _by_shape(order: str) -> Callable[[str], datetime | None]:
    def parse(day: str) -> datetime | None:
        if match := NUMBERS.fullmatch(day):
            return _in_order(match, order)
        if match := re.fullmatch(r"(\d{4})\W?Q([1-4])|Q([1-4])\W?(\d{4})", day, re.IGNORECASE):
            quarter = int(match[2] or match[3])
            return _strptime(f"{match[1] or match[4]} {3 * quarter - 2}", "%Y %m")
        if re.fullmatch(r"[A-Za-z]{3}-\d\d", day):  # As Excel shows a month.
            return _strptime(day, "%b-%y")
        if re.fullmatch(r"[-\d/. 年月日년월일]*", day):
            parts = re.findall(r"\d+", re.sub(r"\.0$", "", day))
            shape = "".join("Y" if len(part) == 4 else "n" for part in parts)
            if shape == "n":
                pattern = {6: "%Y%m", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}.get(len(parts[0]))
            else:
                pattern = {"Y": "%Y", "Yn": "%Y %m", "nY": "%m %Y", "Ynn": "%Y %m %d"}.get(shape)
            return _strptime(" ".join(parts), pattern) if pattern else None
        return _in_words(day)

    return parse


def _strptime(text: str, pattern: str) -> datetime | None:
    with suppress(ValueError, re.error):
        return datetime.strptime(text, pattern).replace(tzinfo=None)
    return None


def _in_words(day: str) -> datetime | None:
    """dateutil is quick, and knows English. dateparser knows 200 languages."""
    from dateutil import parser

    if len(day) > 80 or not re.search(r"\d", day):
        return None
    with suppress(ValueError, OverflowError):
        found = parser.parse(day, default=datetime(4, 1, 1), ignoretz=True)
        return found if found.year >= 1000 else None
    found = _any_language().get_date_data(day).date_obj
    return found and found.replace(tzinfo=None)


@cache
def _any_language() -> Any:
    from dateparser.date import DateDataParser

    settings: Any = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["month", "year"]}
    return DateDataParser(settings=settings | {"PREFER_DAY_OF_MONTH": "first"})
