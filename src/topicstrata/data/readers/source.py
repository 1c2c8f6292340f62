"""Where a user's documents are, and how to read them."""

from dataclasses import dataclass, field
from pathlib import Path

from topicstrata.errors import InputError

HUB_PREFIX = "hf:"


@dataclass
class Source:
    """Columns called id and label are used unless others are named."""

    paths: list[str] = field(default_factory=list)  # Files, folders, or hf:owner/name.
    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    date_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None  # Of a workbook.
    config: str | None = None  # This and the next two are those of a Hub data set.
    split: str = "train"
    revision: str | None = None

    def check(self) -> None:
        for path in self.paths:
            if not path.startswith(HUB_PREFIX) and not Path(path).expanduser().exists():
                raise InputError(f"There is no file or folder {path}")
