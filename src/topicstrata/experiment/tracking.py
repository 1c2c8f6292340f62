"""One W&B run a job. Offline, nothing leaves the machine."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from lightning.pytorch.loggers import WandbLogger

from topicstrata.data.corpus import Corpus


class Tracker:
    def __init__(self, run: Any) -> None:
        self.run, self.logger = run, WandbLogger(experiment=run)

    def log_results(
        self, topics: pd.DataFrame, relations: pd.DataFrame, scores: Mapping[str, Any], page: str
    ) -> None:
        import wandb

        if self.run.disabled:
            return
        tables = {
            "topics": topics,
            "tree": topics.loc[topics["level"] > 0, ["parent", "id", "name", "size"]],
            "relations": relations,
        }
        self.run.log(
            {f"scores/{name}": value for name, value in by_level(scores).items()}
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
def tracking(settings: Mapping[str, Any], corpus: Corpus, folder: Path) -> Iterator[Tracker]:
    """The run ends with the block, and is marked as failed if the block raises."""
    if settings["logger"]["mode"] != "online":
        os.environ["WANDB_ERROR_REPORTING"] = "false"  # Offline mode alone does not stop these.
    import wandb

    quiet = wandb.Settings(silent=settings["logger"]["mode"] != "online", console="off")
    config = {**settings, "corpus": corpus.statistics()}
    run = wandb.init(**settings["logger"], dir=folder, config=config, settings=quiet)
    exit_code = 1
    try:  # As a context manager, the run would print a traceback for every error.
        yield Tracker(run)
        exit_code = 0
    finally:
        run.finish(exit_code)
