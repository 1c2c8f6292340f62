"""The note in each job's folder of its latest attempt: the job's name, and why it failed."""

from pathlib import Path
from typing import Any
from uuid import uuid4

from topicstrata.support.files import peek_json, write_json

NOTE = ".attempt.json"


def note_start(folder: Path, name: str) -> None:
    write_json(folder / NOTE, {"job": name, "attempt": uuid4().hex, "failure": None})


def note_failure(folder: Path, cause: str) -> None:
    """The first cause stands."""
    if not failure(folder):
        write_json(folder / NOTE, peek_json(folder / NOTE) | {"failure": cause})


def failure(folder: Path) -> str | None:
    return peek_json(folder / NOTE).get("failure")


def attempts(sweep: Path) -> dict[Path, dict[str, Any]]:
    """By the job's folder."""
    return {path.parent: peek_json(path) for path in sorted(sweep.rglob(NOTE))}
