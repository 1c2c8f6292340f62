import pandas as pd
import pytest
from lightning.pytorch.loggers import CSVLogger
from lightning.pytorch.utilities import rank_zero_only

from tests.models.test_training import estimator
from topicstrata.errors import InputError
from topicstrata.models.core.cluster import cluster_environment
from topicstrata.models.core.job import Hardware

BATCH_SCRIPT = {"SLURM_NTASKS": "2", "SLURM_PROCID": "0", "SLURM_LOCALID": "0"}
SECOND_TASK = BATCH_SCRIPT | {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "1"}
TORCHRUN = {"TORCHELASTIC_RUN_ID": "x", "WORLD_SIZE": "2", "RANK": "1", "LOCAL_RANK": "1"}


def set_variables(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    ("variables", "devices", "is_first", "is_started_by_others"),
    [
        (SECOND_TASK, 1, True, False),
        (SECOND_TASK, 2, False, True),
        (SECOND_TASK, 4, True, False),
        (SECOND_TASK | {"SLURM_NTASKS": "1", "SLURM_STEP_NUM_TASKS": "1"}, 2, True, False),
        (BATCH_SCRIPT, 2, True, False),
        ({"NODE_RANK": "1"}, 2, True, False),
        ({"LOCAL_RANK": "1"}, 2, False, True),
        (TORCHRUN, 2, False, True),
        (TORCHRUN, 1, True, True),
    ],
)
def test_the_runs_own_settings_decide_whether_it_is_distributed(
    monkeypatch, variables, devices, is_first, is_started_by_others
):
    set_variables(monkeypatch, variables)
    assert Hardware(devices=devices).is_first_process == is_first
    assert cluster_environment(devices, 1).creates_processes_externally == is_started_by_others


def test_nodes_that_cannot_find_each_other_are_refused(monkeypatch):
    set_variables(monkeypatch, BATCH_SCRIPT)
    with pytest.raises(InputError, match="NODE_RANK"):
        cluster_environment(1, 2)


def test_one_process_in_an_allocation_trains_and_logs(corpus, tmp_path, monkeypatch):
    set_variables(monkeypatch, SECOND_TASK | {"SLURM_NTASKS": "4"})
    monkeypatch.setattr(rank_zero_only, "rank", 1)  # As Lightning guesses when it is imported.
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hpc_ckpt_1.ckpt").write_text("Another job's")
    estimator("etm", 2).fit(corpus, logger=CSVLogger(tmp_path, name="", version="log"))
    assert pd.read_csv(tmp_path / "log" / "metrics.csv")["epoch"].tolist() == [0, 1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hpc_ckpt_1.ckpt", "log"]
