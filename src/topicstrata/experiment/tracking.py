"""One W&B run a job, or any Lightning logger. A logger's failure never costs a run its results."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from hydra.utils import instantiate
from lightning.pytorch.loggers import Logger, WandbLogger

from topicstrata.data.corpus import Corpus
from topicstrata.support.terminal import say


@dataclass
class Tracker:
    logger: Logger | None = None
    run: Any = None  # That of W&B, which takes tables and pages too.

    def log_results(
        self, topics: pd.DataFrame, relations: pd.DataFrame, scores: Mapping[str, Any], page: str
    ) -> None:
        numbers = {f"scores/{name}": value for name, value in by_level(scores).items()}
        if self.run is None:
            if self.logger is not None:
                self.logger.log_metrics(
                    {x: y for x, y in numbers.items() if not isinstance(y, str)}
                )
                self.logger.finalize("success")
            return
        import wandb

        tables = {
            "topics": topics,
            "tree": topics.loc[topics["level"] > 0, ["parent", "id", "name", "size"]],
            "relations": relations,
        }
        self.run.log(
            numbers
            | {name: wandb.Table(dataframe=table) for name, table in tables.items() if len(table)}
            | {"report": wandb.Html(page, inject=False)}
        )


def by_level(scores: Mapping[str, Any]) -> dict[str, Any]:
    """Give each entry of a list a key of its own.

    >>> by_level({"tu": 0.8, "topics": [8, 32]})
    {'tu': 0.8, 'topics/0': 8, 'topics/1': 32}
    """
    flat: dict[str, Any] = {}
    for name, value in scores.items():
        if isinstance(value, list):
            flat |= {f"{name}/{level}": entry for level, entry in enumerate(value)}
        else:
            flat[name] = value
    return flat


@contextmanager
def forgiven() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        say(f"Logging failed, which does not affect the run's folder: {error}")


@contextmanager
def tracking(settings: Mapping[str, Any], corpus: Corpus, folder: Path) -> Iterator[Tracker]:
    chosen, config = settings["logger"], {**settings, "corpus": corpus.statistics()}
    tracker = Tracker()
    with ExitStack() as stack:
        with forgiven():
            if "_target_" in chosen:
                tracker = Tracker(logger := instantiate(chosen))
                logger.log_hyperparams(config)
            elif chosen["mode"] != "disabled":
                run = stack.enter_context(_wandb_run(chosen, config, folder))
                tracker = Tracker(WandbLogger(experiment=run), run)
        yield tracker


@contextmanager
def _wandb_run(chosen: Mapping[str, Any], config: dict[str, Any], folder: Path) -> Iterator[Any]:
    """It ends with the block, and is marked as failed if the block raises."""
    is_offline = chosen["mode"] != "online"
    # Tables are staged in the home folder by default, and it may be read-only.
    variables = dict.fromkeys(["WANDB_DATA_DIR", "WANDB_CACHE_DIR"], str(folder / "wandb"))
    if is_offline:
        variables["WANDB_ERROR_REPORTING"] = "false"  # Offline mode alone does not stop these.
    with _unless_set(variables):
        import wandb

        quiet = wandb.Settings(silent=is_offline, console="off")
        run = wandb.init(**chosen, dir=folder, config=config, settings=quiet)
        exit_code = 1
        try:  # As a context manager, the run would print a traceback for every error.
            yield run
            exit_code = 0
        finally:
            with forgiven():
                run.finish(exit_code)


@contextmanager
def _unless_set(variables: Mapping[str, str]) -> Iterator[None]:
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
