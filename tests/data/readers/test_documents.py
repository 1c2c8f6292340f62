import json
import subprocess
import sys
from dataclasses import asdict
from datetime import datetime

import polars as pl
import pytest

from tests.reading import ROWS, account, delimited, documents, read, saved, texts
from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.errors import InputError

TICKETS = """Ticket,Title,Body,Team,Stars,Opened,TEXT,Stars2
t1,Late,It came late, north ,1,01/02/2021,x,
t2,,It broke,south,2,NA,y,
t3,,,south,2,03/04/2021,z,
"""
NAMED = {"text_column": ["title", "body"], "id_column": "ticket", "date_column": "opened"}
NAMED |= {"label_column": ["team", "stars"], "date_format": "day-first"}


@pytest.fixture
def tickets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return documents(saved(tmp_path / "tickets.csv", TICKETS).name, **NAMED)


def test_a_pass_gives_texts_fields_and_an_account(tickets):
    next(iter(tickets))  # A pass that stops early leaves nothing behind.
    assert list(tickets) == list(tickets) == ["Late\nIt came late", "It broke", ""]
    fields = tickets.fields()
    assert fields["ids"].tolist() == ["t1", "t2", "t3"]
    assert fields["labels"].tolist() == ["north", "south", "south"]
    assert fields["groups"]["Stars"].tolist() == ["1", "2", "2"]
    assert fields["dates"].tolist() == [datetime(2021, 2, 1), None, datetime(2021, 4, 3)]
    assert tickets.account() == [
        "Read 3 rows from tickets.csv.",
        "The text is in 'Title', 'Body'; the ids in 'Ticket'; the labels in 'Team', 'Stars'; "
        "the dates in 'Opened'.",
        "Dates run from 2021-02-01 to 2021-04-03, with 1 missing.",
        "There is no text in 1 row.",
    ]


def test_the_table_has_the_text_and_then_the_other_columns(tickets):
    table = pl.concat(tickets.tables())
    assert table.columns == ["text", "Ticket", "Team", "Stars", "Opened", "TEXT (2)", "Stars2"]
    assert table.row(0) == ("Late\nIt came late", "t1", " north ", "1", "01/02/2021", "x", "")


def test_files_with_different_columns_line_up(tmp_path):
    a = saved(tmp_path / "a.txt", "first one\n")
    b = saved(tmp_path / "b.csv", "id,label,review\n7,good,second one\n")
    found = Documents(Source([str(a), str(b)]))
    assert found.fields()["ids"].tolist() == [f"{a}:1", "7"]
    assert found.fields()["labels"].tolist() == ["", "good"]
    assert found.files() == [a, b]
    rows = pl.concat(Documents(found.settled()).tables()).rows()
    assert rows == [("first one", "", ""), ("second one", "7", "good")]


def test_what_was_found_is_settled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = saved(tmp_path / "a.csv", "ID,Remarks\n1,it came late\n")
    settled = json.loads(json.dumps(asdict(documents("a.csv").settled())))
    assert Source(**settled) == Source([str(path)], text_column="Remarks", id_column="ID")


def test_new_files_are_read_as_the_fit_was_told(tickets, tmp_path):
    told = tickets.settled()
    path = saved(tmp_path / "b.csv", "id;text;body;title;ticket;opened\n1;x;b;a;t9;05/06/2021\n")
    assert read(path, told) == [("t9", "a\nb")]
    assert documents(path, told).fields()["dates"].tolist() == [datetime(2021, 6, 5)]
    assert "The fit's label column 'team', 'stars' is not here." in account(path, told)
    assert read(path, told, text_column="text", id_column="id") == [("1", "x")]
    assert read(saved(tmp_path / "b.txt", "one line\n"), told) == [("1", "one line")]
    assert "not here" not in account(tmp_path / "b.txt", told)


def test_dates_that_only_the_fit_asked_for_never_stop_a_run(tmp_path):
    told = Source(date_column="at", date_format="%d/%m/%Y")
    path = saved(tmp_path / "a.csv", "text,at\na,2021-03-01\n")
    assert documents(path, told).fields()["dates"].tolist() == [datetime(2021, 3, 1)]
    assert "The dates are left out." in account(saved(path, "text,at\na,soon\n"), told)


def test_a_missing_text_column_is_replaced_only_by_an_obvious_one(tmp_path):
    told = Source(text_column="remarks")
    path = saved(tmp_path / "a.csv", "n,comment\n1,it came late\n")
    assert texts(path, told) == ["it came late"]
    assert "The fit's text column 'remarks' is not here." in account(path, told)
    with pytest.raises(InputError, match=r"'remarks'.*--text-column"):
        texts(saved(path, "n,product\n1,blue desk lamp\n"), told)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_fits_dialect_does_not_garble_a_different_file(tmp_path, encoding):
    told = Source(text_column="text", encoding="cp1251", delimiter=";")
    assert read(saved(tmp_path / "a.csv", delimited(ROWS), encoding), told) == ROWS


def test_the_fits_dialect_settles_a_file_like_its_own(tmp_path):
    path = saved(tmp_path / "a.csv", "id^text\n1^Kõik on hästi, šašlõkk ka\n", "cp1257")
    told = Source(text_column="text", encoding="cp1257", delimiter="^")
    assert read(path, told) == [("1", "Kõik on hästi, šašlõkk ka")]


def test_importing_the_readers_loads_nothing_heavy():
    heavy = "{'torch', 'sklearn', 'pandas', 'pyarrow', 'chardet', 'dateparser'}"
    code = f"import sys, {Documents.__module__}; sys.exit(sorted({heavy} & set(sys.modules)) or 0)"
    subprocess.run([sys.executable, "-c", code], check=True)
