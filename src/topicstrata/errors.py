"""The errors that a user can act on. Commands print them without a traceback."""

from importlib import import_module
from types import ModuleType


class TopicstrataError(Exception):
    """Its message names the cause and the remedy."""


class InputError(TopicstrataError, ValueError):
    """The data, a file or a setting cannot be used as it is."""


class TrainingError(TopicstrataError, ArithmeticError):
    """Training reached a value that is not finite."""


def optional_import(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f'This needs the {extra} extra. In a checkout, run: pip install ".[{extra}]"'
        ) from error
