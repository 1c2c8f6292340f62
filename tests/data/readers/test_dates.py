from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from topicstrata.data.readers.dates import parse_dates
from topicstrata.errors import InputError

MOMENTS = [datetime(2021, 3, 1, 0, 5) + timedelta(days=5 * i, hours=i) for i in range(70)]
DAYS = """%Y-%m-%d %Y/%m/%d %Y%m%d %d/%m/%Y %m/%d/%Y %d.%m.%Y %d/%m/%y %m/%d/%y %d-%m-%Y %d-%b-%y
    %d%b%Y %Y年%m月%d日"""
TIMES = ["%Y-%m-%dT%H:%M:%S-08:00", "%Y-%m-%d %H:%M:%S.%f UTC", "%Y%m%dT%H%M%SZ", "%Y%m%d%H%M%S"]
TIMES += ["%m/%d/%Y %I:%M %p", "%d.%m.%Y, %H:%M", "%B %d, %Y at %I:%M%p", "%Y-%m-%dT%H:%MZ"]
TIMES += ["%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S -0800 (PST)"]
TIMES += ["%Y/%m/%d %I:%M:%S %p GMT+1", "%H:%M %d/%m/%Y"]


@pytest.mark.parametrize("pattern", [*DAYS.split(), *TIMES])
def test_a_date_is_read_as_it_was_written(pattern):
    expected = MOMENTS if pattern in TIMES else [x.replace(hour=0, minute=0) for x in MOMENTS]
    assert parse_dates([moment.strftime(pattern) for moment in MOMENTS]).tolist() == expected


@pytest.mark.parametrize(
    "value",
    [
        *("2021-03", "03/2021", "202103", "March 2021", "Mar-21", "March 1st, 2021", "2021-3-1"),
        *("1. März 2021", "1 de marzo de 2021", "２０２１/３/１", " 2021-03-01 ", "2021-03-01T00"),
        *(44256, "44256.0", 1614556800, "1614556800000", date(2021, 3, 1)),
        *(np.datetime64("2021-03-01", "ns"), pd.Timestamp("2021-03-01", tz="Asia/Tokyo")),
    ],
    ids=str,
)
def test_other_ways_to_write_the_first_of_march(value):
    assert parse_dates([value]).tolist() == [datetime(2021, 3, 1)]


def test_years_quarters_and_missing_dates():
    parsed = parse_dates([2021, "2021.0", "2021Q3", "Q3 2021", "NA", "", None, np.nan, pd.NaT])
    assert parsed.tolist() == [datetime(2021, 1, 1)] * 2 + [datetime(2021, 7, 1)] * 2 + [None] * 5
    assert parse_dates([]).dtype == parse_dates([None]).dtype == "datetime64[us]"


def test_an_ambiguous_order_is_asked_for():
    values = ["01/02/2021 10:30", "03/04/2021"]
    with pytest.raises(InputError, match=r"'01/02/2021'.*day-first or --date-format month-first"):
        parse_dates(values)
    for day_first, month_first in [("day-first", "month-first"), ("%d/%m/%Y", "%m/%d/%Y")]:
        assert parse_dates(values, day_first)[0] == datetime(2021, 2, 1, 10, 30)
        assert parse_dates(values, month_first)[0] == datetime(2021, 1, 2, 10, 30)
    with pytest.raises(InputError, match="year-first"):
        parse_dates(["21-03-16"])
    assert parse_dates(["21-03-16"], "year-first")[0] == datetime(2021, 3, 16)


@pytest.mark.parametrize(
    "value", ["03/16/2021", "31/02/2021", "soon", "5", "March 5", "10:30", "2021-13-01", "123456"]
)
def test_what_is_no_date_is_named(value):
    with pytest.raises(InputError, match=f"document 3 is '{value}'.*--date-format"):
        parse_dates(["16/03/2021", "17/03/2021", value])
