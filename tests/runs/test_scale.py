"""What a very large corpus goes through, with the sizes at which that starts made small."""

import re
from io import StringIO

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import LocalCluster

from tests.commands import read, table, topicstrata
from tests.programs import ROOT
from tests.reviews import reviews
from tests.runs.conftest import COLUMNS, QUICK
from topicstrata import TopicModel
from topicstrata.data.readers import dates, documents
from topicstrata.data.text import stream
from topicstrata.fitting import inference
from topicstrata.runs import exports
from topicstrata.support import arrays, progress, spool
from topicstrata.taxonomy import evaluation, growing


@pytest.fixture
def in_parts(monkeypatch):
    def start():
        monkeypatch.setattr(arrays, "ROWS_PER_SPAN", 70)
        monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 100)
        monkeypatch.setattr(stream, "CHARACTERS_PER_CHUNK", 10_000)
        monkeypatch.setattr(dates, "DATES_PER_PART", 50)
        monkeypatch.setattr(progress, "MANY_DOCUMENTS", 100)
        monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)

    return start


def outputs(run):
    topicstrata("edit", run, "--split", "L1-0", "--drop", "L1-1")
    topicstrata("export", run, "--out", run / "export.csv")
    quotes = read(run / "explorer.json")["quotes"]
    return quotes, *((run / f"{x}.csv").read_text() for x in ("topics", "documents", "export"))


def test_parts_on_disk_give_the_same_results(run, source, tmp_path, in_parts, capsys):
    whole = outputs(run)
    assert "documents" not in capsys.readouterr().err
    in_parts()
    topicstrata("fit", source, "--out", tmp_path / "parts", *COLUMNS, *QUICK)
    shown = capsys.readouterr().err
    assert "Reading: 240 documents" in shown and "Writing: 70 of 240 documents" in shown
    assert outputs(tmp_path / "parts") == whole


@pytest.fixture
def long_file(tmp_path, monkeypatch):
    """Of several batches."""
    monkeypatch.setattr(documents, "ROWS_PER_BATCH", 1)
    monkeypatch.setattr(documents, "CHUNKS_PER_TABLE", 1)
    rows = reviews().sample(2500, replace=True, random_state=0).assign(id=range(7, 2507))
    rows.to_csv(path := tmp_path / "long.csv", index=False)
    return path, rows


def test_own_vectors_and_exports_follow_their_rows_through_batches(long_file, tmp_path):
    (path, rows), run, out = long_file, tmp_path / "long", tmp_path / "out.csv"
    np.save(tmp_path / "v.npy", vectors := np.random.default_rng(0).normal(size=(2500, 4)))
    given = "--document-vectors", tmp_path / "v.npy"
    topicstrata("fit", path, "--out", run, "--topics", "2,6", "--epochs", "1", *given)
    topicstrata("apply", run, path, "--out", out, *given)
    places = table(run / "documents.csv")
    assert table(out)["topic_1"].equals(places["topic_1"])
    assert table(out)["fit"].tolist() == pytest.approx(places["fit"].tolist(), abs=1e-4)
    topicstrata("export", run, "--out", tmp_path / "all.csv")
    exported = table(tmp_path / "all.csv")
    assert exported["text"].tolist() == rows["text"].tolist()
    assert exported[["id", "topic_1"]].equals(places[["id", "topic_1"]])

    vectors[2400] = np.nan
    np.save(tmp_path / "v.npy", vectors)
    with pytest.raises(SystemExit, match="row 2,401 is not"):
        topicstrata("apply", run, path, "--out", tmp_path / "none.csv", *given)
    assert not (tmp_path / "none.csv").exists()


def test_a_workbook_past_its_limit_is_refused(run, source, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "MAX_DOCUMENTS", 239)
    out = tmp_path / "a.xlsx"
    for command in (["export", run], ["apply", run, source]):
        with pytest.raises(SystemExit, match=r"at most 239 documents.*\.csv"):
            topicstrata(*command, "--out", out)
    assert not out.exists()
    topicstrata("export", run, "--topic", "L1-0", "--out", out)
    assert out.exists()


def test_a_sample_is_learned_and_scored_and_all_are_placed(corpus, monkeypatch):
    monkeypatch.setattr(growing, "MOST_LEARNED", 300)
    monkeypatch.setattr(evaluation, "MOST_SCORED", 60)
    monkeypatch.setattr(inference, "MOST_CLASSIFIED", 250)
    model = TopicModel(n_topics=len(set(corpus.labels))).fit(corpus)
    assert model.fitted_.shape["n_documents"] == 300
    assert model.topics()["documents"].sum() == len(corpus)
    scores = model.evaluate(corpus)
    assert min(scores["accuracy"], scores["purity"]) > 0.9


def test_the_example_for_dask_gives_the_table_of_apply(run, source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topicstrata("edit", run, "--drop", "L1-1", "--rename", "L1-0", "Mine")
    topicstrata("apply", run, source, "--out", "applied.csv")
    rows = table(source).rename(columns={"review": "text"})
    dd.from_pandas(rows, npartitions=3).to_parquet("texts")
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/scale.md").read_text(), re.DOTALL)
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        dask.config.set({"scheduler-address": cluster.scheduler_address}),
    ):
        exec(example, {"__name__": "__main__"})
    applied = pd.read_csv("applied.csv", dtype={"id": str})
    found = pd.read_csv(StringIO(pd.read_parquet("topics").to_csv(index=False)), dtype={"id": str})
    pd.testing.assert_frame_equal(found, applied, rtol=1e-4)
