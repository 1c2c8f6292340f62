"""What a user can say about how texts become words. It imports nothing heavy."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any

from topicstrata.errors import InputError

FILE_NAME = re.compile(r"[^,]*\.(txt|csv|tsv|lst|list)|[^,]*[/\\][^,]*", re.IGNORECASE)


@dataclass(frozen=True)
class TextSettings:
    language: str | None = None  # ISO 639-1 codes, such as "en,de". None tells them from the texts.
    min_documents: int | float | None = None  # A count or, below 1, a share.
    max_words: int = 50_000
    stop_words: tuple[str, ...] = ()  # Besides those of the language.
    keep_words: tuple[str, ...] = ()  # Kept as they are, although a stop list has them.
    lemmas: bool = True
    phrases: bool = True
    keep_repeated_lines: bool = False

    def __post_init__(self) -> None:
        if self.language is not None and not isinstance(self.language, str):
            raise _refusal("language", 'a code such as "en"', self.language)
        checked = {
            "min_documents": _count_or_share(self.min_documents),
            "max_words": _size(self.max_words),
            **{x: _words(x, getattr(self, x)) for x in ("stop_words", "keep_words")},
            **{x: _flag(x, getattr(self, x)) for x in ("lemmas", "phrases", "keep_repeated_lines")},
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if both := sorted(set(self.stop_words) & set(self.keep_words)):
            raise InputError(f"{both[0]!r} is in both stop_words and keep_words. Take it from one.")


def word_list(value: Any) -> tuple[str, ...]:
    """The words of a list, of a string, or of the file that a string names.

    >>> word_list("echo,dot alexa"), word_list(["echo dot"])
    (('alexa', 'dot', 'echo'), ('echo dot',))
    """
    if isinstance(value, str) and not (FILE_NAME.fullmatch(value) or isfile(value)):  # noqa: PTH113
        value = re.split(r"[,\s]+", value)
    elif isinstance(value, str | PathLike):
        value = _read_words(Path(expanduser(value)))  # noqa: PTH111
    return _words("A list of words", value)


def _read_words(path: Path) -> list[str]:
    """A word or a phrase to a line or between commas. A line that starts with # is a comment."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"The file of words {path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"The file of words {path} is not UTF-8. Save it as UTF-8.") from error
    entries = (x for line in lines if not line.startswith("#") for x in re.split("[,;\t]", line))
    return [entry.strip('" ') for entry in entries]


def _words(name: str, value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        value = list(value)
        if all(isinstance(word, str) for word in value):
            return tuple(sorted({" ".join(word.split()) for word in value} - {""}))
    raise _refusal(name, 'a list of strings, such as ["echo", "dot"]', value)


def _count_or_share(value: Any) -> int | float | None:
    if value is None:
        return None
    if isinstance(value, Real) and not isinstance(value, bool):
        if 0 < (number := float(value)) < 1:
            return number
        if number >= 1 and number.is_integer():
            return int(number)
    raise _refusal("min_documents", "a whole number from 1, or a share between 0 and 1", value)


def _size(value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 2:
        raise _refusal("max_words", "a whole number from 2", value)
    return int(value)


def _flag(name: str, value: Any) -> bool:
    if str(value) not in ("True", "False") or isinstance(value, str):  # NumPy's are taken too.
        raise _refusal(name, "true or false", value)
    return bool(value)


def _refusal(name: str, wanted: str, value: Any) -> InputError:
    return InputError(f"{name} must be {wanted}, not {value!r:.60}.")
