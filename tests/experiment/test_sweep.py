import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import pandas as pd
import psutil
import pytest
from filelock import FileLock
from hydra.core.singleton import Singleton
from hydra.plugins.sweeper import Sweeper
from omegaconf import OmegaConf

from tests.commands import quick, read, read_wandb, train
from tests.programs import Program
from topicstrata.cli.main import main
from topicstrata.experiment import machine, sweep
from topicstrata.experiment.main import CONF, register
from topicstrata.experiment.results import without_results
from topicstrata.experiment.task import task
from topicstrata.models import model_names

PEERS = {"bertopic", "fastopic"}  # They need an extra, and have a sweep of their own.


@pytest.fixture
def jobs_of(tmp_path, monkeypatch):
    """The settings that a sweep would run, by folder. Each is composed once, as its job starts."""
    monkeypatch.setattr(Sweeper, "validate_batch_is_legal", lambda *_: None)

    def plan(*overrides):
        jobs = {}
        monkeypatch.setattr(sweep, "_run_process", lambda job, at, _: jobs.update({at: job}))
        train("-m", *overrides, "hydra.launcher.n_jobs=1", f"hydra.sweep.dir={tmp_path}")
        return jobs

    return plan


def test_a_sweep_names_its_failures_and_repeats_only_what_it_must(corpus_folder, tmp_path, capsys):
    common = ["-m", *quick(corpus_folder), "logger=offline", f"hydra.sweep.dir={tmp_path}"]
    with pytest.raises(SystemExit, match="1 of the jobs failed") as ended:
        train(*common, "model=etm,nsem_gmhtm", "hydra.launcher.n_jobs=2")
    assert "This model has one level" in str(ended.value)
    (first,) = tmp_path.glob("planted/nsem_gmhtm-2_4-seed0-*")
    scores = read(first / "metrics.json")
    logged = read_wandb(first)["config"]["logger"]
    assert logged["group"] == tmp_path.name
    assert "model=nsem_gmhtm" in logged["name"].split()

    capsys.readouterr()
    train(*common, "trainer.devices=1,2", "hydra.launcher.n_jobs=1")
    output = capsys.readouterr().out
    assert (output.count("Skipped"), output.count("Finished")) == (1, 1)
    assert read(first / "metrics.json") == scores
    main(["compare", str(tmp_path)])
    assert pd.read_csv(tmp_path / "results.csv")["settings"].tolist() == [
        "devices=2 epochs=3",
        "epochs=3",
    ]


def test_a_process_that_only_starts_jobs_needs_no_lightning():
    register()
    program = (
        "import pickle, sys; sys.modules.update(lightning=None, sklearn=None)\n"
        "print(pickle.load(sys.stdin.buffer)[0].__name__)"
    )
    sent = cloudpickle.dumps((task, Singleton.get_state()))  # As Hydra's launchers send them.
    assert subprocess.check_output([sys.executable, "-c", program], input=sent).strip() == b"task"


def test_a_killed_sweep_leaves_no_job_running(corpus_folder, tmp_path):
    overrides = *quick(corpus_folder, epochs=10**6), f"hydra.sweep.dir={tmp_path}"
    program = Program("src.train", "-m", *overrides, "hydra.launcher.n_jobs=2")
    checkpoint = program.kill_at(tmp_path, "*/*/checkpoints/last.ckpt")
    with FileLock(checkpoint.parents[1] / ".lock", timeout=60):
        assert not list(tmp_path.rglob("metrics.json"))
    for idle in psutil.wait_procs(program.started, 0)[1]:  # joblib keeps one for five minutes.
        idle.kill()


def test_the_jobs_that_a_stopped_sweep_never_started_are_known(tmp_path, monkeypatch):
    started = []

    def stop_at_the_third(*_):
        started.append(1)
        if len(started) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(sweep, "_run_process", stop_at_the_third)
    grid = "experiment=topic_sizes", "model=nsem_gmhtm", "seed=range(2)", "hydra.launcher.n_jobs=1"
    with pytest.raises(SystemExit):
        train("-m", *grid, f"hydra.sweep.dir={tmp_path}")
    assert without_results(tmp_path).query("status == 'not started'")["job"].tolist() == [
        "model=nsem_gmhtm topics=8_32_128 seed=1",
        "model=nsem_gmhtm topics=16_64_256 seed=0",
        "model=nsem_gmhtm topics=16_64_256 seed=1",
    ]


def test_the_paper_sweep_has_every_model_and_ablation_on_each_benchmark(jobs_of):
    grid = OmegaConf.load(CONF / "experiment" / "paper.yaml").hydra.sweeper.params
    assert grid.dataset == "20news,nips,wikitext103"
    jobs = jobs_of("experiment=paper", "dataset=nips").values()
    assert {job["model"]["name"] for job in jobs} == set(model_names()) - PEERS
    assert sum(job["topics"]["sizes"] == [200] for job in jobs) == 3
    ablations = sorted(part for job in jobs for part in job["ablation"])
    assert ablations == sorted(2 * ["gmm", "nsem", "pwe"])


@pytest.mark.parametrize(
    ("overrides", "n_jobs"),
    [
        ("experiment=baselines", len(model_names()) - len(PEERS) + 3),
        ("experiment=peers", 3),
        ("experiment=topic_sizes", 6),
        ("excerpts=true,false embeddings.width=8,16", 4),
        ("logger=none,offline trainer.checkpoint_seconds=1,2", 1),
    ],
)
def test_jobs_share_a_folder_only_if_their_results_are_the_same(jobs_of, overrides, n_jobs):
    assert len(jobs_of(*overrides.split())) == n_jobs


def test_other_code_makes_another_job(jobs_of, monkeypatch):
    before = jobs_of("model=etm").keys()
    assert jobs_of("model=etm").keys() == before
    monkeypatch.setattr(sweep, "code_digest", lambda name: "edited")
    assert jobs_of("model=etm").keys().isdisjoint(before)


def test_a_job_that_cannot_start_stops_no_other(jobs_of, capsys):
    with pytest.raises(SystemExit, match="3 of the jobs failed") as ended:
        jobs_of("dataset=folder,docstrings", "trainer.num_nodes=2,1")
    assert "needs a value for dataset.path" in str(ended.value)
    assert "only with launcher=slurm" in str(ended.value)
    assert capsys.readouterr().out.count("Finished") == 1


def test_jobs_never_share_a_gpu(tmp_path):
    busy, guard = [], threading.Lock()

    def job(n_gpus):
        with machine.holding(["a", "b", "c"], n_gpus, tmp_path) as held:
            with guard:
                clash = set(held) & set(busy)
                busy.extend(held)
            time.sleep(0.05)
            with guard:
                [busy.remove(gpu) for gpu in held]
        return len(held), clash

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, [1, 2, 1, 2, 1])) == [(n, set()) for n in [1, 2, 1, 2, 1]]
