"""The stopwatch that the benchmarks share."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

PROGRAM, TRAIN = (Path(sys.executable).with_name(x) for x in ("topicstrata", "topicstrata-train"))


def measure(*arguments: Any, status: int = 0) -> tuple[float, float]:
    """A command's seconds and peak GiB. It must end with `status`."""
    start = perf_counter()
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        raise SystemExit(f"This failed: {' '.join(map(str, arguments))}")
    return perf_counter() - start, usage.ru_maxrss / 2**20


def command(name: str, *arguments: Any, status: int = 0) -> None:
    seconds, gigabytes = measure(*arguments, status=status)
    print(f"{name:44}{seconds:8.3f} s {gigabytes:5.2f} GiB", flush=True)


def call(name: str, function: Callable[[], Any], repeats: int = 3) -> Any:
    """Prints the best time."""
    times = []
    for _ in range(repeats):
        start, result = perf_counter(), function()
        times.append(perf_counter() - start)
    print(f"{name:44}{min(times):8.3f} s", flush=True)
    return result
