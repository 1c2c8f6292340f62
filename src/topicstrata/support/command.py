"""How every command starts and ends. It imports nothing heavy."""

import ctypes
import errno
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from io import TextIOWrapper
from typing import Any

from topicstrata.errors import TopicstrataError
from topicstrata.support.progress import show_progress


def run_command(target: str, *arguments: Any) -> None:
    """Import this package's "module:function", and call it."""
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    _keep_freed_memory()
    show_progress()
    if isinstance(sys.stdout, TextIOWrapper):  # A terminal's encoding may lack the topics' letters.
        sys.stdout.reconfigure(errors="replace")
    module, function = target.split(":")
    with plain_errors():
        with lasting_objects():
            command = getattr(import_module(f"topicstrata.{module}"), function)
        command(*arguments)


@contextmanager
def plain_errors(again: str = "run the same command again") -> Iterator[None]:
    """End the command with the message alone, where the cause is not a fault in the code."""
    try:
        yield
    except (TopicstrataError, OSError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        remedy = f". Free some space, and {again}" if is_full else ""
        raise SystemExit(f"Error: {error}{remedy}") from None
    except KeyboardInterrupt:
        raise SystemExit(f"Interrupted. To carry on, {again}") from None


@contextmanager
def lasting_objects() -> Iterator[None]:
    """What the imports make never becomes garbage, so the collector need not search it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def release_freed_memory() -> None:
    """Give back what glibc has kept, before a step whose large arrays could not reuse it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _keep_freed_memory() -> None:
    """Stop glibc from returning each step's buffers, which the next step would fault in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # malloc.h
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 256 << 20)
        mallopt(mmap_threshold, 32 << 20)
