"""The models, a file or a package each, under the model's name. `core` holds what they share."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

from topicstrata.errors import InputError

if TYPE_CHECKING:
    from topicstrata.models.core.base import Model

DEFAULT_MODEL = "nsem_gmhtm_plus"


def model_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "core"]


def model_class(name: str) -> "type[Model]":
    """The class that the model's file names as its `MODEL`."""
    if name not in model_names():
        raise InputError(f"There is no model {name!r}; choose from {', '.join(model_names())}.")
    return import_module(f"{__name__}.{name}").MODEL
