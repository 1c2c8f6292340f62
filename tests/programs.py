"""`python -m MODULE` in a process of its own, without the seconds that the largest imports take.

Lightning and numba read the environment as they are imported, so each process imports them itself.
"""

import multiprocessing
import os
import runpy
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["pandas", "sklearn.cluster", "torch._dynamo", "torchmetrics"])


class Program:
    def __init__(self, module, *arguments, **variables):
        self.pipe, writer = FORKS.Pipe(duplex=False)
        given = module, list(map(str, arguments)), dict(os.environ) | variables, writer
        self.process = FORKS.Process(target=_run, args=given)
        with writer:
            self.process.start()

    def output(self):
        """Once it has ended, with any that it started. It must have succeeded."""
        with self.pipe, open(self.pipe.fileno(), encoding="utf-8", closefd=False) as stream:
            text = stream.read()
        self.process.join()
        assert self.process.exitcode == 0, text
        return text

    def kill_at(self, folder, pattern):
        """As soon as it has written a file of that pattern, which is returned."""
        while not (found := list(folder.glob(pattern))):
            assert self.process.is_alive(), self.output()
            time.sleep(0.01)
        self.started = psutil.Process(self.process.pid).children()
        self.process.kill()
        self.process.join()
        return found[0]


def _run(module, arguments, variables, writer):
    os.chdir(ROOT)
    os.environ.clear()
    os.environ.update(variables)
    for stream in (1, 2):
        os.dup2(writer.fileno(), stream)
    sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, encoding="utf-8")
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)
