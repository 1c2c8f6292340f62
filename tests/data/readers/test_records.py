import json

import pandas as pd
import polars as pl
import pytest

from tests.reading import PROSE, account, documents, read, saved, texts
from topicstrata.errors import InputError

FRAME = pd.DataFrame(PROSE, columns=["id", "text"])
RECORDS, TEXTS = FRAME.to_dict("records"), [text for _, text in PROSE]
SHAPES = {
    **{x: FRAME.to_json(orient=x) for x in ("columns", "index", "split", "table", "records")},
    **{f"{x} by id": FRAME.set_index("id").to_json(orient=x) for x in ("columns", "index")},
    "lists": json.dumps(FRAME.to_dict("list")),
    "grid": json.dumps([("id", "text"), *PROSE]),
    "mapping": json.dumps(dict(PROSE)),
    "wrapped": json.dumps({"id": "page 1", "data": RECORDS, "errors": []}, indent=1),
    "deep": json.dumps({"took": 3, "hits": {"total": 16, "hits": RECORDS}}),
    "deep only": json.dumps({"response": {"docs": RECORDS}, "header": {"status": 0}}),
    "described": json.dumps({"description": "All of them", "tags": ["a"], "reviews": RECORDS}),
    "pretty stream": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "pages": f"{json.dumps(RECORDS[:5])}\n{json.dumps(RECORDS[5:])}\n",
    "nested": "\n".join(json.dumps({"id": x, "fields": {"body": y}}) for x, y in PROSE),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_rows(tmp_path, shape):
    assert read(saved(tmp_path / "a.json", SHAPES[shape])) == PROSE


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(TEXTS),
        json.dumps({"text": TEXTS}),
        json.dumps({"count": 16, "posts": TEXTS}),
        "\n".join(map(json.dumps, TEXTS)),
        FRAME.to_json(orient="values"),
        FRAME["text"].to_json(),
    ],
    ids=range(6),
)
def test_strings_are_texts(tmp_path, content):
    assert texts(saved(tmp_path / "a.json", content)) == TEXTS


@pytest.mark.parametrize("more", [{}, {"tags": ["a"]}, {"replies": [{"by": "x"}]}, {"a": {"b": 1}}])
def test_one_record_is_one_row(tmp_path, more):
    path = saved(tmp_path / "a.jsonl", json.dumps(RECORDS[0] | more))
    assert read(path) == PROSE[:1]


def test_several_lists_need_a_choice(tmp_path):
    path = saved(tmp_path / "a.json", json.dumps({"train": RECORDS[:9], "test": RECORDS[9:]}))
    with pytest.raises(InputError, match=r"--sheet KEY.*'train', 'test'"):
        read(path)
    assert read(path, sheet="test") == PROSE[9:]
    assert "Skipped 'train'" in account(path, sheet="test")


@pytest.mark.parametrize("depth", [101, 2000, 200_000])
@pytest.mark.parametrize("brackets", [('{"a":', "}"), ("[", "]")])
def test_deep_nesting_is_refused(tmp_path, depth, brackets):
    value = f"{brackets[0] * depth}1{brackets[1] * depth}"
    with pytest.raises(InputError, match="more than 100 deep"):
        read(saved(tmp_path / "a.jsonl", f'{{"text": "a", "b": {value}}}\n' * 2))


def test_a_new_key_in_each_row_does_not_widen_the_table(tmp_path):
    lines = (json.dumps({"body": f"text number {i}", f"k{i}": "x"}) for i in range(3000))
    found = documents(saved(tmp_path / "a.jsonl", "\n".join(lines)), label_column="k2999")
    assert pl.concat(found.tables()).shape == (3000, 102)
    assert found.fields()["labels"][-1] == "x"
    assert "Skipped 2,899 rare keys." in found.account()


def test_a_broken_array_names_its_line(tmp_path):
    with pytest.raises(InputError, match="Line 3 "):
        read(saved(tmp_path / "a.json", '[\n{"text": "a"},\n{"text": b}\n]'))
