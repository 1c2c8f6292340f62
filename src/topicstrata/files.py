"""Writes that leave either the whole result or nothing."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from topicstrata.errors import InputError


def data_home() -> Path:
    """Where downloads and prepared benchmarks are kept."""
    return Path(os.environ.get("TOPICSTRATA_DATA") or user_cache_path("topicstrata"))


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path to build a file, or a new folder, at. It becomes `target` on success."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        draft = Path(scratch) / target.name
        yield draft
        draft.replace(target)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, "utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False, default=_plain)
    write_text(path, text + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from error


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value.tolist()  # A path, or from NumPy.
