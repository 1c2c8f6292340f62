"""The Hydra entry point."""

import sys
from copy import copy
from dataclasses import dataclass, fields, make_dataclass
from pathlib import Path

import hydra
from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from topicstrata.data.vectors import Embeddings
from topicstrata.errors import optional_import
from topicstrata.experiment import machine, sweep, tuning
from topicstrata.experiment.overrides import quoted
from topicstrata.experiment.task import SWEEP_AGAIN, task
from topicstrata.models import model_class, model_names
from topicstrata.models.core.job import Hardware
from topicstrata.support.command import plain_errors
from topicstrata.support.files import data_home

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"


@dataclass
class TrainerConfig(Hardware):
    max_epochs: int | None = None
    profiler: str | None = None


def register() -> None:
    """Give Hydra the dataclasses that hold the defaults; the YAML files select and override."""
    store = ConfigStore.instance()
    store.store("embeddings", _schema(Embeddings), group="schema")
    store.store("trainer", _schema(TrainerConfig), group="schema")
    for name in model_names():
        named = _schema(model_class(name).options_type, ("name", str, name))
        store.store(name, named, group="schema")
    OmegaConf.register_new_resolver("data_home", lambda: str(data_home()), replace=True)
    OmegaConf.register_new_resolver("job_folder", sweep.job_folder, replace=True)
    OmegaConf.register_new_resolver("parallel_jobs", machine.parallel_jobs, replace=True)
    OmegaConf.register_new_resolver("direction", tuning.direction, replace=True)


def _schema(settings: type, *first: tuple[str, type, object]) -> type:
    """The fields alone. A subclass would have each of a launcher's processes import the model."""
    return make_dataclass(
        settings.__name__, [*first, *((x.name, x.type, copy(x)) for x in fields(settings))]
    )


def main() -> None:
    register()
    with plain_errors(SWEEP_AGAIN):
        sys.argv[1:] = tuning.with_best(list(map(quoted, sys.argv[1:])))
        if "experiment=tune" in sys.argv:
            optional_import("hydra_plugins.hydra_optuna_sweeper", extra="tuning")
        hydra.main(str(CONF), "train", version_base="1.3")(task)()
