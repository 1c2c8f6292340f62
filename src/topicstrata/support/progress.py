"""How far a pass over a large corpus has come. It is logged, and the commands show the log."""

import logging
from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import Any, TypeVar

LOG = logging.getLogger("topicstrata.progress")
MANY_DOCUMENTS = 200_000  # A pass over fewer is soon over.
SECONDS_BETWEEN_LINES = 5
T = TypeVar("T")

_next_line = 0.0


def reported(
    parts: Iterable[T], title: str, total: int = 0, size: Callable[[Any], int] = len
) -> Iterator[T]:
    """The parts, each of which has `size(part)` of the `total` documents, if that is known."""
    global _next_line
    done = 0
    for part in parts:
        yield part
        done += size(part)
        if max(done, total) >= MANY_DOCUMENTS and monotonic() >= _next_line:
            _next_line = monotonic() + SECONDS_BETWEEN_LINES
            LOG.info(f"{title}: {done:,}{f' of {total:,}' if total else ''} documents")


def show_progress() -> None:
    """On the standard error, as lines that read as well in a file as in a terminal."""
    LOG.handlers, LOG.propagate = [logging.StreamHandler()], False
    LOG.setLevel(logging.INFO)
