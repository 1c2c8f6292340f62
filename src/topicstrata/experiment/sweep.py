"""A sweep's jobs. Hydra's launchers schedule them; here each gets a folder, devices and a process.

In a process of its own a job can crash, pick its GPUs or start DDP without touching the others.
"""

import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from hydra.experimental.callback import Callback
from joblib import cpu_count
from omegaconf import DictConfig, OmegaConf

from topicstrata.errors import InputError
from topicstrata.files import write_text
from topicstrata.terminal import say

FAILURE = "failure.txt"
LOG = "job.log"
DECISIVE = ["dataset", "model", "ablation", "topics", "embeddings", "validation"]


def job_folder(_root_: DictConfig) -> str:
    """Named by what the job is rather than by its number, so that any later sweep finds it."""
    config: Any = OmegaConf.to_container(OmegaConf.masked_copy(_root_, DECISIVE))
    config["max_epochs"] = _root_.trainer.max_epochs
    digest = hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:6]
    dataset = _root_.dataset.get("name") or Path(str(config["dataset"]["path"])).stem
    ablations = [f"no_{part}" for part in config["ablation"]]
    sizes = "_".join(map(str, config["topics"]["sizes"] or []))
    parts = [_root_.model.name, *ablations, sizes, f"seed{_root_.seed}", digest]
    return f"{dataset}/{'-'.join(filter(None, parts))}"


def parallel_jobs(accelerator: str, devices: int) -> int:
    """As many as there are GPUs for, or else cores."""
    return max((len(_gpus(accelerator)) or cpu_count()) // devices, 1)


def run_apart(settings: dict[str, Any], folder: Path, sweep: Path) -> None:
    """Run one job, and note its failure instead of raising it."""
    name = folder.relative_to(sweep).as_posix() if folder.is_relative_to(sweep) else folder.name
    settings["logger"] = {"group": sweep.name, "name": name} | settings["logger"]
    command = [sys.executable, "-m", "topicstrata.experiment.worker", folder, json.dumps(settings)]
    (folder / FAILURE).unlink(missing_ok=True)
    with _share_of_machine(settings, sweep) as share, (folder / LOG).open("a") as log:
        ended = subprocess.run(command, stdout=log, stderr=log, env=os.environ | share)  # type: ignore[arg-type]
    if code := ended.returncode:
        last_lines = (folder / LOG).read_text(errors="replace").strip().splitlines()[-3:]
        errors = [line for line in last_lines if "Error" in line] or last_lines
        cause = f"killed by signal {-code}" if code < 0 else "".join(errors[-1:])
        write_text(folder / FAILURE, cause)
    say(f"{'Failed' if code else 'Finished'}: {name}")


class ReportFailures(Callback):
    """Names each job that failed in this launch, and fails the command if there is one."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        self.sweep = Path(config.hydra.sweep.dir)
        for earlier in self.sweep.rglob(FAILURE):
            earlier.unlink()

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        failures = sorted(self.sweep.rglob(FAILURE))
        if failures:
            causes = [f"  {path.with_name(LOG)}\n    {path.read_text()}" for path in failures]
            raise SystemExit("\n".join([f"{len(failures)} of the jobs failed:", *causes]))
        say(f"For tables and plots, run: topicstrata compare {self.sweep}")


def _gpus(accelerator: str) -> list[str]:
    n_gpus = 0 if accelerator == "cpu" else torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:n_gpus] if visible else [str(gpu) for gpu in range(n_gpus)]


@contextmanager
def _share_of_machine(settings: dict[str, Any], sweep: Path) -> Iterator[dict[str, str]]:
    """The environment that holds a job to its own threads and GPUs."""
    n_jobs, trainer = settings["launcher"]["jobs_per_machine"], settings["trainer"]
    if n_jobs is None:  # The cluster has already set them.
        yield {}
        return
    threads = str(max(cpu_count() // (n_jobs * trainer["devices"]), 1))
    share = {
        f"{pool}_THREADS": threads for pool in ("OMP_NUM", "MKL_NUM", "OPENBLAS_NUM", "POLARS_MAX")
    }
    if gpus := _gpus(trainer["accelerator"]):
        with _holding(gpus, trainer["devices"], sweep) as held:
            yield share | {"CUDA_VISIBLE_DEVICES": ",".join(held)}
    else:
        yield share


@contextmanager
def _holding(gpus: list[str], n_wanted: int, sweep: Path) -> Iterator[list[str]]:
    """Wait for so many free GPUs. The system frees a lock when its holder dies."""
    if n_wanted > len(gpus):
        raise InputError(f"A job needs {n_wanted} GPUs, and there are {len(gpus)}.")
    while True:
        with ExitStack() as locks:
            held: list[str] = []
            for number, gpu in enumerate(gpus):
                with suppress(Timeout):
                    locks.enter_context(FileLock(sweep / f".gpu-{number}.lock", blocking=False))
                    held.append(gpu)
                if len(held) == n_wanted:
                    yield held
                    return
        time.sleep(0.2)
