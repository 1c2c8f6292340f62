"""Taking turns between threads, in a process that may fork."""

import os
from collections.abc import Callable
from threading import RLock


def after_fork(action: Callable[[], object]) -> None:
    """Run `action` in each forked child, on the systems that can fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=action)


def process_lock() -> "RLock":
    """A lock that a forked child finds free, since the thread that held it is not there."""
    lock = RLock()
    after_fork(lambda: lock._at_fork_reinit())  # type: ignore[attr-defined]
    return lock
