"""`score LISTS RUN`."""

import json
import math

import pandas as pd
import pytest

from tests.commands import quick, read, table, topicstrata, train
from tests.planted import as_texts, planted_corpus
from topicstrata.experiment.rivals import corpus_of

SCORES = "npmi", "npmi_strict", "c_v", "tu"


def score(capsys, folder, lines, *arguments):
    (folder / "lists.txt").write_text("\n".join(lines))
    capsys.readouterr()
    topicstrata("score", folder / "lists.txt", *arguments)
    return json.loads(capsys.readouterr().out)


@pytest.fixture
def texts(tmp_path):
    """With a word in two forms, and a stop word, which no vocabulary has."""
    rows = as_texts(planted_corpus(120))
    further = [("car the", "cars", "the", "")[row % 4] for row in range(len(rows))]
    frame = pd.DataFrame({"text": [f"{x} {y}" for x, y in zip(rows, further, strict=True)]})
    frame.to_csv(tmp_path / "texts.csv", index=False)
    return tmp_path / "texts.csv"


def fit(texts, run):
    topicstrata(
        "fit",
        texts,
        "--out",
        run,
        "--held-out",
        0.3,
        "--model",
        "lda",
        "--topics",
        4,
        "--epochs",
        20,
    )


@pytest.mark.parametrize("kind", ["fit", "prepared", "validation"])
def test_a_runs_own_lists_get_its_own_scores(capsys, tmp_path, texts, corpus_folder, kind):
    run = tmp_path / "run"
    if kind == "fit":
        fit(texts, run)
    elif kind == "prepared":
        train(*quick(corpus_folder), f"hydra.run.dir={run}")
    else:
        file = "dataset=file", f"dataset.path={texts}", "dataset.test=0.2", "validation=0.3"
        train(*file, *quick(None)[2:], f"hydra.run.dir={run}")
    scores = score(capsys, tmp_path, table(run / "topics.csv")["top_words"], run)
    own = read(run / "metrics.json")
    assert scores["reference_split"] == own["reference_split"]
    for name in SCORES:
        assert scores[name] == pytest.approx(own[name]) == scores["run"][name]
    assert len(corpus_of(run).train) == read(run / "corpus.json")["train_documents"]


def test_words_are_read_as_the_run_reads_them_or_else_as_typed(capsys, tmp_path, texts):
    fit(texts, run := tmp_path / "run")
    kinds = corpus_of(run).held_out.nonzero()[0] % 4
    car, the, both = (pd.Series(kinds).isin(x).mean() for x in ([0, 1], [0, 2], [0]))
    scores = score(capsys, tmp_path, ["Cars car the"], run)
    assert (scores["words_per_topic"], scores["unknown_words"]) == (2, 0)
    assert scores["npmi"] == pytest.approx(math.log(both / car / the) / -math.log(both), abs=1e-6)


def test_a_run_that_was_scored_on_a_sample_is_matched(capsys, tmp_path, texts, monkeypatch):
    monkeypatch.setattr("topicstrata.taxonomy.evaluation.MOST_SCORED", 20)
    fit(texts, run := tmp_path / "run")
    scores = score(capsys, tmp_path, table(run / "topics.csv")["top_words"], run)
    assert scores["npmi"] == pytest.approx(read(run / "metrics.json")["npmi"])


def test_an_input_that_has_moved_or_changed_is_noticed(capsys, tmp_path, texts):
    fit(texts, run := tmp_path / "run")
    moved = texts.rename(tmp_path / "moved.csv")
    with pytest.raises(SystemExit, match="has moved"):
        score(capsys, tmp_path, ["cata catb"], run)
    assert score(capsys, tmp_path, ["cata catb"], run, "--input", moved)["npmi"] > 0


def test_a_config_cannot_name_code_and_other_documents_are_refused(capsys, tmp_path, corpus_folder):
    train(*quick(corpus_folder), f"hydra.run.dir={(run := tmp_path / 'run')}")
    config = (run / "config.yaml").read_text()
    for old, new, message in [
        ("topicstrata.data.datasets.folder.read_folder", "os.mkdir", "does not call"),
        ("validation: 0.0", "validation: 0.5", "have changed"),
    ]:
        (run / "config.yaml").write_text(config.replace(old, new))
        with pytest.raises(SystemExit, match=message):
            score(capsys, tmp_path, ["cata catb"], run)
