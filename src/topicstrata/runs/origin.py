"""The input that a run was fitted to, for the commands that need its documents again."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.errors import InputError
from topicstrata.support.files import file_digest, peek_json


@dataclass(frozen=True)
class Origin:
    source: Source
    digests: list[str]  # Of its local files.
    folder: str  # Where the run was.

    @classmethod
    def of(cls, documents: Documents, folder: Path) -> Self:
        digests = [file_digest(path) for path in documents.files()]
        return cls(documents.settled(), digests, str(folder.absolute()))

    @classmethod
    def saved(cls, folder: Path) -> Self | None:
        """An input that has moved together with the run is found beside it."""
        if not (saved := peek_json(folder / "input.json")):
            return None

        def found(path: str) -> str:
            if Path(path).is_absolute() and not Path(path).exists():
                beside = folder / os.path.relpath(path, saved["folder"])
                return str(beside.resolve()) if beside.exists() else path
            return path

        source = Source(**saved["source"])
        source.paths = [found(path) for path in source.paths]
        return cls(source, saved["digests"], str(folder.absolute()))


def documents_again(
    origin: Origin | None, moved: Source | None, folder: Path
) -> tuple[Documents, Origin]:
    """The same documents, from where they were or from where the user says they are now."""
    if origin is None:
        if moved is None:
            raise InputError(
                "This needs the run's documents, and the run did not record where they are. "
                "Give them with --input FILE."
            )
        return (documents := Documents(moved)), Origin.of(documents, folder)
    try:
        (moved or origin.source).check()
    except InputError as error:
        raise InputError(
            f"This needs the run's input, which has moved. {error}. Give it with --input FILE."
        ) from None
    documents = Documents(moved, origin.source) if moved else Documents(origin.source)
    if (now := Origin.of(documents, folder)).digests != origin.digests:
        raise InputError(
            f"{', '.join((moved or origin.source).paths)} has changed since the fit. Give a copy "
            "of the original with --input FILE, or fit again."
        )
    return documents, now
