"""Dataclasses of settings that refuse a slip with one plain message."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Self, get_args, get_origin

import numpy as np

from topicstrata.errors import InputError

# For each type of setting: what is accepted in its place, and what a message calls it.
PLAIN_TYPES: dict[type, tuple[Any, str]] = {
    bool: (bool | np.bool_, "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "a string"),
    Path: (str | PathLike, "a path"),
}


@dataclass
class Settings:
    """Each value has its field's type, as a plain Python value. No number is negative."""

    @classmethod
    def of(cls, owner: str, values: Mapping[str, Any]) -> Self:
        """With the defaults for whatever is left out or None."""
        known = [option.name for option in fields(cls)]
        for name in values:
            if name not in known:
                raise InputError(f"{owner} has no option {name!r}; it has {', '.join(known)}.")
        return cls(**{name: value for name, value in values.items() if value is not None})

    def __post_init__(self) -> None:
        for option in fields(self):
            given = getattr(self, option.name)
            try:
                value = _converted(given, option.type)
            except TypeError:
                wanted = _described(option.type)
                raise InputError(f"{option.name} must be {wanted}, not {given!r}.") from None
            if isinstance(value, int | float) and not 0 <= value < np.inf:
                raise InputError(f"{option.name} cannot be {value}.")
            setattr(self, option.name, value)


def unusual(settings: Any) -> list[str]:
    """The names of those that differ from their defaults."""
    usual = asdict(type(settings)())
    return [name for name, value in asdict(settings).items() if value != usual[name]]


def _converted(value: Any, kind: Any) -> Any:
    origin = get_origin(kind)
    if origin is UnionType:
        for choice in get_args(kind):
            try:
                return _converted(value, choice)
            except TypeError:
                continue
    elif origin in (list, Sequence):
        if not isinstance(value, str):
            return [_converted(entry, get_args(kind)[0]) for entry in value]
    elif kind in PLAIN_TYPES:
        if isinstance(value, PLAIN_TYPES[kind][0]) and (kind is bool or type(value) is not bool):
            return kind(value)
    elif isinstance(value, origin or kind):
        return value
    raise TypeError


def _described(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return " or ".join(_described(part) for part in parts if part is not NoneType)
    if origin in (list, Sequence):
        return f"a list, each entry {_described(parts[0])}"
    return PLAIN_TYPES[kind][1] if kind in PLAIN_TYPES else f"a {kind.__name__}"
