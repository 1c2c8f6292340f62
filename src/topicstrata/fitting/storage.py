"""A model on disk: JSON and safetensors, so that loading runs no code from it."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError
from topicstrata.fitting.fitted import Fitted
from topicstrata.hierarchy import Hierarchy
from topicstrata.models import model_class
from topicstrata.models.core.base import Shape
from topicstrata.support.files import atomic, clear_drafts, read_json, write_json

FORMAT_VERSION = 1
DESCRIPTION = "model.json"


def save_model(fitted: Fitted, parameters: dict[str, Any], folder: Path) -> None:
    """Writing the description commits the save; until then an earlier model there stays whole."""
    by_level = vars(fitted.hierarchy) | {"prevalence": fitted.prevalence}
    tensors = {f"weights/{name}": value for name, value in fitted.module.state_dict().items()}
    for name, levels in by_level.items():
        tensors |= {f"{name}/{i}": torch.from_numpy(x) for i, x in enumerate(levels or [])}
    data = save({name: value.contiguous() for name, value in tensors.items()})
    checksum = hashlib.sha256(data).hexdigest()
    with atomic(_arrays_path(folder, checksum)) as draft:
        draft.write_bytes(data)
    description = {
        "format_version": FORMAT_VERSION,
        "model": fitted.name,
        "parameters": parameters,
        "options": asdict(fitted.module.options),
        "shape": asdict(fitted.module.shape),
        "tokenizer": asdict(fitted.tokenizer),
        "embeddings": fitted.embeddings,
        "seconds": fitted.seconds,
        "sha256": checksum,
        "names": fitted.names,
        "vocabulary": fitted.vocabulary,
        "history": fitted.module.history,
    }
    write_json(folder / DESCRIPTION, description)
    for path in folder.glob(f"arrays-{'?' * 16}.safetensors"):
        if path != _arrays_path(folder, checksum):
            path.unlink()
    clear_drafts(folder)


def load_model(folder: Path) -> tuple[Fitted, dict[str, Any]]:
    """The model, and the parameters that it was saved with."""
    if not (folder / DESCRIPTION).is_file():
        raise InputError(f"{folder} is not a saved model: it has no {DESCRIPTION}.")
    try:
        description = read_json(folder / DESCRIPTION)
        if description["format_version"] > FORMAT_VERSION:
            raise ValueError("a newer topicstrata saved it. Upgrade to open it")
        data = _arrays_path(folder, description["sha256"]).read_bytes()
        if hashlib.sha256(data).hexdigest() != description["sha256"]:
            raise ValueError("its arrays are damaged")
        return _rebuild(description, load(data)), description["parameters"]
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        cause = error if isinstance(error, ValueError) else f"it is damaged ({error!r})"
        raise InputError(f"The model in {folder} cannot be loaded: {cause}.") from error


def _rebuild(description: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Fitted:
    def group(prefix: str) -> dict[str, torch.Tensor]:
        start = f"{prefix}/"
        return {key[len(start) :]: x for key, x in tensors.items() if key.startswith(start)}

    def levels(name: str) -> list[Any]:
        return [tensors[f"{name}/{level}"].numpy() for level in range(len(group(name)))]

    name, shape = description["model"], description["shape"]
    if len(description["vocabulary"]) != shape["n_words"]:
        raise ValueError("its vocabulary is damaged")
    model = model_class(name)
    with torch.random.fork_rng(devices=[]):
        options = model.options_type.of(name, description["options"])
        module = model(options, Shape(**shape | {"sizes": tuple(shape["sizes"])}))
    module.load_state_dict(group("weights"))
    module.history = description["history"]
    return Fitted(
        name,
        module.eval(),
        Hierarchy(levels("topic_word"), levels("parent_weights"), levels("relations") or None),
        description["vocabulary"],
        Tokenizer(**description["tokenizer"]),
        description["embeddings"],
        description["seconds"],
        levels("prevalence"),
        description["names"],
    )


def _arrays_path(folder: Path, checksum: str) -> Path:
    return folder / f"arrays-{checksum[:16]}.safetensors"
