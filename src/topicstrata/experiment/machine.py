"""How the jobs of a sweep share one machine's GPUs and cores."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from joblib import cpu_count

from topicstrata.errors import InputError

THREAD_LIMITS = "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"


def parallel_jobs(accelerator: str, devices: int) -> int:
    """As many as there are GPUs for, or else cores."""
    return max((len(visible_gpus(accelerator)) or cpu_count()) // max(devices, 1), 1)


def visible_gpus(accelerator: str) -> list[str]:
    n_gpus = 0 if accelerator == "cpu" else torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:n_gpus] if visible else [str(gpu) for gpu in range(n_gpus)]


@contextmanager
def share_of_machine(
    n_jobs: int | None, trainer: Mapping[str, Any], sweep: Path
) -> Iterator[dict[str, str]]:
    """The environment that holds one of `n_jobs` jobs to its own threads and GPUs."""
    if n_jobs is None:  # The cluster has already set them.
        yield {}
        return
    if trainer["num_nodes"] > 1:
        raise InputError("A sweep's jobs can span several nodes only with launcher=slurm.")
    n_processes = n_jobs * trainer["devices"] if n_jobs > 0 else cpu_count()  # -1 is every core.
    share = dict.fromkeys(THREAD_LIMITS, str(max(cpu_count() // max(n_processes, 1), 1)))
    if gpus := visible_gpus(trainer["accelerator"]):
        with holding(gpus, trainer["devices"], sweep) as held:
            yield share | {"CUDA_VISIBLE_DEVICES": ",".join(held)}
    else:
        yield share


@contextmanager
def holding(gpus: list[str], n_wanted: int, sweep: Path) -> Iterator[list[str]]:
    """Wait for so many free GPUs. The system frees a lock when its holder dies."""
    if not 1 <= n_wanted <= len(gpus):
        raise InputError(f"A job asks for {n_wanted} GPUs, and there are {len(gpus)}.")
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
