import pandas as pd
import pytest
from lightning.fabric.plugins.environments.lightning import find_free_network_port

from tests.commands import quick
from tests.models.test_training import NEURAL
from tests.programs import Program


def test_two_processes_end_with_equal_weights(tmp_path):
    Program("tests.experiment.every_model_on_two_processes", tmp_path).output()
    for name in NEURAL:
        assert (tmp_path / f"{name}.0").read_text() == (tmp_path / f"{name}.1").read_text(), name


def test_two_processes_leave_one_run(corpus_folder, corpus, tmp_path):
    overrides = [*quick(corpus_folder), "logger=offline", f"hydra.run.dir={tmp_path / 'run'}"]
    program = Program("src.train", *overrides, "trainer.devices=2", "trainer.accelerator=cpu")
    assert program.output().count("Scores") == 1
    assert len(list(tmp_path.glob("run/wandb/offline-run-*"))) == 1
    assert len(pd.read_csv(tmp_path / "run" / "documents.csv")) == len(corpus)


SRUN = {"SLURM_NTASKS": "2", "SLURM_STEP_NUM_TASKS": "2", "SLURM_LOCALID": "0"}


@pytest.mark.parametrize(
    ("common", "ranks"), [({}, ["NODE_RANK"]), (SRUN, ["SLURM_PROCID", "SLURM_NODEID"])]
)
def test_two_nodes_leave_one_run(corpus_folder, tmp_path, monkeypatch, common, ranks):
    monkeypatch.setenv("MASTER_ADDR", "127.0.0.1")
    monkeypatch.setenv("MASTER_PORT", str(find_free_network_port()))
    nodes = []
    for rank in "01":
        for name, value in (common | dict.fromkeys(ranks, rank)).items():
            monkeypatch.setenv(name, value)
        own = "trainer.num_nodes=2", "trainer.accelerator=cpu", f"hydra.run.dir={tmp_path / rank}"
        nodes.append(Program("src.train", *quick(corpus_folder), *own))
    outputs = [node.output() for node in nodes]
    assert "MEMBER: 2/2" in outputs[1]
    assert list(tmp_path.glob("*/metrics.json")) == [tmp_path / "0" / "metrics.json"]
    assert not list(tmp_path.glob("1/*"))
