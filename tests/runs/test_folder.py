"""Nothing of the user's is lost, and a run's files change together or not at all."""

import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.commands import contents, read, table, topicstrata
from tests.reviews import reviews
from topicstrata import TopicModel
from topicstrata.errors import InputError
from topicstrata.models.nsem_gmhtm import NsemGmhtm
from topicstrata.runs.folder import RESULTS

PAPERS = "--model", "nsem_gmhtm", "--topics", "2,3", "--epochs", "4"


@pytest.mark.parametrize("name", ["corpus.json", "run.json", "explorer.json", "topics.csv"])
def test_an_input_in_the_runs_folder_is_never_replaced(tmp_path, name):
    rows, path = reviews(30), tmp_path / name
    rows.to_json(path, orient="records") if name.endswith("json") else rows.to_csv(path)
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match="is an input"):
        topicstrata("fit", path, "--out", tmp_path, "--overwrite")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", [*RESULTS, "checkpoints/last.ckpt", "model"])
def test_a_file_that_no_run_wrote_is_never_replaced(source, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(SystemExit, match="another folder"):
        topicstrata("fit", source, "--out", tmp_path, "--overwrite")
    assert contents(tmp_path) == {name: b'{"mine": 1}'}


def test_a_table_that_the_user_has_typed_in_is_theirs(run):
    with (run / "topics.csv").open("a") as file:
        file.write("my own remark\n")
    before = contents(run)
    with pytest.raises(SystemExit, match=r"topics\.csv has been changed"):
        topicstrata("edit", run, "--rename", "L0-0", "Mine")
    assert contents(run) == before


def test_the_other_commands_replace_only_their_own_files(run, source, tmp_path):
    mine = tmp_path / "mine.csv", tmp_path / "mine.xlsx", run / "figures" / "tree.svg"
    for path in (*mine, tmp_path / "model.json"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("id,text\n")
    before = contents(tmp_path)
    for out in (*mine[:2], source, run / "documents.csv"):
        for command in (["apply", run, source], ["export", run]):
            with pytest.raises(SystemExit, match="another name"):
                topicstrata(*command, "--out", out, "--overwrite")
    with pytest.raises(SystemExit, match=r"tree\.svg is not a run's"):
        topicstrata("report", run, "--figures", "svg")
    with pytest.raises(InputError, match="not a saved model"):
        TopicModel.load(run / "model").save(tmp_path)
    assert contents(tmp_path) == before
    for command in (["apply", run, source], ["export", run]):
        for out in (tmp_path / f"{command[0]}.csv", tmp_path / f"{command[0]}.xlsx"):
            topicstrata(*command, "--out", out)
            with pytest.raises(SystemExit, match="add --overwrite"):
                topicstrata(*command, "--out", out)
            topicstrata(*command, "--out", out, "--overwrite")


def test_the_old_run_stays_whole_until_the_new_one_is_and_the_new_one_resumes(
    run, source, monkeypatch
):
    topicstrata("report", run, "--figures", "svg")
    (run / "notes.txt").write_text("mine")
    before, command = contents(run), ["fit", source, "--out", run, "--overwrite", *PAPERS]
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="carry on"):
        patch.setattr("topicstrata.runs.run.write_csv", Mock(side_effect=KeyboardInterrupt))
        topicstrata(*command)
    (checkpoint,) = set(contents(run)) - set(before)
    assert checkpoint.endswith(".ckpt")
    assert before.items() <= contents(run).items()

    monkeypatch.setattr(NsemGmhtm, "loss_terms", lambda *_: pytest.fail("It trained again."))
    topicstrata(*command)
    assert read(run / "metrics.json")["topics"] == [2, 3]
    assert len(table(run / "topics.csv")) == 5
    assert not (run / "figures").exists()
    assert (run / "notes.txt").read_text() == "mine"
    assert [len(list(run.glob(x))) for x in ("checkpoints/*", "model/*")] == [1, 2]


@pytest.mark.parametrize("n_moves", [0, 3, 6])
def test_a_change_that_is_cut_short_is_completed_by_the_next_command(
    run, source, tmp_path, monkeypatch, n_moves
):
    whole = shutil.copytree(run, tmp_path / "whole")
    topicstrata("edit", whole, "--drop", "L1-0")
    moves, replace = iter(range(n_moves)), Path.replace

    def dying(path, target):
        if ".ready" in path.parts and next(moves, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", dying)
        topicstrata("edit", run, "--drop", "L1-0")
    topicstrata("apply", run, source, "--out", tmp_path / "new.csv")
    found, expected = contents(run), contents(whole)
    assert found.keys() == expected.keys()
    differing = {name for name in found if found[name] != expected[name]}
    assert differing == {"input.json", ".written.json"}  # They record where the run is.


def test_excerpts_once_removed_stay_out_until_asked_for(run):
    def shows_text():
        return " of my " in (run / "report.html").read_text("utf-8")

    assert shows_text()
    for command in (["report", "--no-excerpts"], ["report"], ["edit", "--split", "L1-0"]):
        topicstrata(command[0], run, *command[1:])
        assert not shows_text()
    topicstrata("report", run, "--excerpts")
    assert shows_text()


def test_a_run_without_excerpts_holds_no_text(source, tmp_path):
    topicstrata("fit", source, "--out", tmp_path, "--no-excerpts", *PAPERS)
    topicstrata("edit", tmp_path, "--split", table(tmp_path / "documents.csv")["topic_1"][0])
    assert not [name for name, data in contents(tmp_path).items() if b" of my " in data]
    with pytest.raises(SystemExit, match="kept none"):
        topicstrata("report", tmp_path, "--excerpts")
