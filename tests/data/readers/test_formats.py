import bz2
import csv
import gzip
import json
import lzma
import zipfile
from datetime import datetime, timedelta, timezone

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reading import PROSE, ROWS, account, delimited, documents, read, saved, texts
from topicstrata.data.readers import streams
from topicstrata.errors import InputError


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
def test_any_text_survives_a_csv(tmp_path_factory, cells, delimiter):
    rows = [(f"0{i}", text) for i, text in enumerate(cells)]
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
    ("name", "content", "expected"),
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
        ("a.csv", "comment\ngood, cheap\nbad, slow\n", ["good, cheap", "bad, slow"]),
        ("a.csv", "What would you change?\nThe price\nNot much\n", ["The price", "Not much"]),
        ("a.csv", "What, if anything, is wrong?\nThe price\nNo, no\n", ["The price", "No, no"]),
        ("a.csv", "Shops,May 2024\n\nOrt,Antwort\nUlm,sehr gut\n", ["sehr gut"]),
        ("a.csv", "type,body\nimage,my cat\ntext,see you\n", ["my cat", "see you"]),
        ("a.csv", "lang,text\nen,good day\nid,selamat pagi\n", ["good day", "selamat pagi"]),
        ("a.csv", ",0\n0,very good\n1,not so good\n", ["very good", "not so good"]),
        (
            "a.csv",
            "n,标题\n1,今天的天气很好\n2,明天可能会下雨\n",
            ["今天的天气很好", "明天可能会下雨"],
        ),
        ("a.tsv", 'text\n"Hello" she said\nbye\n', ['"Hello" she said', "bye"]),
        ("a.tsv", 'n\ttext\n1\t"Late\n2\tfine\n3\tonly 15"\n', ['"Late', "fine", 'only 15"']),
        ("a.txt", "good\tit works\nbad\tit broke\n", ["good\tit works", "bad\tit broke"]),
        ("a.txt", "Well, it works\nSadly, it broke\n", ["Well, it works", "Sadly, it broke"]),
        ("a.txt", 'text\n"one\ntwo"\nthree\n', ["one\ntwo", "three"]),
    ],
)
def test_the_text_is_found(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content)
    assert texts(tmp_path / name) == expected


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
        ("a.sav", "", "must end in"),
        ("a.pdf", "cut", "cannot be read"),
        ("a.csv.gz", "not packed", "cannot be read"),
        ("a.zip", "not packed", "cannot be read"),
        ("a.csv", 'id,text\n1,"Late\n2,fine\n3,only 15"\n', "line 2 .* quote"),
        ("a.csv", 'id,text\n1,"a\nb"\n' + "2,c\n" * 2000 + "3,d,e\n", "Line 2004 "),
        ("a.csv", 'id,text\n1,"a\nb"\n' + "2,c\n" * 2000 + '3,"d"e\n', "line 2004 "),
        ("a.csv", "1,Love it\n2,Does not work at all\n3,Not so bad\n", "header"),
        ("a.csv", "good,Love it\nbad,Does not work\ngood,Not so bad\ngood,It is fine\n", "header"),
        ("a.csv", "How do I sort a list?\nWhy is my loop slow?\n", "header"),
    ],
)
def test_a_broken_or_ambiguous_file_gets_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


BODY = delimited(PROSE, header=None)
IMPORT_IDS = ('{"ImportId":"_recordId"}', '{"ImportId":"QID1_TEXT"}')


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("Customer feedback,Q1 2024\n\nid,answer\n" + BODY, "1 row above"),
        ("Exported,2024-01-31\nAuthor,Someone\n\nid,answer\n" + BODY, "2 rows above"),
        ("\n" * 300 + "id,text\n" + BODY, "16 rows"),
        ("Details,Values\nid,text\n" + BODY, "1 row above"),
        ('# "Best" of 2024, by shop; all\nid,text\n' + BODY, "1 row above"),
        ("id,What could we do better next time?\n" + BODY, "What could we do"),
        (delimited([("Response ID", "Why?"), IMPORT_IDS], ("id", "Q1")) + BODY, "2 more header"),
        ("id,Why did you leave?\n,Open-Ended Response\n" + BODY, "1 more header"),
        (delimited(PROSE[:5]) + delimited(PROSE[5:]), "Skipped 1 row"),
        (delimited(PROSE, delimiter="|"), "16 rows"),
        (delimited(PROSE, lineterminator="\r\r\n"), "16 rows"),
        (delimited(PROSE, doublequote=False, escapechar="\\"), "16 rows"),
        (delimited(PROSE).replace(',"The', ', "The').replace("id,text", "id, text"), "16 rows"),
    ],
    ids=lambda value: value[:24],
)
def test_what_tools_write_around_a_table_is_skipped_and_told(tmp_path, content, told):
    assert read(path := saved(tmp_path / "a.csv", content)) == PROSE
    assert told in account(path)


@pytest.mark.parametrize("delimiter", "\t,;")
def test_a_table_may_be_saved_as_txt(tmp_path, delimiter):
    assert read(saved(tmp_path / "a.txt", delimited(ROWS, delimiter=delimiter), "utf-16")) == ROWS


def test_any_delimiter_can_be_given(tmp_path):
    path = saved(tmp_path / "a.csv", delimited(ROWS, delimiter="^"))
    assert read(path, delimiter="^") == ROWS
    assert read(saved(path, delimited(ROWS, delimiter="\t")), delimiter="tab") == ROWS
    with pytest.raises(InputError, match="--delimiter must be one character"):
        read(path, delimiter="::")


