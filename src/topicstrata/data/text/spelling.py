"""Where a word starts and ends, and which ways of writing it are the same."""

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
CLITICS = r"['`](?:s|m|d|re|ve|ll)\b"
ELISIONS = r"\b(?:[cdjlmnst]|(?:jus|lors|puis)?qu|(?:de|a|da|ne|su|que)ll|un|quest)'"
PIECE = (
    r"(?:[a-z]\.){2,}"  # U.S.
    r"|^\W?\.net\b"
    rf"|{LETTERS}(?:(?:[-.'&]|_+){LETTERS})*(?:\+\+|#\B)?"
    r"|[©\x01]|[^\w\s\"'*“”]+"
)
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


def pieces(tokens: pl.Series, lowered: pl.Series) -> pl.Series:
    """A list of words and punctuation for each token, from it and its lower case."""
    piece, token = pl.col("piece"), pl.col("token")
    is_lone_letter = piece.str.contains(r"^\W*[rc](?:[^\w+#]\W*)?$")
    return pl.DataFrame({"token": tokens, "piece": lowered}).select(
        pl.when(token.str.contains(UUENCODED))
        .then(pl.lit(","))
        .when(is_lone_letter & ~token.str.contains(r"^[RC][,?!:;]?$"))  # R and C are languages.
        .then(piece.str.replace("[rc]", ","))
        .when(token.str.contains(r"^\W*(?:US|U\.S)(?:'s)?[^\w.]*$|^US\.$"))
        .then(pl.lit("u.s."))
        .otherwise(piece)
        .str.replace_all(f"{ADDRESS}|{UNSEGMENTED}", " , ")
        .str.replace_all(r"\b[a-z]*n['`]t\b", "not")
        .str.replace_all(f"{CLITICS}|{ELISIONS}", " ")
        .str.replace_all("©", " | © ", literal=True)
        .str.extract_all(PIECE)
    )[:, 0]


def words_and_marks(found: pl.Series) -> pl.Series:
    """Each piece as a word, or else as one of the `MARKS`."""
    piece = pl.first()
    is_word = piece.str.contains(r"[\p{L}©\x01]") & ~piece.str.contains(NUMBER)
    return found.to_frame().select(
        pl.when(piece.str.contains(r"^\W?\.net$"))
        .then(pl.lit(".net"))
        .when(is_word & (piece.str.len_chars() <= MAX_LETTERS))
        .then(piece)
        .when(piece.str.contains(r"^\W*[.!?。|]\W*$"))
        .then(pl.lit(MARKS[FULL_STOP]))
        .otherwise(pl.lit(MARKS[PAUSE]))
    )[:, 0]
