"""The Hydra entry point."""

from dataclasses import dataclass
from pathlib import Path

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from topicstrata.data.vectors import Embeddings
from topicstrata.experiment.job import run_job
from topicstrata.files import data_home
from topicstrata.models import model_class, model_names
from topicstrata.models.core.base import Hardware
from topicstrata.terminal import plain_errors

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"


@dataclass
class TrainerConfig(Hardware):
    max_epochs: int | None = None


def register_schemas() -> None:
    """Give Hydra the dataclasses that hold the defaults; the YAML files select and override."""
    store = ConfigStore.instance()
    store.store("embeddings", Embeddings, group="schema")
    store.store("trainer", TrainerConfig, group="schema")
    for name in model_names():
        store.store(name, model_class(name).options_type, group="schema")
    OmegaConf.register_new_resolver("data_home", lambda: str(data_home()), replace=True)


def task(config: DictConfig) -> None:
    run = HydraConfig.get().runtime
    with plain_errors():
        run_job(config, run.choices, Path(run.output_dir))


def main() -> None:
    register_schemas()
    hydra.main(str(CONF), "train", version_base="1.3")(task)()
