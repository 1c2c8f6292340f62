"""How text becomes words. A model saves its tokenizer, so that new text is read the same way."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from topicstrata.data.text import spelling
from topicstrata.data.text.stop_lists import function_words
from topicstrata.errors import optional_import

FORMAT_1_ADDRESS = r"\w://|^\W*www\.|\w@[\w-]+\.\w"
FORMAT_1_WORD = r"\b\p{L}[\p{L}\p{M}\p{N}\u200c\u200d]{0,39}[\p{L}\p{M}\p{N}]\b"


@dataclass(frozen=True)
class Tokenizer:
    """All that decides how a text is counted, besides the vocabulary.

    Attributes
    ----------
    style
        "terms" is that of new fits, and "words" that of format 1. The benchmarks' "letters" are
        runs of letters, and their "lemmas" the English lemmas of tokens that start with a to z.
    language, other_languages
        That of most documents, and those of the rest.
    forms
        The entry that a word counts as, where that is not the word itself.
    phrases
        Each is an entry, then the run of entries that counts as it, the strongest first. None if
        the vocabulary was made elsewhere: its phrases are then counted as well as their words.
    ignored
        Words that are left out on purpose, and so are not unknown. None stands for the function
        words.
    as_typed
        Markup, mail headers and the stems of contractions are words, as in other tools' lists.
    """

    style: Literal["terms", "words", "letters", "lemmas"] = "terms"
    language: str = "en"
    other_languages: tuple[str, ...] = ()
    forms: dict[str, str] = field(default_factory=dict, hash=False, repr=False)
    phrases: tuple[tuple[str, ...], ...] | None = field(default=None, hash=False, repr=False)
    ignored: tuple[str, ...] | None = field(default=None, hash=False, repr=False)
    as_typed: bool = False

    def __post_init__(self) -> None:
        """JSON gives lists for tuples."""
        object.__setattr__(self, "other_languages", tuple(self.other_languages))
        if self.phrases is not None:
            object.__setattr__(self, "phrases", tuple(map(tuple, self.phrases)))
        if self.ignored is not None:
            object.__setattr__(self, "ignored", tuple(self.ignored))

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.language, *self.other_languages)

    @property
    def function_words(self) -> frozenset[str]:
        """Those of all its languages, in lower case."""
        return frozenset().union(*map(function_words, self.languages))

    def words(self, tokens: pl.Series) -> pl.Series:
        """A list of words for each token, which is a piece of text with no whitespace.

        The style "terms" lists punctuation and numbers too.

        >>> Tokenizer().words(pl.Series(["Wi-Fi,", "won't", "C++"])).to_list()
        [['wi-fi', ','], ['not'], ['c++']]
        """
        lowered = self.lower(tokens)
        if self.style == "terms":
            if self.language == "zh":
                lowered = spelling.segmented(lowered)
            if self.language == "tr":  # A name's endings follow an apostrophe.
                lowered = lowered.str.replace_all(r"\b'\w+", "")
            return spelling.pieces(tokens, lowered, self.as_typed)
        if self.style == "letters":
            return lowered.str.extract_all(r"[\p{L}\p{Nl}\p{No}_]{2,}")
        if self.style == "lemmas":
            return _english_lemmas(lowered)
        return _format_1_words(lowered, self.language)

    def lower(self, tokens: pl.Series) -> pl.Series:
        # Normalising is slow, and leaves ASCII as it is.
        if len(rows := (tokens.str.len_bytes() > tokens.str.len_chars()).arg_true()):
            if self.style == "terms":
                wide = spelling.folded(tokens[rows])
            else:
                wide = tokens[rows].str.normalize("NFC").str.replace_all("\u00ad", "", literal=True)
            tokens = tokens.clone().scatter(rows, wide)
        if self.language == "tr":
            tokens = tokens.str.replace_many({"İ": "i", "I": "ı"})
        return tokens.str.to_lowercase()


def _english_lemmas(tokens: pl.Series) -> pl.Series:
    from simplemma import lemmatize

    wanted = zip(tokens, tokens.str.contains("^[a-z]."), strict=True)
    lemmas = [lemmatize(token, "en").lower() if is_word else "" for token, is_word in wanted]
    return pl.Series(lemmas, dtype=pl.String).str.extract_all(r"\S+")


def _format_1_words(tokens: pl.Series, language: str) -> pl.Series:
    if language == "zh":
        cut = optional_import("rjieba", extra="zh").cut
        tokens = tokens.str.replace_all(r"[[:graph:]]*(?:://|www\.|@)[[:graph:]]*", " ")
        tokens = pl.Series([" ".join(cut(token)) for token in tokens], dtype=pl.String)
    tokens = tokens.set(tokens.str.contains(FORMAT_1_ADDRESS), "")
    tokens = tokens.str.replace_all(spelling.UNSEGMENTED, " ").str.replace_all("_", " ")
    return tokens.str.extract_all(FORMAT_1_WORD)
