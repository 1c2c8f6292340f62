"""What Hydra calls for each job.

A launcher's processes load this and the schemas only to start jobs, so neither imports Lightning.
"""

from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from topicstrata.experiment import sweep, tuning
from topicstrata.experiment.overrides import resolved
from topicstrata.support.command import plain_errors

SWEEP_AGAIN = "run the same command with hydra.sweep.dir set to the sweep's folder"


def task(config: DictConfig) -> float | None:
    """For a sweeper that tunes, it returns the objective."""
    launch = HydraConfig.get()
    if launch.mode != RunMode.MULTIRUN:
        from topicstrata.experiment.job import run_job

        folder = Path(launch.runtime.output_dir)
        with plain_errors(f"run the same command with hydra.run.dir={folder}"):
            run_job(resolved(config), folder)
        return None
    with plain_errors(SWEEP_AGAIN):
        scores = sweep.run_apart(config, launch)
        return (
            tuning.objective_value(config.objective, scores) if tuning.is_tuning(launch) else None
        )
