"""The models, a file or a package each, under the model's name. `core` holds what they share."""

import pkgutil
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from topicstrata.errors import InputError

if TYPE_CHECKING:
    from topicstrata.models.core.base import FittedModel, Model

DEFAULT_MODEL = "nsem_gmhtm_plus"


def model_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "core"]


def model_class(name: str) -> "type[Model]":
    """The class that the model's file names as its `MODEL`."""
    return _module(name).MODEL


def fitted_class(name: str) -> "type[FittedModel]":
    """Its `FITTED`, if it has a class that answers without importing what trains."""
    return getattr(_module(name), "FITTED", None) or model_class(name)


def _module(name: str) -> ModuleType:
    if name not in model_names():
        raise InputError(f"There is no model {name!r}; choose from {', '.join(model_names())}.")
    return import_module(f"{__name__}.{name}")
