"""The input that a run was fitted to, for the commands that need its documents again."""

from dataclasses import dataclass
from typing import Any, Self

from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.errors import InputError
from topicstrata.support.files import file_digest


@dataclass(frozen=True)
class Origin:
    source: Source
    digests: list[str]  # Of its local files.

    @classmethod
    def of(cls, documents: Documents) -> Self:
        return cls(documents.settled(), [file_digest(path) for path in documents.files()])

    @classmethod
    def saved(cls, saved: dict[str, Any]) -> Self | None:
        return cls(Source(**saved["source"]), saved["digests"]) if saved else None


def documents_again(origin: Origin | None, moved: Source | None) -> Documents:
    """The same documents, from where they were or from where the user says they are now."""
    if origin is None:
        if moved is None:
            raise InputError(
                "This needs the run's documents, and the run did not record where they are. "
                "Give them with --input FILE."
            )
        return Documents(moved)
    try:
        (moved or origin.source).check()
    except InputError as error:
        raise InputError(
            f"This needs the run's input, which has moved. {error}. Give it with --input FILE."
        ) from None
    documents = Documents(moved, origin.source) if moved else Documents(origin.source)
    if [file_digest(path) for path in documents.files()] != origin.digests:
        raise InputError(
            f"{', '.join((moved or origin.source).paths)} has changed since the fit. Give a copy "
            "of the original with --input FILE, or fit again."
        )
    return documents
