import signal
import warnings
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from hydra import compose, initialize_config_dir
from hydra.core.override_parser.overrides_parser import OverridesParser

from tests.commands import quick, read, read_wandb, train
from tests.planted import VOCABULARY, as_texts
from tests.programs import Program
from topicstrata import TopicModel
from topicstrata.data.corpus import Corpus
from topicstrata.data.datasets.folder import write_folder
from topicstrata.experiment.dashboard import workspace
from topicstrata.experiment.main import CONF, register
from topicstrata.experiment.overrides import quoted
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


def test_stray_slurm_variables_do_not_stop_a_run_from_writing(corpus_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "4")
    monkeypatch.setenv("SLURM_PROCID", "1")
    train(*quick(corpus_folder), f"hydra.run.dir={tmp_path}")
    assert read(tmp_path / "metrics.json")["epochs"] == 3


def test_a_further_process_does_not_wait_for_a_run_that_will_not_train(
    corpus_folder, tmp_path, monkeypatch
):
    command = [*quick(corpus_folder), f"hydra.run.dir={tmp_path}"]
    train(*command)
    monkeypatch.setenv("LOCAL_RANK", "1")
    with pytest.raises(SystemExit, match="differs in devices"):
        train(*command, "trainer.devices=2")


@pytest.mark.parametrize("step", ["wandb.init", "wandb.Run.log", "wandb.Table"])
def test_a_loggers_failure_costs_no_results(corpus_folder, tmp_path, monkeypatch, capsys, step):
    monkeypatch.setattr(step, Mock(side_effect=OSError("No way")))
    with warnings.catch_warnings(action="ignore"):
        train(*quick(corpus_folder), "logger=offline", f"hydra.run.dir={tmp_path}")
    assert read(tmp_path / "metrics.json")["epochs"] == 3
    assert "No way" in capsys.readouterr().out


def test_wandb_needs_no_home(corpus_folder, tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # Not even root can write inside a file.
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file"))
    train(*quick(corpus_folder), "logger=offline", f"hydra.run.dir={tmp_path / 'run'}")
    monkeypatch.undo()
    assert {"topics", "scores/npmi"} <= set(read_wandb(tmp_path / "run")["summary"])


def test_callbacks_a_profiler_and_another_logger(corpus_folder, tmp_path):
    stopping = "callbacks=early_stopping", "+callbacks.early_stopping.min_delta=1e9"
    command = *quick(corpus_folder, "nsem_gmhtm_plus", 50), f"hydra.run.dir={tmp_path}"
    train(*command, *stopping, "logger=csv", "trainer.profiler=simple")
    scores, logged = read(tmp_path / "metrics.json"), pd.read_csv(*tmp_path.glob("csv/*/*.csv"))
    assert scores["epochs"] == logged["val/loss"].count() == logged["train/loss"].count() == 11
    assert logged["scores/npmi"].dropna().item() == pytest.approx(scores["npmi"])
    with pytest.raises(SystemExit, match="differs in callbacks"):
        train(*command, "callbacks=early_stopping")
    with pytest.raises(SystemExit, match="differs in callbacks"):
        train(*command)


@pytest.mark.parametrize("kind", ["folder", "texts.txt"])
def test_coherence_on_an_outside_corpus(corpus, corpus_folder, tmp_path, kind):
    """The test documents, given again as an outside corpus, must score the same."""
    test = corpus.select(corpus.held_out)
    write_folder(Corpus.of(test.counts[:, ::-1], VOCABULARY[::-1]), tmp_path / "folder")
    (tmp_path / "texts.txt").write_text("\n".join(as_texts(test)))
    train(*quick(corpus_folder), f"reference={tmp_path / kind}", f"hydra.run.dir={tmp_path / 'r'}")
    scores = read(tmp_path / "r" / "metrics.json")
    for name in ("npmi", "npmi_strict", "c_v"):
        assert scores[f"external_{name}"] == pytest.approx(scores[name])
    assert scores["external_coverage"] == 1


@pytest.mark.parametrize("name", [r"C:\new\data.csv", "folder\\", "Ann's (1).csv", r"a\'b"])
def test_a_path_reaches_the_config_as_it_is(name, monkeypatch):
    monkeypatch.setattr("os.path.exists", lambda path: True)
    assert OverridesParser.create().parse_override(quoted(f"dataset.path={name}")).value() == name


def test_a_killed_run_resumes_to_the_same_weights(corpus_folder, tmp_path):
    command = quick(corpus_folder, epochs=150)
    program = Program("src.train", *command, f"hydra.run.dir={tmp_path / 'killed'}")
    program.kill_at(tmp_path, "killed/checkpoints/*.ckpt")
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
            if group not in ("schedule", "search"):
                config = compose("train", [quoted(f"{group}={'/'.join(option)}")])
                assert config.model.name
                assert config.embeddings.kind == (option[0] if group == "embeddings" else "auto")
        assert compose("train", ["model=nsem_gmhtm"]).model.epochs == 300
        assert compose("train", ["model=nsem_gmhtm", "dataset=nips"]).model.epochs == 2000
