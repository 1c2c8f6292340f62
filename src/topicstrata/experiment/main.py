"""The Hydra entry point."""

import sys
from dataclasses import dataclass, make_dataclass
from pathlib import Path

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from topicstrata.data.vectors import Embeddings
from topicstrata.errors import optional_import
from topicstrata.experiment import machine, sweep, tuning
from topicstrata.experiment.job import resolved, run_job
from topicstrata.experiment.overrides import quoted
from topicstrata.models import model_class, model_names
from topicstrata.models.core.job import Hardware
from topicstrata.support.command import plain_errors
from topicstrata.support.files import data_home

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
SWEEP_AGAIN = "run the same command with hydra.sweep.dir set to the sweep's folder"


@dataclass
class TrainerConfig(Hardware):
    max_epochs: int | None = None
    profiler: str | None = None


def register() -> None:
    """Give Hydra the dataclasses that hold the defaults; the YAML files select and override."""
    store = ConfigStore.instance()
    store.store("embeddings", Embeddings, group="schema")
    store.store("trainer", TrainerConfig, group="schema")
    for name in model_names():
        named = make_dataclass(name, [("name", str, name)], bases=(model_class(name).options_type,))
        store.store(name, named, group="schema")
    OmegaConf.register_new_resolver("data_home", lambda: str(data_home()), replace=True)
    OmegaConf.register_new_resolver("job_folder", sweep.job_folder, replace=True)
    OmegaConf.register_new_resolver("parallel_jobs", machine.parallel_jobs, replace=True)
    OmegaConf.register_new_resolver("direction", tuning.direction, replace=True)


def task(config: DictConfig) -> float | None:
    """For a sweeper that tunes, it returns the objective."""
    launch = HydraConfig.get()
    if launch.mode != RunMode.MULTIRUN:
        folder = Path(launch.runtime.output_dir)
        with plain_errors(f"run the same command with hydra.run.dir={folder}"):
            run_job(resolved(config), folder)
        return None
    with plain_errors(SWEEP_AGAIN):
        scores = sweep.run_apart(config, launch)
        return (
            tuning.objective_value(config.objective, scores) if tuning.is_tuning(launch) else None
        )


def main() -> None:
    register()
    with plain_errors(SWEEP_AGAIN):
        sys.argv[1:] = tuning.with_best(list(map(quoted, sys.argv[1:])))
        if "experiment=tune" in sys.argv:
            optional_import("hydra_plugins.hydra_optuna_sweeper", extra="tuning")
        hydra.main(str(CONF), "train", version_base="1.3")(task)()
