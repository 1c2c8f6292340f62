import math
from dataclasses import fields

import pytest
from omegaconf import OmegaConf

from tests.commands import quick, read, train
from topicstrata.errors import TrainingError
from topicstrata.experiment import sweep
from topicstrata.experiment.job import run_job
from topicstrata.experiment.main import CONF
from topicstrata.models import model_class
from topicstrata.models.nsem_gmhtm import NsemGmhtm


@pytest.fixture
def tune(corpus_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "_run_process", lambda settings, at, _: run_job(settings, at))
    common = "-m", "experiment=tune", *quick(corpus_folder), f"hydra.sweep.dir={tmp_path}"
    return lambda *overrides: train(*common, "hydra.launcher.n_jobs=1", *overrides)


def results(folder):
    """The identity and the scores of each finished job."""
    paths = folder.glob("planted/*/metrics.json")
    return [(read(path.with_name("run.json")), read(path)) for path in paths]


@pytest.mark.parametrize(("objective", "pick"), [("perplexity", min), ("npmi*tu", max)])
def test_tuning_sees_validation_alone_resumes_and_its_best_is_tested(
    tune, tmp_path, capsys, objective, pick
):
    tune(f"objective={objective}", "hydra.sweeper.n_trials=2")
    capsys.readouterr()
    tune(f"objective={objective}", "hydra.sweeper.n_trials=3")
    assert capsys.readouterr().out.count("Skipped, as it had finished") == 2
    trials = results(tmp_path)
    assert [scores["reference_split"] for _, scores in trials] == 3 * ["validation"]
    best, _ = pick(trials, key=lambda x: math.prod(x[1][name] for name in objective.split("*")))

    train("-m", f"best={tmp_path}", "seed=3,4", "hydra.launcher.n_jobs=1")
    tested = results(tmp_path / "best")
    assert sorted(identity["seed"] for identity, _ in tested) == [3, 4]
    for identity, scores in tested:
        assert (identity["options"], identity["sizes"]) == (best["options"], [2, 4])
        assert scores["reference_split"] == "test"


def test_a_trial_that_diverges_loses(tune, tmp_path, monkeypatch):
    def check_weights(self):
        if self.options.hidden == 8:
            raise TrainingError("It diverged.")

    monkeypatch.setattr(NsemGmhtm, "check_weights", check_weights)
    monkeypatch.setattr(sweep, "InputError", TrainingError)  # As the job's own process would note.
    tune("model.hidden=choice(8,9)", "hydra.sweeper.n_trials=4")
    assert 0 < len(results(tmp_path)) < 4
    assert OmegaConf.load(tmp_path / "optimization_results.yaml").best_params["model.hidden"] == 9


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("validation=0", "must not see the test documents"),
        ("objective=nmpi", "no score 'nmpi'; choose from npmi"),
        ("objective=npmi*overlap", "high must be better"),
    ],
)
def test_tuning_that_cannot_be_right_is_refused(tune, override, message):
    with pytest.raises(SystemExit, match=message):
        tune(override)


@pytest.mark.parametrize("path", sorted(CONF.glob("search/*.yaml")), ids=lambda path: path.stem)
def test_a_search_space_names_its_models_options(path):
    options = {f"model.{option.name}" for option in fields(model_class(path.stem).options_type)}
    assert set(OmegaConf.load(path)) <= options
