"""A sweep's jobs. Hydra's launchers schedule them; here each gets a folder and a process.

In a process of its own a job can crash, pick its GPUs or start DDP without touching the others.
"""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from multiprocessing import parent_process
from pathlib import Path
from typing import Any

from hydra.conf import HydraConf
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from topicstrata.errors import InputError
from topicstrata.experiment import worker
from topicstrata.experiment.job import resolved
from topicstrata.experiment.machine import share_of_machine
from topicstrata.support.files import write_text
from topicstrata.support.terminal import say

FAILURE = "failure.txt"
LOG = "job.log"
QUOTES = "'\""
INCIDENTAL = {"hydra", "launcher", "logger", "overwrite", "paths"}  # They change no result.


def job_folder(_root_: DictConfig) -> str:
    """Named by what the job is rather than by its number, so that any later sweep finds it."""
    decisive = [str(key) for key in _root_ if key not in INCIDENTAL]
    config: Any = OmegaConf.to_container(OmegaConf.masked_copy(_root_, decisive))
    del config["trainer"]["checkpoint_seconds"]
    digest = hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:6]
    dataset = _root_.dataset.get("name") or Path(str(config["dataset"]["path"])).stem
    ablations = [f"no_{part}" for part in config["ablation"]]
    sizes = "_".join(map(str, config["topics"]["sizes"] or []))
    parts = [_root_.model.name, *ablations, sizes, f"seed{_root_.seed}", digest]
    return f"{dataset}/{'-'.join(filter(None, parts))}"


def job_name(overrides: Iterable[str]) -> str:
    """What sets a job apart from the defaults.

    >>> job_name(["experiment=ablation", "dataset.path='/data/news'", "logger=online", "seed=1"])
    'dataset.path=news seed=1'
    """
    parts = []
    for key, _, value in (override.lstrip("+").partition("=") for override in overrides):
        if key.partition(".")[0] not in {*INCIDENTAL, "experiment"}:
            parts.append(f"{key}={Path(value.strip(QUOTES)).name}")
    return " ".join(parts) or "defaults"


def run_apart(config: DictConfig, launch: HydraConf) -> None:
    """Run one job, and note its failure instead of raising it."""
    if pool_owner := parent_process():
        worker.exit_with(pool_owner.pid)
    folder, sweep = Path(launch.runtime.output_dir), Path(launch.sweep.dir).resolve()
    name = job_name(launch.overrides.task)
    try:
        settings = resolved(config)
        settings["logger"] = {"group": sweep.name, "name": name} | settings["logger"]
        n_jobs = settings["launcher"]["jobs_per_machine"]
        with share_of_machine(n_jobs, settings["trainer"], sweep) as share:
            cause = _run_process(settings, folder, share)
    except InputError as error:
        cause = str(error)
    if cause:
        write_text(folder / FAILURE, cause)
    say(f"{'Failed' if cause else 'Finished'}: {name}")


def _run_process(settings: dict[str, Any], folder: Path, share: dict[str, str]) -> str | None:
    """Why the job failed, if it did."""
    command = [sys.executable, "-m", worker.__name__, str(folder), json.dumps(settings)]
    with (folder / LOG).open("ab") as log:
        start = log.tell()
        code = subprocess.call(command, stdout=log, stderr=log, env=os.environ | share)
    if code == 0:
        return None
    if code < 0:
        return f"Signal {-code} killed it. If that is 9, it may have run out of memory."
    lines = (folder / LOG).read_bytes()[start:].decode(errors="replace").strip().splitlines()
    last_error = max((i for i, line in enumerate(lines) if "Error" in line), default=-1)
    return " ".join(lines[last_error:][:3]) or f"It ended with status {code}."


class ReportFailures(Callback):
    """Names each job that failed in this launch, and fails the command if there is one."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        self.sweep = Path(config.hydra.sweep.dir)
        for earlier in self.sweep.rglob(FAILURE):
            earlier.unlink()
        say(f"Sweeping into {self.sweep}, where each job has its {LOG}")

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        failures = sorted(self.sweep.rglob(FAILURE))
        if failures:
            causes = [f"  {path.parent}\n    {path.read_text('utf-8')}" for path in failures]
            raise SystemExit("\n".join([f"{len(failures)} of the jobs failed:", *causes]))
        say(f"For tables and plots, run: topicstrata compare {self.sweep}")
