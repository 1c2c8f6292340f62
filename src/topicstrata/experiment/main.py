"""The Hydra entry point."""

import os
import re
import sys
from dataclasses import dataclass, make_dataclass
from pathlib import Path

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from topicstrata.data.vectors import Embeddings
from topicstrata.experiment import machine, sweep
from topicstrata.experiment.job import resolved, run_job
from topicstrata.models import model_class, model_names
from topicstrata.models.core.base import Hardware
from topicstrata.support.command import plain_errors
from topicstrata.support.files import data_home

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
SWEEP_AGAIN = "run the same command with hydra.sweep.dir set to the sweep's folder"


@dataclass
class TrainerConfig(Hardware):
    max_epochs: int | None = None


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


def task(config: DictConfig) -> None:
    launch = HydraConfig.get()
    if launch.mode == RunMode.MULTIRUN:
        with plain_errors(SWEEP_AGAIN):
            sweep.run_apart(config, launch)
    else:
        folder = Path(launch.runtime.output_dir)
        with plain_errors(f"run the same command with hydra.run.dir={folder}"):
            run_job(resolved(config), folder)


def main() -> None:
    sys.argv[1:] = map(quoted, sys.argv[1:])
    register()
    with plain_errors(SWEEP_AGAIN):
        hydra.main(str(CONF), "train", version_base="1.3")(task)()


def quoted(argument: str) -> str:
    """Quote what Hydra would misread: sizes as numbers, and odd file names as its own syntax.

    >>> print(quoted("topics=50,8_32_128"))
    topics='50','8_32_128'
    """
    key, _, value = argument.partition("=")
    if key == "topics" and re.fullmatch(r"[\w,]+", value):
        return "topics=" + ",".join(f"'{name}'" for name in value.split(","))
    is_path = key.endswith(".path") and "'" not in value and os.path.exists(value)  # noqa: PTH110
    return f"{key}='{value}'" if is_path else argument
