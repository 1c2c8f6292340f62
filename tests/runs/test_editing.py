import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from tests.commands import contents, table, topicstrata
from tests.reviews import reviews
from topicstrata import TopicModel

TABLES = "topics.csv", "documents.csv"


def leaf_of(run, row):
    return table(run / "documents.csv")["topic_1"][row]


def test_edits_reach_every_output_and_can_be_undone(run, source, tmp_path):
    before, late, damaged, battery = contents(run), *(leaf_of(run, row) for row in (0, 1, 9))
    topicstrata("report", run, "--figures", "svg")
    topicstrata("edit", run, "--merge", f"{late},{damaged}", "--rename", late, "=Shipping <b>")
    topicstrata("edit", run, "--drop", battery, "--split", late, "--rename", "L1-6", "Parcels")
    topics, documents = (table(run / name) for name in TABLES)
    assert {late, damaged, battery}.isdisjoint(topics["id"])
    assert {leaf_of(run, 0), leaf_of(run, 1)} == {"L1-6", "L1-7"}
    assert set(documents["name"][documents["topic_1"] == "L1-6"]) == {"Parcels"}
    assert topics.groupby("level")["documents"].sum().tolist() == [239, 239]
    assert all(
        "Parcels" in (run / x).read_text("utf-8") for x in ("report.html", "figures/tree.svg")
    )

    topicstrata("apply", run, source, "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (run / "documents.csv").read_bytes()
    model = TopicModel.load(run / "model")
    assert model.topics()["documents"].tolist() == topics["documents"].tolist()
    assert contents(run / "model").keys() == {x[6:] for x in before if x.startswith("model/")}

    topicstrata("edit", run, "--undo")
    assert "'=Shipping <b>" in table(run / "documents.csv")["name"].tolist()
    topicstrata("edit", run, "--undo")
    assert all((run / name).read_bytes() == before[name] for name in TABLES)


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (["--rename", "L0-0", "Fine", "--drop", "L7-7"], "no topic 'L7-7'"),
        (["--merge", "L0-0,L1-1"], "different levels"),
        (["--merge", "L1-1,l1-1"], "two or more different"),
        (["--move", "L1-0", "L1-1"], "only under a topic of level 0"),
        (["--move", "L0-0", "L0-1"], "top level"),
        (["--drop", "L0-0", "--drop", "L0-1"], "no topic would be left"),
        (["--rename", "L0-0", " "], "cannot be empty"),
        (["--undo"], "no edit to undo"),
        ([], "Give --undo"),
    ],
)
def test_an_impossible_edit_changes_nothing(run, edits, message):
    before = contents(run)
    with pytest.raises(SystemExit, match=message):
        topicstrata("edit", run, *edits)
    assert contents(run) == before


def test_a_file_of_edits_is_for_one_state_of_one_run(run, tmp_path):
    state, path = TopicModel.load(run / "model").taxonomy_.state, tmp_path / "edits.json"
    edits = [{"rename": "L0-0", "name": "First"}]
    path.write_text(json.dumps({"state": "0" * len(state), "edits": edits}))
    with pytest.raises(SystemExit, match="another run"):
        topicstrata("edit", run, "--from", path)
    path.write_text(json.dumps({"state": state, "edits": edits}))
    topicstrata("edit", run, "--from", path)
    assert table(run / "topics.csv")["name"][0] == "First"
    with pytest.raises(SystemExit, match="earlier state"):
        topicstrata("edit", run, "--from", path)
    path.write_text(json.dumps([{"delete": "L0-0"}]))
    with pytest.raises(SystemExit, match="is not an edit"):
        topicstrata("edit", run, "--from", path)


def test_only_a_split_or_an_export_needs_the_input(run, source, tmp_path):
    record = json.loads((run / "input.json").read_text())
    moved = shutil.copy(source, tmp_path / "moved.csv")
    hidden = source.rename(source.with_suffix(".away"))
    try:
        topicstrata("edit", run, "--drop", "L1-0", "--merge", "L1-1,L1-2")
        for command in (
            ["edit", run, "--split", "L1-1"],
            ["export", run, "--out", tmp_path / "a.csv"],
        ):
            with pytest.raises(SystemExit, match=r"has moved.*--input"):
                topicstrata(*command)
    finally:
        hidden.rename(record["source"]["paths"][0])
    topicstrata("edit", run, "--split", "L1-1", "--input", moved)
    moved.write_text(moved.read_text().replace("parcel", "packet"))
    with pytest.raises(SystemExit, match="has changed since the fit"):
        topicstrata("export", run, "--out", tmp_path / "a.csv")


def test_an_input_that_moves_with_its_run_is_found(fitted_once, tmp_path):
    moved = fitted_once.rename(tmp_path / "project")
    try:
        topicstrata("export", moved / "run", "--out", tmp_path / "all.csv")
    finally:
        moved.rename(fitted_once)
    assert len(table(tmp_path / "all.csv")) == 240


def test_edits_that_python_saves_into_a_run_reach_its_tables_with_report(run, source):
    texts = pd.read_csv(source)["review"]
    TopicModel.load(run / "model").split("L1-0", texts).rename("L1-7", "Half").save(run / "model")
    topicstrata("report", run)
    assert "Half" in table(run / "documents.csv")["name"].tolist()


def test_an_edit_imports_no_model(run):
    program = (
        "import sys; sys.modules.update(torch=None, sklearn=None, matplotlib=None)\n"
        "from topicstrata.cli.main import main; main(sys.argv[1:])"
    )
    edits = "--drop", "L1-0", "--split", "L1-1"
    subprocess.run([sys.executable, "-c", program, "edit", run, *edits], check=True)
    assert "L1-0" not in table(run / "topics.csv")["id"].tolist()


def test_apply_gives_the_same_table_in_batches_and_for_unreadable_texts(
    run, source, tmp_path, monkeypatch
):
    rows = pd.concat([pd.read_csv(source, dtype=str)] * 10)
    rows.iloc[1024:2048, 1] = "?"
    rows.to_csv(tmp_path / "long.csv", index=False)
    topicstrata("apply", run, tmp_path / "long.csv", "--out", tmp_path / "whole.csv")
    monkeypatch.setattr("topicstrata.data.readers.documents.ROWS_PER_BATCH", 1000)
    topicstrata("apply", run, tmp_path / "long.csv", "--out", tmp_path / "parts.csv")
    whole, parts = (pd.read_csv(tmp_path / name) for name in ("whole.csv", "parts.csv"))
    pd.testing.assert_frame_equal(parts, whole, atol=1e-4)
    assert len(parts) == 2400


def test_apply_says_what_grew_and_shrank(run, tmp_path, capsys):
    topicstrata("edit", run, "--rename", leaf_of(run, 2), "Refunds")
    later = reviews(200, 1, ("refund", "refund", "late", "damaged", "battery", "screen", "refund"))
    later.rename(columns={"text": "review"}).to_csv(tmp_path / "later.csv", index=False)
    capsys.readouterr()
    topicstrata("apply", run, tmp_path / "later.csv", "--out", tmp_path / "new.csv")
    grew, shrank = capsys.readouterr().out.split("Grew")[1].split("Shrank")
    assert "Refunds" in grew
    assert f"0.0%       0  {leaf_of(run, 5)}" in shrank
