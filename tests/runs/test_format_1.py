"""`saved/v1/run` is as 0.1.0 wrote it from `posts.csv`, less its page and its checkpoint."""

import shutil

import pandas as pd
import pytest

from tests.commands import read, table, topicstrata
from tests.programs import ROOT
from topicstrata import TopicModel

SAVED = ROOT / "tests" / "saved" / "v1"
POSTS = SAVED / "posts.csv"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(SAVED / "run", tmp_path / "run")


def assert_same(path, name):
    saved = pd.read_csv(SAVED / "run" / name)
    pd.testing.assert_frame_equal(pd.read_csv(path)[saved.columns], saved, atol=1e-4)


def test_it_gives_the_same_answers(old, tmp_path):
    topicstrata("apply", old, POSTS, "--out", tmp_path / "new.csv")
    assert_same(tmp_path / "new.csv", "documents.csv")
    model = TopicModel.load(old / "model")
    model.save(tmp_path / "again")
    texts = table(POSTS)["text"]
    assert (
        TopicModel.load(tmp_path / "again")
        .document_topics(texts)
        .equals(model.document_topics(texts))
    )
    topicstrata("edit", old, "--rename", "L0-0", "Mine")
    assert "Mine" in (old / "report.html").read_text("utf-8")
    topicstrata("edit", old, "--undo")
    for name in ("topics.csv", "documents.csv"):
        assert_same(old / name, name)


def test_its_page_keeps_its_quotes_unless_they_had_been_removed(old, tmp_path):
    quote = read(old / "explorer.json")["documents"][-1][0]["excerpt"]
    bare = shutil.copytree(old, tmp_path / "bare")
    (bare / "report.html").write_text('{"topics": [{"id": "L0-0"}], "documents": [[{"id": "1"}]]}')
    for run in (old, bare):
        topicstrata("report", run)
    assert quote in (old / "report.html").read_text("utf-8")
    assert quote not in (bare / "report.html").read_text("utf-8")


def test_it_can_be_reshaped_and_exported_given_its_input(old, tmp_path):
    with pytest.raises(SystemExit, match="--input"):
        topicstrata("edit", old, "--drop", "L1-0")
    topicstrata("edit", old, "--drop", "L1-0", "--input", POSTS)
    topicstrata("export", old, "--out", tmp_path / "all.csv")
    assert set(table(tmp_path / "all.csv")["topic_1"]) == {"", "L1-1", "L1-2", "L1-3"}


def test_it_can_be_overwritten(old):
    topicstrata("fit", POSTS, "--out", old, "--overwrite", "--topics", "3", "--epochs", "2")
    assert read(old / "metrics.json")["topics"] == [3]
