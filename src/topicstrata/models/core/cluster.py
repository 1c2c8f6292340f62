"""Who starts a fit's processes. Its own settings decide, not variables that happen to be set."""

import os

from lightning.pytorch.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)

from topicstrata.errors import InputError


def cluster_environment(devices: int, num_nodes: int) -> ClusterEnvironment:
    """That of torchrun or srun if it started this very number of processes, else our own."""
    if (n_processes := devices * num_nodes) > 1:
        if TorchElasticEnvironment.detect() and os.environ["WORLD_SIZE"] == str(n_processes):
            return TorchElasticEnvironment()
        # SLURM_NTASKS would not do: it is also set in a batch script, which is one process.
        if os.environ.get("SLURM_STEP_NUM_TASKS") == str(n_processes):
            return Srun(auto_requeue=False)
    if num_nodes > 1 and not {"MASTER_ADDR", "MASTER_PORT", "NODE_RANK"} <= set(os.environ):
        raise InputError(
            f"A run on {num_nodes} nodes needs srun or torchrun to start its {n_processes} "
            "processes, or MASTER_ADDR, MASTER_PORT and NODE_RANK set on each node."
        )
    return OwnProcesses(devices, num_nodes)


class OwnProcesses(LightningEnvironment):
    """Lightning starts each node's further processes, and tells them their LOCAL_RANK."""

    def __init__(self, devices: int, num_nodes: int) -> None:
        super().__init__()
        self.devices, self.num_nodes = devices, num_nodes

    def local_rank(self) -> int:
        return super().local_rank() if self.devices > 1 else 0

    def node_rank(self) -> int:
        return super().node_rank() if self.num_nodes > 1 else 0

    def global_rank(self) -> int:
        return self.node_rank() * self.devices + self.local_rank()


class Srun(SLURMEnvironment):
    @staticmethod
    def _validate_srun_variables() -> None:
        """Lightning refuses `--ntasks`, which serves as well as `--ntasks-per-node`."""
