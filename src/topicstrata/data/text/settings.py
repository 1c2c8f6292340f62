"""What a user can say about how texts become words. It imports nothing heavy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextSettings:
    language: str | None = None  # An ISO 639-1 code. None tells it from the texts.
    min_documents: int | float | None = None  # A count or, below 1, a share.
    max_words: int = 50_000
    stop_words: tuple[str, ...] = ()  # Besides those of the language.
    keep_words: tuple[str, ...] = ()  # Kept although a stop list has them.
    lemmas: bool = True
    phrases: bool = True
    keep_repeated_lines: bool = False