def test_references_and_repeated_names_are_not_taken_for_the_text(tmp_path):
    cited = "; ".join(f"Writer {x}., A long study of it, Journal, (2001)" for x in "ABCDEF")
    rows = [(name, text, f"{cited} {name}") for name, text in PROSE]
    assert read(saved(tmp_path / "a.csv", delimited(rows, ("id", "Résumé", "Sources")))) == PROSE
    rows = [("0", "Blue desk lamp", "")] * 3000 + [(x, "Oak side table", y) for x, y in PROSE]
    assert read(saved(tmp_path / "a.csv", delimited(rows, ("id", "a", "b"))))[3000:] == PROSE


def test_a_bad_byte_spoils_only_its_own_letter(tmp_path):
    path = saved(tmp_path / "a.csv", delimited(ROWS).encode() + b"9,Caf\xe9 noir\r\n")
    assert read(path) == [*ROWS, ("9", "Caf\ufffd noir")]
    assert "in 1 row: id '9'" in account(path)
    with pytest.raises(InputError, match="--encoding"):
        read(path, encoding="utf-8")


def test_the_first_accent_may_come_late(tmp_path):
    rows = [("0", "plain " * 200)] * 2000 + ROWS
    assert read(saved(tmp_path / "a.csv", delimited(rows), "cp1252"))[2000:] == ROWS


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_compressed_files(tmp_path):
    content = delimited(ROWS, delimiter=";").encode("cp1252")
    packers = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
    for suffix, pack in (packers | {"zst": lambda x: pa.compress(x, "zstd", asbytes=True)}).items():
        assert read(saved(tmp_path / f"a.csv.{suffix}", pack(content))) == ROWS
    assert read(zipped(tmp_path / "a.zip", {"x/a.csv": content, "__MACOSX/._a.csv": ""})) == ROWS
    parquet = pd.DataFrame(ROWS, columns=["id", "text"]).to_parquet()
    assert read(zipped(tmp_path / "a.zip", {"a.parquet": parquet})) == ROWS
    with pytest.raises(InputError, match=r"'a.csv', 'b.csv'"):
        read(zipped(tmp_path / "a.zip", {"a.csv": content, "b.csv": content}))
    with pytest.raises(InputError, match="cannot be read"):
        read(saved(tmp_path / "a.csv.gz", gzip.compress(content)[:-20]))


def test_limits_are_named(tmp_path, monkeypatch):
    cell = "x" * (streams.MAX_CHARACTERS + 1)
    with pytest.raises(InputError, match=r"line 3 .* 20,000,000 characters"):
        read(saved(tmp_path / "a.csv", f'id,text\n1,a\n2,"{cell}"\n'))
    pd.DataFrame(ROWS).to_excel(tmp_path / "a.xlsx")
    monkeypatch.setattr(streams, "MAX_UNSTREAMED", 2**10)
    with pytest.raises(InputError, match="limit for a file that is read whole"):
        read(tmp_path / "a.xlsx")


def test_the_sheet_is_the_one_with_data_or_the_one_named(tmp_path):
    def book(**sheets):
        with pd.ExcelWriter(path := tmp_path / "a.xlsx") as writer:
            for name, rows in sheets.items():
                pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
        return path

    table = [("id", "text"), *PROSE]
    assert read(path := book(About=[["Exported today"]], Data=table)) == PROSE
    assert "Skipped 'About'" in account(path)
    with pytest.raises(InputError, match=r"--sheet.*'May', 'June'"):
        read(path := book(May=table, June=table[:3]))
    assert read(path, sheet="june") == PROSE[:2]


def test_parquet_structs_lists_and_zones(tmp_path):
    evening = datetime(2020, 12, 31, 20, tzinfo=timezone(timedelta(hours=-8)))
    row = {"id": 7, "fields": {"body": "a b"}, "tags": ["x", "y"], "at": evening}
    pd.DataFrame([row]).to_parquet(tmp_path / "a.parquet")
    found = documents(tmp_path / "a.parquet", label_column="tags", date_column="at")
    assert list(found) == ["a b"]
    assert [found.fields()[x][0] for x in ("ids", "labels")] == ["7", "x, y"]
    assert found.fields()["dates"].tolist() == [datetime(2020, 12, 31, 20)]


@pytest.mark.parametrize(
    "content",
    [
        "FN Export\nVR 1.0\n"
        + "PT J\nTI Oil\nAB It is\n   thick.\nPY 2020\nUT W1\nER\n\n" * 2
        + "EF",
        "TY  - JOUR\nT1  - Oil\nAB  - It is thick.\nPY  - 2020\nID  - W1\nER  - \n\n" * 2,
        "PMID- W1\nTI  - Oil\nAB  - It is\n      thick.\nPT  - Journal Article\n\n" * 2,
    ],
    ids=["web-of-science", "ris", "pubmed"],
)
def test_a_tagged_record_is_a_document(tmp_path, content):
    assert read(saved(tmp_path / "a.txt", content)) == [("W1", "Oil\nIt is thick.")] * 2


def test_ascii_bytes_may_be_colour_codes_or_japanese(tmp_path):
    assert texts(saved(tmp_path / "a.txt", "\x1b[32mok\x1b[0m")) == ["\x1b[32mok\x1b[0m"]
    assert texts(saved(tmp_path / "a.txt", "今日は晴れです", "iso2022_jp")) == ["今日は晴れです"]
