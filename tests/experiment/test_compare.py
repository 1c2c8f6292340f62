import pandas as pd
import pytest

from topicstrata.cli.main import main
from topicstrata.support.files import write_json


def write_run(folder, npmi, n_words=3997, **identity):
    usual = {"dataset": "20news", "model": "nsem_gmhtm", "sizes": None, "seed": 0, "options": {}}
    usual |= {"embeddings": "corpus 128", "documents": "x", "devices": 1}
    write_json(folder / "run.json", usual | identity)
    write_json(folder / "corpus.json", {"vocabulary_size": n_words})
    scores = {"topics": [8, 32, 128], "tu": 0.5, "specialization": [0.1, 0.2, 0.3]}
    write_json(folder / "metrics.json", scores | {"npmi": npmi, "reference_split": "test"})


def tables(sweep):
    main(["compare", str(sweep)])
    return " ".join((sweep / "tables.md").read_text("utf-8").split())


@pytest.mark.parametrize(
    ("dataset", "n_words", "beside"),
    [("20news", 3997, "[0.307]"), ("20news", 5000, "|"), ("stand_in", 3997, "|")],
)
def test_seeds_are_averaged_and_the_paper_cited_only_on_its_corpora(
    tmp_path, dataset, n_words, beside
):
    for seed, npmi, options in [(0, 0.2, {}), (1, 0.4, {}), (0, 0.9, {"gmm": False})]:
        write_run(tmp_path / str(npmi), npmi, n_words, dataset=dataset, seed=seed, options=options)
    assert f"0.300 ± 0.141 {beside}" in tables(tmp_path)
    assert sorted(pd.read_csv(tmp_path / "results.csv")["ablation"]) == ["no_gmm", "none", "none"]
    assert r"0.300 $\pm$ 0.141" in (tmp_path / "tables.tex").read_text()
    assert len(list(tmp_path.glob(f"plots/{dataset}/*.svg"))) == 4


def test_an_unfinished_run_is_left_out_and_counted(tmp_path, capsys):
    for seed in (0, 1):
        write_run(tmp_path / str(seed), 0.2 + seed, seed=seed)
    (tmp_path / "1" / "metrics.json").unlink()
    assert "| 0.200 [0.307] |" in tables(tmp_path)
    assert "1 of the runs have not finished" in capsys.readouterr().out


def test_runs_that_differ_in_more_than_the_seed_are_kept_apart(tmp_path):
    changes = [{}, {"embeddings": "corpus 64"}, {"devices": 2}, {"documents": "y"}, {}]
    for number, change in enumerate(changes):
        write_run(tmp_path / str(number), number / 10, **change)
    text = tables(tmp_path).partition("###")[2]
    assert "±" not in text
    assert all(label in text for label in ("vectors=corpus 64", "devices=2", "documents=y"))
