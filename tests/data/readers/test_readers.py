import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.errors import InputError

ROWS = [
    ("007", "Le café était fermé, déjà; c’est dommage"),
    ("1234567890123456789", 'She said "no", then\nleft the building'),
    ("NA", ""),
    ("1.10", "null"),
    ("=1+1", "Une crème brûlée très réussie à Orléans"),
]


def read(path, **options):
    documents = Documents(Source([str(path)], **options))
    texts = list(documents)
    return list(zip(documents.fields()["ids"], texts, strict=True))


def delimited(rows, header=("id", "text"), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *rows])
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        delimited(ROWS),
        delimited(ROWS, delimiter=";"),
        delimited(ROWS, delimiter="\t", lineterminator="\n"),
        delimited(ROWS, header=(" ID", "Text "), quoting=csv.QUOTE_ALL),
        "Customer survey\r\n\r\n" + delimited(ROWS),
        "Customer survey;\r\n;\r\n"
        + delimited([*ROWS[:2], ("", ""), *ROWS[2:], ()], delimiter=";"),
        "sep=;\r\n" + delimited(ROWS, delimiter=";"),
        delimited([(*row, "") for row in ROWS]),
    ],
    ids=["clean", "semicolon", "tab", "header", "title", "empty-rows", "sep", "trailing"],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, content, encoding):
    path = tmp_path / "données [1], final.CSV"
    path.write_bytes(content.encode(encoding))
    assert read(path) == ROWS


@given(
    st.lists(st.text('ab é,;"\n\t=', max_size=20), min_size=1, max_size=10), st.sampled_from(",;\t")
)
def test_any_text_survives_a_csv(tmp_path_factory, texts, delimiter):
    rows = [(f"0{i}", text) for i, text in enumerate(texts)]
    path = tmp_path_factory.mktemp("csv") / "texts.csv"
    path.write_bytes(delimited(rows, delimiter=delimiter).encode("utf-8-sig"))
    assert read(path) == rows


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1, max_size=10))
def test_any_id_and_text_survive_json_and_parquet(tmp_path_factory, rows):
    folder, frame = tmp_path_factory.mktemp("table"), pd.DataFrame(rows, columns=["id", "text"])
    frame.to_parquet(folder / "a.parquet")
    frame.to_json(folder / "a.jsonl", orient="records", lines=True)
    (folder / "a.json").write_text(json.dumps(frame.to_dict("records"), indent=1))
    assert [read(path) for path in folder.iterdir()] == [rows] * 3


def test_the_other_formats_give_the_same_rows(tmp_path):
    frame = pd.DataFrame(ROWS[:4], columns=["id", "text"])
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_json(tmp_path / "a.json", orient="records", indent=2)
    for name in ("a.parquet", "a.xlsx", "a.jsonl", "a.json"):
        assert read(tmp_path / name) == ROWS[:4]
    (tmp_path / "hub").mkdir()
    frame.to_parquet(tmp_path / "hub" / "train.parquet")
    assert read(f"hf:{tmp_path / 'hub'}") == ROWS[:4]


def test_numbers_used_as_ids_come_back_as_typed(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": 1.10, "text": "a"}\n\n{"id": 12345678901234567890}')
    assert read(tmp_path / "a.jsonl") == [("1.10", "a"), ("12345678901234567890", "")]


def test_a_json_key_may_first_appear_late(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n' * 300 + '{"text": "b", "id": "last"}')
    assert read(tmp_path / "a.jsonl")[-1] == ("last", "b")
    pd.DataFrame({"id": [7, None], "text": ["a", "b"]}).to_excel(tmp_path / "a.xlsx", index=False)
    assert read(tmp_path / "a.xlsx") == [("7", "a"), ("", "b")]


def test_lines_and_folders(tmp_path):
    (tmp_path / "news").mkdir()
    (tmp_path / "news" / "a.txt").write_text("one\u2028still one\n \ntwo\n", "utf-16")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "._a.txt").write_bytes(b"\0\5")
    assert read(tmp_path / "news" / "a.txt") == [("1", "one\u2028still one"), ("2", "two")]
    assert [name for name, _ in read(tmp_path)] == ["empty.txt", "news/a.txt"]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", f"id,text\n1,{'a ' * 200}\0b\n", [f"{'a ' * 200}\0b"]),
        ("a.csv", "text\none, two\nthree, four\n", ["one, two", "three, four"]),
        ("a.csv", "Feedback\nn,answer\n1,very good\n2,not so good\n", ["very good", "not so good"]),
        (
            "a.csv",
            'text\nfirst; one\n""\n\n"third, one"\nfourth; one\n',
            ["first; one", "", "third, one", "fourth; one"],
        ),
        (
            "a.tsv",
            'id\ttext\n1\t"Hello" she said\n2\tit is 5" long\n',
            ['"Hello" she said', 'it is 5" long'],
        ),
        (
            "a.csv",
            "n,kind,answer\n1,review,it was very good\n2,review,not so good\n",
            ["it was very good", "not so good"],
        ),
    ],
)
def test_the_text_is_found(tmp_path, name, content, texts):
    (tmp_path / name).write_text(content)
    assert [text for _, text in read(tmp_path / name)] == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,fine\n2,one, two\n3,fine\n", "Line 3 .* 3 fields"),
        ("a.csv", "id,text\n1,one, two\n2,one, two\n3,one, two\n", "Line 2 .* 3 fields"),
        ("a.csv", 'id,text\n1,"open\n2,fine\n3,"quoted"\n', "line 2 .* quote"),
        ("a.csv", "id,text\n1,broken\nin two\n2,fine\n", "Line 3 .* 1 fields"),
        ("a.csv", "a,b\nsome words here,other words there\n", "'a', 'b'"),
        ("a.csv", "1,this has no header at all\n2,so this is not the first row\n", "header"),
        ("a.csv", "", "empty"),
        ("a.jsonl", json.dumps({"text": "a"}) + "\n{cut", "Line 2"),
        ("a.parquet", "cut", "Parquet"),
        ("a.xlsx", "cut", "workbook"),
        ("a.pdf", "", "must end in"),
    ],
)
def test_a_broken_or_ambiguous_file_gets_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)
