"""A folder of results. They change all at once, and no file of anyone else's is replaced."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from topicstrata.errors import InputError
from topicstrata.fitting.storage import ARRAYS, DESCRIPTION, is_model
from topicstrata.support.files import clear_drafts, file_digest, peek_json, write_json

LEDGER = ".written.json"  # The digest of each file that was written here.
STAGE, READY = ".staged", ".ready"  # New files, before and after they are all whole.
FINISHED = "metrics.json"
TABLES = "topics.csv", "documents.csv"
RECORDS = "run.json", "corpus.json", "explorer.json", "input.json", "places.parquet"
RESULTS = FINISHED, *TABLES, *RECORDS, "report.html", f"model/{DESCRIPTION}"
FIGURES = [
    f"figures/{name}.{suffix}"
    for name in ("tree", "map", "relations", "specialization")
    for suffix in ("svg", "pdf", "gexf")
]


@dataclass(frozen=True)
class RunFolder:
    """It may also be the folder of a model alone."""

    path: Path

    @property
    def model(self) -> Path:
        return self.path if is_model(self.path) and not self.identity() else self.path / "model"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def is_finished(self) -> bool:
        return (self.path / FINISHED).exists() and bool(self.identity())

    def identity(self) -> dict[str, Any]:
        """That of the run whose files are here, if there is one."""
        found = peek_json(self.path / "run.json")
        return found if {"model", "seed", "documents", "excerpts"} <= set(found) else {}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder against other writers, and finish what a killed one left."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another run is writing to {self.path}.") from None
        with lock:
            self._move_in()
            clear_drafts(self.path)
            clear_drafts(self.path / "checkpoints")
            yield

    def settle(self) -> None:
        """For a reader, which needs no lock unless a change is half made."""
        if (self.path / READY).exists():
            with self.locked():
                pass

    def guard(self, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse unless each of these may be replaced."""
        written, given = self.written(), {path.resolve() for path in inputs}
        for name in names:
            path = self.path / name
            if path.resolve() in given:
                raise InputError(
                    f"{path} is an input, and would be replaced. Choose another folder."
                )
            if path.parent.is_file():
                raise InputError(f"{path.parent} is in the way. Move it, or choose another folder.")
            if (path.exists() or path.is_symlink()) and not self._is_ours(name, written):
                why = (
                    "has been changed since a run wrote it" if name in written else "is not a run's"
                )
                raise InputError(
                    f"{path} {why}, and would be replaced. Move it, or choose another folder."
                )

    @contextmanager
    def publishing(self, replaces_all: bool = False) -> Iterator[Path]:
        """Yield a folder to write files to. They take their places only once all are whole.

        With `replaces_all`, earlier results that are not among them go. The caller holds the lock.
        """
        stage = self.path / STAGE
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir()
        try:
            yield stage
            new = {name: file_digest(stage / name) for name in _files(stage)}
            self.guard(new)
            old = self.written()
            gone = [x for x in old if replaces_all and x not in new and self._is_ours(x, old)]
            kept = {} if replaces_all else old
            write_json(stage / LEDGER, {"files": kept | new, "remove": gone})
            stage.rename(self.path / READY)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
        self._move_in()

    def written(self) -> dict[str, str]:
        if (self.path / LEDGER).exists():
            return peek_json(self.path / LEDGER).get("files", {})
        # Format 1 kept no ledger.
        names = [*RESULTS, *FIGURES] if self.identity() else []
        names = [name for name in names if name not in ("input.json", "places.parquet")]
        marks = {"config.yaml": b"_target_: topicstrata.", "report.html": b'[{"id": "L0-0"'}
        present = [x for x in dict.fromkeys([*names, *marks]) if (self.path / x).is_file()]
        ours = [x for x in present if x in names or marks[x] in (self.path / x).read_bytes()]
        return {name: file_digest(self.path / name) for name in ours}

    def _is_ours(self, name: str, written: dict[str, str]) -> bool:
        """A model may have been saved again from Python, and a checkpoint changes as it trains."""
        path = self.path / name
        if path.match(ARRAYS):
            return True
        if path.name == DESCRIPTION:
            return is_model(path.parent) and (name in written or path.parent == self.model)
        if path.suffix == ".ckpt":
            return bool(self.identity())
        return path.is_file() and written.get(name) == file_digest(path)

    def _move_in(self) -> None:
        """Each step can be repeated. A run is not marked as finished while its files differ."""
        ready = self.path / READY
        if not ready.exists():
            return
        names = _files(ready)
        if FINISHED in names:
            (self.path / FINISHED).unlink(missing_ok=True)
        last = [DESCRIPTION, FINISHED, LEDGER]
        for name in sorted(
            names, key=lambda x: last.index(end) if (end := Path(x).name) in last else -1
        ):
            if name == LEDGER:
                self._remove(peek_json(ready / LEDGER)["remove"])
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).replace(self.path / name)
        shutil.rmtree(ready)

    def _remove(self, names: list[str]) -> None:
        """Those files, and the arrays of models that were replaced."""
        current = peek_json(self.model / DESCRIPTION).get("sha256", "")[:16]
        stale = [path for path in self.model.glob(ARRAYS) if current not in path.name]
        for path in [*stale, *(self.path / name for name in names)]:
            if path.resolve().is_relative_to(self.path.resolve()):
                path.unlink(missing_ok=True)
        if (figures := self.path / "figures").is_dir() and names and not any(figures.iterdir()):
            figures.rmdir()


def _files(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
