"""Where a user's documents are, and how to read them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from topicstrata.errors import InputError

HUB_PREFIX = "hf:"


@dataclass
class Source:
    """What is left unset is found from the files. Every value can be saved as JSON."""

    paths: list[str] = field(default_factory=list)  # Files, folders, or hf:owner/name.
    text_column: list[str] = field(default_factory=list)  # Joined by a newline.
    id_column: str | None = None
    label_column: list[str] = field(default_factory=list)
    date_column: str | None = None
    date_format: str | None = None  # As for strptime, or "day-first" or "month-first".
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None  # Of a workbook, or the key of a JSON object.
    config: str | None = None  # This and the next two are those of a Hub data set.
    split: str = "train"
    revision: str | None = None

    def __post_init__(self) -> None:
        self.paths = _names(self.paths)
        self.text_column = _names(self.text_column)
        self.label_column = _names(self.label_column)

    def check(self) -> None:
        for path in self.paths:
            if not path.startswith(HUB_PREFIX) and not Path(path).expanduser().exists():
                raise InputError(f"There is no file or folder {path}")


def _names(value: object) -> list[str]:
    """From none, one or several. YAML reads a name such as 2024 as a number."""
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [str(name) for name in several if name is not None]
