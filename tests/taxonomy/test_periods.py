import pandas as pd
import pytest

from topicstrata.taxonomy.periods import periods


@pytest.mark.parametrize(
    ("step", "n_dates", "unit", "n_periods"),
    [
        ("YS", 13, "year", 13),
        ("YS", 2, "year", 2),
        ("MS", 14, "month", 14),
        ("D", 1800, "quarter", 20),
        ("D", 77, "week", 11),
        ("h", 200, "day", 9),
    ],
)
def test_the_unit_suits_the_span_and_the_resolution(step, n_dates, unit, n_periods):
    found = periods(pd.date_range("2001-01-01", periods=n_dates, freq=step).repeat(60).to_numpy())
    assert (found.unit, len(found.names), found.codes.max()) == (unit, n_periods, n_periods - 1)
