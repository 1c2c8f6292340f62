import signal
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from hydra import compose, initialize_config_dir

from tests.commands import quick, read, read_wandb, start_training, train, wait_for
from tests.planted import as_texts
from topicstrata import TopicModel
from topicstrata.experiment.dashboard import workspace
from topicstrata.experiment.main import CONF, quoted, register
from topicstrata.models.nsem_gmhtm import NsemGmhtm

ON_INTERRUPT = signal.getsignal(signal.SIGINT)


@pytest.fixture(scope="module")
def run(corpus_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(*quick(corpus_folder, "nsem_gmhtm_plus"), "logger=offline", f"hydra.run.dir={folder}")
    return folder


def test_the_outputs_agree_with_the_saved_model(run, corpus):
    model = TopicModel.load(run / "model")
    topics, documents = pd.read_csv(run / "topics.csv"), pd.read_csv(run / "documents.csv")
    assert topics["id"].tolist() == ["L0-0", "L0-1", "L1-0", "L1-1", "L1-2", "L1-3"]
    assert topics.groupby("level")["size"].sum().tolist() == pytest.approx([1, 1], abs=1e-4)
    assert documents["topic_1"].tolist() == [f"L1-{i}" for i in model.transform(corpus).argmax(1)]
    assert read(run / "metrics.json")["reference_split"] == "test"
    assert read(run / "corpus.json")["test_documents"] == 100
    assert all((run / name).exists() for name in ("config.yaml", "report.html", "checkpoints"))


def test_wandb_gets_the_run_and_all_that_the_dashboard_names(run):
    logged = read_wandb(run)
    assert logged["state"] == "finished"
    assert logged["config"]["model"]["name"] == "nsem_gmhtm_plus"
    assert logged["summary"]["scores/npmi"] == pytest.approx(read(run / "metrics.json")["npmi"])
    named = set()
    for panel in (panel for section in workspace("a", "b").sections for panel in section.panels):
        for field in ("x", "y", "metrics", "media_keys", "table_name"):
            named |= set(np.ravel(getattr(panel, field, None) or []))
    assert len(named) > 15
    assert named <= set(logged["summary"])


def test_a_crash_shows_as_failed_in_wandb(corpus_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(NsemGmhtm, "loss_terms", lambda *_: 1 / 0)
    with pytest.raises(SystemExit):
        train(*quick(corpus_folder), "logger=offline", f"hydra.run.dir={tmp_path}")
    assert read_wandb(tmp_path)["state"] == "failed"


@pytest.mark.parametrize(
    ("fault", "advice"),
    [(KeyboardInterrupt(), "carry on"), (OSError(28, "Full"), "Free some space")],
)
def test_an_interruption_says_what_to_do(corpus_folder, tmp_path, monkeypatch, fault, advice):
    command = [*quick(corpus_folder), f"hydra.run.dir={tmp_path}"]
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=advice):
        patch.setattr(
            NsemGmhtm, "hierarchy" if fault.args else "loss_terms", Mock(side_effect=fault)
        )
        train(*command)
    assert signal.getsignal(signal.SIGINT) == ON_INTERRUPT
    assert not (tmp_path / "metrics.json").exists()
    train(*command)
    assert read(tmp_path / "metrics.json")["epochs"] == 3


def test_a_folder_keeps_its_run(corpus_folder, tmp_path):
    command = [*quick(corpus_folder), f"hydra.run.dir={tmp_path}"]
    train(*command)
    scores = read(tmp_path / "metrics.json")
    train(*command)
    with pytest.raises(SystemExit, match="differs in seed"):
        train(*command, "seed=1")
    with pytest.raises(SystemExit, match="differs in excerpts"):
        train(*command, "excerpts=false")
    with FileLock(tmp_path / ".lock"), pytest.raises(SystemExit, match="Another run"):
        train(*command, "overwrite=true")
    assert read(tmp_path / "metrics.json") == scores
    train(*command, "seed=1", "overwrite=true")
    assert read(tmp_path / "metrics.json")["npmi"] != scores["npmi"]


def test_a_further_process_does_not_wait_for_a_run_that_will_not_train(run, corpus_folder):
    command = [*quick(corpus_folder, "nsem_gmhtm_plus"), f"hydra.run.dir={run}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_PROCID", "1")
        patch.setattr(TopicModel, "fit", lambda *_, **__: pytest.fail("It went on to train."))
        train(*command)
        with pytest.raises(SystemExit, match="differs in seed"):
            train(*command, "seed=1")


def test_a_killed_run_resumes_to_the_same_weights(corpus_folder, tmp_path):
    command = quick(corpus_folder, epochs=150)
    with start_training(*command, f"hydra.run.dir={tmp_path / 'killed'}") as process:
        wait_for(process, tmp_path, "killed/checkpoints/*.ckpt")
        process.kill()
    assert not (tmp_path / "killed" / "metrics.json").exists()
    for name in ("killed", "whole"):
        train(*command, f"hydra.run.dir={tmp_path / name}")
    killed, whole = (read(tmp_path / x / "model" / "model.json") for x in ("killed", "whole"))
    assert killed["sha256"] == whole["sha256"]


def test_a_users_file_with_an_odd_name(corpus, tmp_path):
    path = tmp_path / "données (1),a.txt"
    path.write_text("\n".join(as_texts(corpus)))
    overrides = ["dataset=file", f"dataset.path={path}", "dataset.test=0.2", "trainer.max_epochs=1"]
    train(*overrides, "logger=none", f"hydra.run.dir={tmp_path / 'run'}")
    assert read(tmp_path / "run" / "corpus.json")["test_documents"] == 100


def test_an_ablation_that_does_not_apply_is_refused_by_name(corpus_folder, tmp_path):
    with pytest.raises(SystemExit, match="sawetm has no option 'gmm'"):
        train(*quick(corpus_folder, "sawetm"), "ablation=no_gmm", f"hydra.run.dir={tmp_path}")


def test_every_config_composes():
    register()
    choices = [path.relative_to(CONF).with_suffix("").parts for path in CONF.glob("*/**/*.yaml")]
    with initialize_config_dir(str(CONF), version_base="1.3"):
        for group, *option in choices:
            if group != "schedule":
                assert compose("train", [quoted(f"{group}={'/'.join(option)}")]).model.name
        assert compose("train", ["model=nsem_gmhtm"]).model.epochs == 300
        assert compose("train", ["model=nsem_gmhtm", "dataset=nips"]).model.epochs == 2000


def test_the_library_trains_without_hydra_or_wandb():
    program = (
        "import sys; sys.modules.update(hydra=None, wandb=None)\n"
        "from tests.planted import planted_corpus; from topicstrata import TopicModel\n"
        "print(len(TopicModel(max_epochs=1).fit(planted_corpus()).topics()))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=CONF.parent, text=True)
    assert output == "6\n"
