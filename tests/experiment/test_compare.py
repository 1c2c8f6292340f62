import shutil
import subprocess
from dataclasses import asdict

import pandas as pd
import pytest

from topicstrata.cli.main import main
from topicstrata.experiment.attempts import note_failure, note_start
from topicstrata.models.nsem_gmhtm import NsemGmhtmOptions
from topicstrata.support.files import write_json


def write_run(folder, npmi, n_words=3997, split="test", **identity):
    usual = {"dataset": "20news", "model": "nsem_gmhtm", "sizes": None, "seed": 0, "options": {}}
    usual |= {"embeddings": "corpus 128", "documents": "x", "devices": 1, "excerpts": True}
    write_json(folder / "run.json", usual | identity)
    write_json(folder / "corpus.json", {"vocabulary_size": n_words})
    scores = {"topics": [8, 32, 128], "tu": 0.5, "specialization": [0.1, 0.2, 0.3]}
    scores |= {"npmi": npmi, "overlap": npmi, "embeddings": "corpus", "reference_split": split}
    write_json(folder / "metrics.json", scores)


def tables(sweep, *options):
    main(["compare", str(sweep), *options])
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
    text = tables(tmp_path)
    assert f"| 2 | corpus | 0.300 ± 0.141 {beside}" in text
    assert ("(Table 2), on the test documents" in text) == ("Table" in text) == (beside != "|")
    assert sorted(pd.read_csv(tmp_path / "results.csv")["ablation"]) == ["no_gmm", "none", "none"]
    assert r"0.300 $\pm$ 0.141" in (tmp_path / "tables.tex").read_text()
    assert len(list(tmp_path.glob(f"plots/{dataset}/*.svg"))) == 4


def test_an_outside_corpus_that_all_rows_share_is_named_once(tmp_path):
    for model in ("etm", "lda"):
        write_run(tmp_path / model, 0.2, model=model, reference="my wiki 0123456789ab")
    text = tables(tmp_path, "--scores", "npmi")
    assert "test documents (outside corpus: my wiki)" in text and "reference=" not in text
    write_run(tmp_path / "hdp", 0.2, model="hdp")
    assert "| etm reference=my wiki 0123456789ab |" in tables(tmp_path, "--scores", "npmi")


def test_jobs_without_results_show_as_such(tmp_path):
    for name, model, seed in [("a", "etm", 0), ("b", "etm", 1), ("c", "lda", 0), ("d", "lda", 1)]:
        write_run(tmp_path / name, 0.2, model=model, seed=seed)
    (tmp_path / "d" / "metrics.json").unlink()
    note_start(tmp_path / "e", "model=hdp")
    note_failure(tmp_path / "e", "No memory")
    text = tables(tmp_path)
    assert "| lda | 8/32/128 | 1 of 2 |" in text
    assert "| d | d | unfinished | | model=hdp | e | failed |" in text


def test_runs_that_differ_in_more_than_the_seed_are_kept_apart(tmp_path):
    changes = [{}, {"embeddings": "corpus 64"}, {"devices": 2}, {"documents": "y"}, {}]
    for number, change in enumerate(changes):
        write_run(tmp_path / str(number), number / 10, **change)
    text = tables(tmp_path).partition("###")[2]
    assert "±" not in text
    assert all(label in text for label in ("vectors=corpus 64", "devices=2", "documents=y"))


def test_runs_of_other_code_or_other_options_are_never_averaged(tmp_path):
    today = asdict(NsemGmhtmOptions())
    write_run(tmp_path / "format 1", 0.1)
    write_run(tmp_path / "new", 0.2, seed=1, code="b", options=today, unusual=[])
    write_run(tmp_path / "old", 0.3, seed=2, code="a", options=today, unusual=[])
    narrow = {"options": today | {"hidden": 7}, "unusual": ["hidden"]}
    write_run(tmp_path / "other option", 0.4, seed=3, code="a", **narrow)
    text = tables(tmp_path).partition("###")[2]
    assert "±" not in text
    for name in ("code=0.1.0", "code=a", "code=b", "hidden=7 code=a"):
        assert f"| nsem_gmhtm {name} |" in text


def test_validation_and_test_scores_have_tables_of_their_own(tmp_path):
    write_run(tmp_path / "a", 0.1)
    write_run(tmp_path / "b", 0.2, split="validation", documents="y")
    test, validation = tables(tmp_path, "--scores", "npmi").split("###")[1:]
    assert "on the test documents" in test and "0.100" in test and "0.200" not in test
    assert "on the validation documents" in validation and "0.200" in validation


def test_the_best_is_bold_and_those_surely_worse_are_marked(tmp_path):
    # Against etm, t is 17.3 for lda (p = 0.003), 4.9 for hdp (p = 0.039) and 1.1 for traco.
    # Holm's correction asks 0.025 of the second of three.
    values = {"etm": [50, 60, 70], "lda": [41, 50, 59], "hdp": [44, 56, 62], "traco": [30, 62, 66]}
    for model, by_seed in (values | {"hlda": [10, 20]}).items():
        for seed, x in enumerate(by_seed):
            write_run(tmp_path / f"{model}{seed}", x / 100, dataset="d", model=model, seed=seed)
    text = tables(tmp_path, "--scores", "npmi")
    assert "**0.600 ± 0.100**" in text
    assert text.partition("###")[2].count("†") == 1 and "0.500 ± 0.090†" in text
    text = tables(tmp_path, "--scores", "overlap", "--runs", "etm", "*lda")
    assert "**0.150 ± 0.071**" in text and "hdp" not in text
    with pytest.raises(SystemExit, match="No run has the score 'nmpi'"):
        tables(tmp_path, "--scores", "nmpi")


@pytest.mark.parametrize("name", ["results.csv", "tables.md", "plots/20news/specialization.svg"])
@pytest.mark.parametrize("was_written", [False, True])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name, was_written):
    write_run(tmp_path / "run", 0.1)
    if was_written:
        assert tables(tmp_path) == tables(tmp_path)
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("Mine")
    with pytest.raises(SystemExit, match="would be replaced"):
        tables(tmp_path)
    main(["compare", str(tmp_path), "--out", str(tmp_path / "elsewhere")])
    assert (tmp_path / name).read_text() == "Mine"
    assert (tmp_path / "elsewhere" / name).exists()


def test_the_outputs_of_format_1_are_replaced(tmp_path):
    write_run(tmp_path / "run", 0.1)
    tables(tmp_path)
    (tmp_path / ".written.json").unlink()
    (tmp_path / "tables.tex").write_text("\\begin{table}\n\\caption{20news: Cost (Table 8)}")
    write_run(tmp_path / "run", 0.2)
    assert "0.200" in tables(tmp_path)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs LaTeX.")
def test_the_latex_compiles_alone_and_in_a_paper(tmp_path):
    for npmi in (0.1, 0.2):
        write_run(tmp_path / str(npmi), npmi, dataset="R&D_#1 é 新闻", options={"x": [f"{npmi}%"]})
    tables(tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{tables}\typeout{It goes on}\end{document}"
    )
    for name in ("tables", "paper"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        subprocess.run(command, cwd=tmp_path, check=True)
    assert "It goes on" in (tmp_path / "paper.log").read_text("latin-1")
