"""Run the Hydra command, in this process where a test needs no more, or in one of its own."""

import json
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from topicstrata.cli import main as cli
from topicstrata.cli.train import main

ROOT = Path(__file__).parents[1]


def train(*overrides):
    with patch.object(sys, "argv", ["train", *map(str, overrides)]):
        main()


def start_training(*overrides):
    command = [sys.executable, "-m", "src.train", *map(str, overrides)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, cwd=ROOT, text=True, **pipes)


def wait_for(process, folder, pattern):
    """The first file of that pattern that the process writes."""
    while not (found := list(folder.glob(pattern))):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.005)
    return found[0]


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
