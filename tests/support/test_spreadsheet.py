import csv

import numpy as np
import polars as pl

from topicstrata.support.spreadsheet import write_csv


def test_text_stays_text_and_numbers_are_short(tmp_path):
    cells = ["=1+1", "-2+cmd", " @x", "\t+y", "-12", "+1.5", "a=b", 'a,"b"\nc', "007", ""]
    shares = np.array([0.1, 1 / 3, 0, np.nan, *range(6)], "f4")
    write_csv(pl.DataFrame({"id": cells, "share": shares}).iter_slices(4), tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(newline="") as file:
        ids, written = zip(*list(csv.reader(file))[1:], strict=True)
    assert list(ids) == [f"'{cell}" for cell in cells[:4]] + cells[4:]
    assert written[:4] == ("0.1", "0.333333", "0.0", "")
