import openpyxl
import pandas as pd
import pytest

from tests.commands import table, topicstrata


@pytest.fixture(scope="module")
def book(fitted_once):
    topicstrata("export", fitted_once / "run", "--out", fitted_once / "themes.xlsx")
    return openpyxl.load_workbook(fitted_once / "themes.xlsx")


def frame(sheet):
    header, *rows = sheet.values
    return pd.DataFrame(rows, columns=header)


def test_the_tree_is_indented_and_its_counts_add_up(book, run, source):
    assert book.sheetnames == ["Themes", "Documents", "By label", "By rating", "By month", "Notes"]
    assert all(sheet.freeze_panes == "B2" for sheet in book)
    themes, topics = frame(book["Themes"]), table(run / "topics.csv").set_index("id")
    listed = themes[:8]
    assert listed["Theme"].tolist() == topics["name"][listed["Id"]].tolist()
    indents = [row[0].alignment.indent for row in book["Themes"].iter_rows(2, 9)]
    assert indents == (2 * topics["level"][listed["Id"]]).tolist()
    assert themes["Documents"][8:].tolist() == [1, 240]
    assert listed["Documents"].sum() == 2 * 239
    assert set(listed["Quote 1"]) <= set(pd.read_csv(source)["review"])


def test_every_row_is_there_with_its_columns_and_text_stays_text(book, run, source):
    documents, rows = frame(book["Documents"]), table(source)
    assert documents["text"].tolist() == rows["review"].tolist()
    for column in ("id", "label", "rating", "date"):
        assert documents[column].tolist() == rows[column].tolist()
    names = table(run / "documents.csv")["name"]
    assert documents["subtheme"].fillna("").tolist() == names.tolist()
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


def test_themes_by_label_and_period_are_those_of_a_crosstab(book):
    documents = frame(book["Documents"])
    for sheet, groups in {
        "rating": documents["rating"],
        "month": documents["date"].str[:7],
    }.items():
        expected = pd.crosstab(documents["topic_1"], groups.astype(str))
        found = frame(book[f"By {sheet}"]).set_index("Id").loc[expected.index]
        assert found[expected.columns].to_numpy().tolist() == expected.to_numpy().tolist()
        first = expected.columns[0]
        shares = expected[first] / (groups.astype(str) == first).sum()
        assert found[f"% of {first}"].tolist() == pytest.approx(shares.tolist())


def test_one_themes_documents_as_csv(run, tmp_path):
    documents = table(run / "documents.csv")
    topic = documents["topic_0"][4]
    topicstrata("export", run, "--topic", topic, "--out", tmp_path / "one.csv")
    written = table(tmp_path / "one.csv").set_index("id")
    assert written.index.tolist() == documents["id"][documents["topic_0"] == topic].tolist()
    assert written["text"]["0004"].startswith("'=HYPERLINK")
