"""What a sweep notes: the jobs of its latest launch, and in each job's folder its last attempt."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import uuid4

from topicstrata.support.files import peek_json, write_json

NOTE, LAUNCH = ".attempt.json", ".launch.json"


def note_launch(sweep: Path, names: Iterable[str]) -> None:
    write_json(sweep / LAUNCH, {"jobs": list(names)})


def never_started(sweep: Path) -> list[str]:
    started = {note.get("job") for note in attempts(sweep).values()}
    launches = map(peek_json, sorted(sweep.rglob(LAUNCH)))
    return [name for launch in launches for name in launch.get("jobs", []) if name not in started]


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
