"""The code that decides a fit's result, as a short digest."""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

from topicstrata import models

PACKAGE = Path(__file__).parents[1]
SHARED = "data", "estimator", "fitting", "hierarchy", "metrics", "models/core", "taxonomy"
LIBRARIES = "lightning", "numba", "numpy", "scikit-learn", "scipy", "tomotopy", "torch"
IMPORTED_MODEL = re.compile(r"^\s*from topicstrata\.models(?:\.| import )(\w+)", re.MULTILINE)


@cache  # A process keeps the code that it started with.
def code_digest(model_name: str) -> str:
    """Changes with the model's source, the source that all models share, and their libraries.

    Work on another model, on the commands or on the explorer leaves it as it is.
    """
    files = _with_imported_models(model_name).union(*(_files_of(PACKAGE, x) for x in SHARED))
    sources = sorted(path.read_text("utf-8") for path in files)
    digest = hashlib.sha256("\0".join([*map(version, LIBRARIES), *sources]).encode())
    return digest.hexdigest()[:12]


def _with_imported_models(name: str) -> set[Path]:
    """A model's files, and those of the models that it builds on."""
    files: set[Path] = set()
    waiting = {name}
    while waiting:
        name = waiting.pop()
        for path in set().union(*(_files_of(Path(x), name) for x in models.__path__)) - files:
            files.add(path)
            waiting.update(IMPORTED_MODEL.findall(path.read_text("utf-8")))
    return files


def _files_of(folder: Path, module: str) -> set[Path]:
    return {*folder.glob(f"{module}.py"), *folder.glob(f"{module}/**/*.py")}
