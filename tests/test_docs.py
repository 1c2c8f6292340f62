"""The manual's examples run as they are written."""

import json
import re
import shlex
import shutil

import pandas as pd
import pytest

from benchmarks import results_page
from tests.commands import train
from tests.planted import N_TOPICS, recovered
from tests.programs import ROOT
from tests.reviews import reviews
from topicstrata import TopicModel, models
from topicstrata.cli.main import main
from topicstrata.experiment import sweep
from topicstrata.experiment.job import run_job
from topicstrata.experiment.main import CONF

SHORT = "trainer.max_epochs=1", "logger=none", "hydra.launcher.n_jobs=1"
SMALL = "dataset.packages=[sklearn]", "dataset.per_package=150"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def run_commands(page):
    """Training is cut short, and a run that would download is only composed."""
    for line in "".join(examples(page, "sh")).splitlines():
        match shlex.split(line, comments=True):
            case ["topicstrata", *arguments]:
                main(arguments)
            case ["python", "-m", "src.train", *overrides] if "dataset=nips" in overrides:
                train(*overrides, "--cfg", "job")
            case ["python", "-m", "src.train", *overrides]:
                train(*overrides, *SHORT, *SMALL)
            case other:
                assert other[0] == "make"


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sweep, "_run_process", lambda settings, at, _: run_job(settings, at))
    for seed, name in enumerate(["reviews.csv", "more-reviews.csv"]):
        reviews(seed=seed).to_csv(name, index=False)
    (tmp_path / "lists.txt").write_text("parcel courier\n")
    return tmp_path


def test_the_readme(workplace):
    run_commands("README.md")
    assert (workplace / "run" / "report.html").exists()


def test_the_page_on_your_own_texts(workplace):
    run_commands("docs/your-texts.md")
    exec(*examples("docs/your-texts.md", "python"), names := {})
    assert names["model"].topics()["name"][0] == "Shipping"
    assert len(pd.read_csv("topics.csv")) == 240


def corrected_themes():
    themes = pd.read_excel("themes.xlsx").set_index("Id")
    assert themes["Theme"][["L0-0", "L1-0"]].tolist() == ["Delivery", "Late or damaged parcels"]
    assert "L1-3" in themes.index and {"L1-1", "L1-2"}.isdisjoint(themes.index)
    return themes


def test_the_walk_to_a_workbook_and_its_notebook(workplace, monkeypatch):
    run_commands("docs/editing.md")
    themes = corrected_themes()
    assert len(pd.read_csv("parcels.csv")) == themes["Documents"]["L1-0"]
    assert "Late or damaged parcels" in set(pd.read_excel("next-month.xlsx")["name"])

    (workplace / "notebook").mkdir()
    monkeypatch.chdir((workplace / "reviews.csv").rename("notebook/reviews.csv").parent)
    cells, names = json.loads((ROOT / "docs/editing.ipynb").read_text("utf-8"))["cells"], {}
    for code in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        script = re.sub(r"!topicstrata (.*)", r"main('\1'.split())", code)
        exec(script, {"main": main}, names)
    assert corrected_themes().equals(themes)


def test_the_page_on_experiments(workplace):
    run_commands("docs/experiments.md")
    results = pd.read_csv("multirun/ablation/results.csv")
    assert results.groupby(["model", "ablation"]).size().tolist() == [1] * 8


def test_the_callbacks_and_the_logger_that_the_page_shows(workplace, corpus):
    exec(*examples("docs/experiments.md", "python"), {"texts": corpus})
    logged = pd.read_csv(*workplace.glob("logs/*/*/metrics.csv")).dropna(subset="val/loss")
    assert len(logged) == logged["val/loss"].argmin() + 6


def test_the_walk_from_a_new_model_to_a_table(workplace, monkeypatch):
    (workplace / "tiny.py").write_text(examples("docs/architecture.md", "python")[0], "utf-8")
    conf = shutil.copytree(CONF, workplace / "conf")
    (conf / "model" / "tiny.yaml").write_text(*examples("docs/architecture.md", "yaml"))
    (conf / "search" / "tiny.yaml").write_text(*examples("docs/tuning.md", "yaml"))
    tune = conf / "experiment" / "tune.yaml"
    tune.write_text(tune.read_text().replace("n_trials: 20", "n_trials: 2"))
    monkeypatch.setattr(models, "__path__", [*models.__path__, str(workplace)])
    monkeypatch.setattr("topicstrata.experiment.main.CONF", conf)
    run_commands("docs/tuning.md")
    results = pd.read_csv("multirun/final/results.csv")
    assert results["model"].tolist() == 3 * ["prodlda"] + 3 * ["tiny"]
    assert set(results["reference_split"]) == {"test"}
    assert "learning_rate=" in results["settings"].iloc[-1]


def test_each_option_of_a_group_that_the_page_lists_exists():
    table = (ROOT / "docs/experiments.md").read_text("utf-8").split("| Group |")[1].split("\n\n")[0]
    rows = [re.findall(r"`(\w+)`", row) for row in table.splitlines()[2:]]
    assert len(rows) == 9
    for group, *options in rows:  # test_train.py composes each of these files.
        assert set(options) <= {path.stem for path in CONF.glob(f"{group}/*.yaml")}


def test_the_model_that_the_guide_adds(corpus, corpus_folder, tmp_path, monkeypatch):
    (tmp_path / "tiny.py").write_text(*examples("docs/architecture.md", "python"), "utf-8")
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "tiny.yaml").write_text(*examples("docs/architecture.md", "yaml"))
    monkeypatch.setattr(models, "__path__", [*models.__path__, str(tmp_path)])
    train(
        *("--config-dir", tmp_path, "model=tiny", "model.batch_size=50", "topics.sizes=[2,8]"),
        *("dataset=folder", f"dataset.path={corpus_folder}", "logger=none"),
        f"hydra.run.dir={tmp_path / 'run'}",
    )
    assert len(recovered(TopicModel.load(tmp_path / "run" / "model").topic_word_)) == N_TOPICS


def test_the_results_page_holds_the_committed_results():
    page = results_page.PAGE.read_text("utf-8")
    assert set(re.findall(r"<!-- (\w+) -->", page)) == set(results_page.tables())
    assert results_page.filled(page) == page


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, heading in re.findall(
            r"\]\((?!http)([^)#]+)#?([^)]*)", page.read_text("utf-8")
        ):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
            if heading:
                text = (page.parent / target).read_text("utf-8").lower().replace("'", "")
                assert f"# {heading.replace('-', ' ')}\n" in text, f"{page.name}: {heading}"
