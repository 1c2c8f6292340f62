"""Run the Hydra command and the others in this process, and read what they leave."""

import json
import subprocess
import sys
from unittest.mock import patch

import pandas as pd

from topicstrata.cli import main as cli
from topicstrata.cli.train import main


def train(*overrides):
    with patch.object(sys, "argv", ["train", *map(str, overrides)]):
        main()


def quick(folder, model="nsem_gmhtm", epochs=3):
    return [
        *("dataset=folder", f"dataset.path={folder}", f"model={model}"),
        *("topics.sizes=[2,4]", f"trainer.max_epochs={epochs}", "logger=none"),
    ]


def read_wandb(run_folder):
    (run,) = run_folder.glob("wandb/offline-run-*")
    command = [sys.executable, "-m", "wandb", "leet", "summary", str(run)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def read(path):
    return json.loads(path.read_text())


def topicstrata(*arguments):
    cli.main(list(map(str, arguments)))


def contents(folder):
    """Every file's bytes, by its path in the folder."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def table(path):
    return pd.read_csv(path, dtype={"id": str}, keep_default_na=False)
