"""A forked child has none of its parent's threads, and hangs if it waits for one."""

import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from subprocess import PIPE, Popen
from threading import RLock
from typing import Any, TypeVar

Result = TypeVar("Result")
FIRST_PROCESS = os.getpid()


def is_forked() -> bool:
    return os.getpid() != FIRST_PROCESS


def after_fork(action: Callable[[], object]) -> None:
    """Run `action` in each forked child, on the systems that can fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=action)


def process_lock() -> "RLock":
    """A lock that a forked child finds free."""
    lock = RLock()
    after_fork(lambda: lock._at_fork_reinit())  # type: ignore[attr-defined]
    return lock


def unforked(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function that needs Polars' threads: in a forked child, in a fresh interpreter."""
    if not is_forked():
        return function(*arguments)
    helper, turn = _helper(os.getpid())
    with turn:
        helper.stdin.write(pickle.dumps((function, arguments)))
        helper.stdin.flush()
        result = pickle.load(helper.stdout)
    if isinstance(result, Exception):
        raise result
    return result


@cache
def _helper(owner: int) -> tuple[Any, "RLock"]:
    """A pool's workers may not start children through `multiprocessing`."""
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return Popen([sys.executable, "-m", __name__], stdin=PIPE, stdout=PIPE, env=variables), RLock()


def _serve() -> None:
    """Until its owner ends, which closes the pipe."""
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    while requests.peek():  # type: ignore[union-attr]
        function, arguments = pickle.load(requests)
        try:
            result = function(*arguments)
        except Exception as error:
            result = error
        pickle.dump(result, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
