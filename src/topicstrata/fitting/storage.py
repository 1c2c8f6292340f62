"""A model on disk: JSON and safetensors, so that loading runs no code from it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError
from topicstrata.fitting.fitted import FORMAT_VERSION, Fitted
from topicstrata.hierarchy import Hierarchy
from topicstrata.models import model_names
from topicstrata.support.files import atomic, clear_drafts, peek_json, read_json, write_json

DESCRIPTION = "model.json"
ARRAYS = f"arrays-{'[0-9a-f]' * 16}.safetensors"


def is_model(folder: Path) -> bool:
    return {"format_version", "sha256", "vocabulary"} <= set(peek_json(folder / DESCRIPTION))


def save_model(fitted: Fitted, taxonomy: dict[str, Any], folder: Path) -> None:
    """Writing the description commits the save; until then an earlier model there stays whole."""
    if (folder / DESCRIPTION).exists() and not is_model(folder):
        raise InputError(f"{folder / DESCRIPTION} is not a saved model. Choose another folder.")
    arrays = {f"weights/{name}": value for name, value in fitted.weights.items()}
    for name, levels in (vars(fitted.hierarchy) | {"prevalence": fitted.prevalence}).items():
        arrays |= {f"{name}/{i}": x for i, x in enumerate(levels or [])}
    if fitted.ranked is not None:
        arrays["ranked"] = fitted.ranked
    data = save({name: np.asarray(value, order="C") for name, value in arrays.items()})
    checksum = hashlib.sha256(data).hexdigest()
    with atomic(_arrays_path(folder, checksum)) as draft:
        draft.write_bytes(data)
    description = {
        "format_version": FORMAT_VERSION,
        "model": fitted.name,
        "parameters": fitted.parameters,
        "identity": fitted.identity,
        "weights_version": fitted.version,
        "options": fitted.options,
        "shape": fitted.shape,
        "embeddings": fitted.embeddings,
        "seconds": fitted.seconds,
        "sha256": checksum,
        "taxonomy": taxonomy,
        "tokenizer": asdict(fitted.tokenizer),
        "vocabulary": fitted.vocabulary,
        "history": fitted.history,
    }
    write_json(folder / DESCRIPTION, description)
    for path in folder.glob(ARRAYS):
        if path != _arrays_path(folder, checksum):
            path.unlink()
    clear_drafts(folder)


def load_model(folder: Path) -> tuple[Fitted, dict[str, Any]]:
    """The model, and what its taxonomy saved."""
    if not (folder / DESCRIPTION).is_file():
        raise InputError(f"{folder} is not a saved model: it has no {DESCRIPTION}.")
    with loading(folder):
        description = _up_to_date(read_json(folder / DESCRIPTION))
        data = _arrays_path(folder, description["sha256"]).read_bytes()
        if hashlib.sha256(data).hexdigest() != description["sha256"]:
            raise ValueError("its arrays are damaged")
        return _rebuild(description, load(data)), description["taxonomy"]


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Whatever goes wrong in the block is put down to the model's files."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        cause = error if isinstance(error, ValueError) else f"it is damaged ({error!r})"
        raise InputError(f"The model in {folder} cannot be loaded: {cause}.") from error


def _up_to_date(description: dict[str, Any]) -> dict[str, Any]:
    if description["format_version"] > FORMAT_VERSION:
        raise ValueError("a newer topicstrata saved it. Upgrade to open it")
    if description["format_version"] > 1:
        return description
    identity, taxonomy = {"arrays": description["sha256"]}, {"own_names": description["names"]}
    return description | {"identity": identity, "weights_version": 1, "taxonomy": taxonomy}


def _rebuild(description: dict[str, Any], arrays: dict[str, np.ndarray]) -> Fitted:
    def group(prefix: str) -> dict[str, np.ndarray]:
        start = f"{prefix}/"
        return {key[len(start) :]: x for key, x in arrays.items() if key.startswith(start)}

    def levels(name: str) -> list[np.ndarray]:
        return [arrays[f"{name}/{level}"] for level in range(len(group(name)))]

    if description["model"] not in model_names():
        raise ValueError(f"there is no model {description['model']!r}")
    if len(description["vocabulary"]) != description["shape"]["n_words"]:
        raise ValueError("its vocabulary is damaged")
    as_saved = "parameters identity options shape vocabulary embeddings history seconds"
    return Fitted(
        description["model"],
        weights=group("weights"),
        hierarchy=Hierarchy(
            levels("topic_word"), levels("parent_weights"), levels("relations") or None
        ),
        tokenizer=Tokenizer(**description["tokenizer"]),
        version=description["weights_version"],
        prevalence=levels("prevalence"),
        ranked=arrays.get("ranked"),
        **{name: description[name] for name in as_saved.split()},
    )


def _arrays_path(folder: Path, checksum: str) -> Path:
    return folder / f"arrays-{checksum[:16]}.safetensors"
