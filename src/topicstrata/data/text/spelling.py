"""Where a word starts and ends, and which ways of writing it are the same."""

import re

import polars as pl

from topicstrata.errors import optional_import

# What lies between words, in the order of their numbers in a stream.
MARKS = ("\0", ",", ".", "\x01")
END, PAUSE, FULL_STOP, NEW_LINE = range(len(MARKS))

HAN = r"\p{Han}"
OTHER_UNSPACED = r"ー\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Too long for a word, in a script that is written without spaces.
UNSEGMENTED = rf"[{HAN}]{{6,}}|[{HAN}{OTHER_UNSPACED}]{{13,}}"
MAX_LETTERS = 41

# Soft hyphens, marks of direction, Arabic's vowel marks and tatweel, and Hebrew's points.
UNSPOKEN = (
    r"[\u00ad\u200e\u200f\u2060\ufe0f\ufeff™\u064b-\u0652\u0670\u0640\u0591-\u05bd\u05c1\u05c2]"
)
VARIANTS = dict(zip("’‘ʼ‐‑أإآ", "'''--ااا", strict=True))

LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*"
ADDRESS = r"(?:[a-z]+://|www\.)\S*|[\w.+%!-]+@[\w-]+\.[\w.-]+"
UUENCODED = r"^[!-`]{50,}$"
R_OR_C, LONE_R_OR_C = (
    r"^[RC][,?!:;]?$",
    r"^\W*[rc](?:[^\w+#]\W*)?$",
)  # The languages, or any letter.
USA = r"^\W*(?:US|U\.S)(?:'s)?[^\w.]*$|^US\.$"
PLAIN = r"^[a-z]{2,}[.,;:!?]?$"
NEGATED = r"\b([a-z]*n)['`]t\b"
CLITICS = r"['`](?:s|m|d|re|ve|ll)\b"
ELISIONS = r"\b(?:[cdjlmnst]|(?:jus|lors|puis)?qu|(?:de|a|da|ne|su|que)ll|un|quest)'"
PIECE = (
    r"(?:[a-z]\.){2,}"  # U.S.
    r"|^\W?\.net\b"
    r"|[a-z]#\B"
    rf"|{LETTERS}(?:(?:[-.'&]|_+){LETTERS})*(?:\+\+)?"
    r"|[©\x01]|[^\w\s\"'*“”]+"
)
JOINT = re.compile(r"[-.'&+#]")
NUMBER = r"^[\d.,-]+(?:st|nd|rd|th|s|am|pm)?$"


def folded(tokens: pl.Series) -> pl.Series:
    """One spelling for characters that people take for the same. None is ASCII."""
    tokens = tokens.str.replace_all("´", "'", literal=True).str.replace_all(UNSPOKEN, "")
    return tokens.str.normalize("NFKC").str.replace_many(VARIANTS | {"İ": "i", "i̇": "i"})


def segmented(tokens: pl.Series) -> pl.Series:
    """Lower-case Chinese, with spaces between its words. Terms in Latin letters are left whole."""
    cut = optional_import("rjieba", extra="zh").cut
    runs = tokens.str.extract_all(rf"[{HAN}]+|[^{HAN}]+").to_list()
    spaced = [" ".join(x if x[0] < "\u2e80" else " ".join(cut(x)) for x in run) for run in runs]
    return pl.Series(spaced, dtype=pl.String)


def pieces(tokens: pl.Series, lowered: pl.Series, as_typed: bool) -> pl.Series:
    """A list of words and punctuation for each token, from it and its lower case."""
    # Most tokens are one plain word, which no pattern below would change.
    rows = (~lowered.str.contains(PLAIN) | tokens.str.starts_with("US")).arg_true()
    tokens, rest = tokens[rows], lowered[rows]
    if not as_typed:
        is_letter = rest.str.contains(LONE_R_OR_C) & ~tokens.str.contains(R_OR_C)
        rest = rest.zip_with(~is_letter, rest.str.replace_many(["r", "c"], [","] * 2))
        rest = rest.set(tokens.str.contains(UUENCODED), ",").set(tokens.str.contains(USA), "u.s.")
    rest = (
        rest.str.replace_all(f"{ADDRESS}|{UNSEGMENTED}", " , ")
        .str.replace_all(NEGATED, "$1 not" if as_typed else "not")
        .str.replace_all(f"{CLITICS}|{ELISIONS}", " ")
        .str.replace_all("©", " | © ", literal=True)
    )
    return lowered.clone().scatter(rows, rest).str.extract_all(PIECE)


def words_and_marks(found: pl.Series) -> pl.Series:
    """Each piece as a word, or else as one of the `MARKS`."""
    is_word = found.str.contains(r"[\p{L}©\x01]") & ~found.str.contains(NUMBER)
    return (
        found.set(~is_word | (found.str.len_chars() > MAX_LETTERS), MARKS[PAUSE])
        .set(found.str.contains(r"^\W*[.!?。|]\W*$"), MARKS[FULL_STOP])
        .set(found.str.contains(r"^\W\.net$"), ".net")
    )


def parts_of(compound: str) -> list[str]:
    """Its words, with a pause for a letter or a number. Underscores are the user's, and hold.

    >>> parts_of("covid-19"), parts_of("sound_quality")
    (['covid', ','], ['sound_quality'])
    """
    parts = filter(None, JOINT.split(compound))
    return [MARKS[PAUSE] if x.isdigit() or (len(x) == 1 and x.isascii()) else x for x in parts]
