"""Tuning with Hydra's Optuna sweeper, and running its best settings on the test documents."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hydra.conf import HydraConf
from omegaconf import DictConfig, OmegaConf

from topicstrata.errors import InputError
from topicstrata.experiment.overrides import quote
from topicstrata.experiment.scores import LOWER_IS_BETTER, with_named_levels
from topicstrata.support.files import read_json, write_json

SWEEPERS_RESULT, BEST = "optimization_results.yaml", "best_overrides.json"
ONLY_FOR_TUNING = "experiment", "validation", "objective", "search"


def is_tuning(launch: HydraConf) -> bool:
    return "optuna" in launch.sweeper._target_


def direction(objective: str) -> str:
    return "minimize" if objective in LOWER_IS_BETTER else "maximize"


def check_tuning(config: DictConfig) -> None:
    if not config.validation:
        raise InputError("Tuning must not see the test documents: set validation=0.2.")
    if "*" in config.objective and LOWER_IS_BETTER & set(config.objective.split("*")):
        raise InputError(f"In a product, high must be better for each score: {config.objective}.")


def objective_value(objective: str, scores: Mapping[str, Any]) -> float:
    """A score, or a product of scores. A failed job has none, and gets the worst value.

    >>> objective_value("npmi*tu", {"npmi": 0.25, "tu": 0.5}), objective_value("perplexity", {})
    (0.125, inf)
    """
    if not scores:
        return math.inf if objective in LOWER_IS_BETTER else -math.inf
    numbers = {x: y for x, y in with_named_levels(scores).items() if isinstance(y, int | float)}
    for name in objective.split("*"):
        if name not in numbers:
            raise InputError(f"This run has no score {name!r}; choose from {', '.join(numbers)}.")
    return math.prod(numbers[name] for name in objective.split("*"))


def keep_best(study: Path, launch: HydraConf) -> list[str]:
    """Save the overrides that repeat the best trial, and return those that the sweeper chose."""
    found = OmegaConf.load(study / SWEEPERS_RESULT)
    chosen = [f"{key}={value}" for key, value in found.best_params.items()]
    by_key = {_key(override): override for override in [*launch.overrides.task, *chosen]}
    kept = [override for key, override in by_key.items() if key not in ONLY_FOR_TUNING]
    write_json(study / BEST, kept)
    return chosen


def with_best(arguments: list[str]) -> list[str]:
    """Put the study's own overrides and its best values in the place of `best=STUDY`."""
    place = next((i for i, x in enumerate(arguments) if x.startswith("best=")), None)
    if place is None:
        return arguments
    study = Path(arguments[place].removeprefix("best=")).expanduser()
    if not (study / BEST).exists():
        raise InputError(f"{study} holds no finished tuning. Run it, or run it again to finish it.")
    best = [*read_json(study / BEST), f"hydra.sweep.dir={quote(str(study / 'best'))}"]
    kept = [override for override in best if _key(override) not in map(_key, arguments)]
    return [*arguments[:place], *kept, *arguments[place + 1 :]]


def _key(override: str) -> str:
    return override.lstrip("+~").partition("=")[0]
