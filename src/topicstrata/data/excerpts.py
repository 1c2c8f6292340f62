"""The part of a text that is worth reading: without markup, mail headers or addresses."""

from collections.abc import Sequence

import polars as pl

from topicstrata.data.corpus import EXCERPT_LENGTH
from topicstrata.data.text.markup import IS_MAIL, plain_text
from topicstrata.data.text.stream import well_formed

SCANNED = 8000  # Characters from which an excerpt is taken.
# In a mail: a signature, quoted lines, and headers that are content but not prose.
NOT_THE_AUTHORS = r"(?s:\n-- ?\r?\n.*)|\n[ \t|:]*>.*|\n(?:Keywords|Summary):.*"
UNENDED_SUBJECT = r"(?m)^(Subject:.*\w)[ \t\r]*$"
ADDRESS = r"[<(]?(?:https?://|www\.|[a-zA-Z0-9_.+-]+@[a-zA-Z0-9-]+\.)[!-~]+"
DECORATION = r"\n[ \t>|]+|[-=_*~#^+]{3,}"


def excerpts(texts: Sequence[str]) -> list[str]:
    r"""The start of what each author wrote, after the subject if it is a mail.

    >>> excerpts(["From: a@b.org\nSubject: Re: Oil\n\nAl wrote:\n> Which?\n10W-40.\n-- \nBo"])
    ['Oil: 10W-40.']
    """
    starts = pl.Series([well_formed(text)[:SCANNED] for text in texts], dtype=pl.String)
    rows = starts.str.contains(IS_MAIL).arg_true()
    mails = starts[rows].str.replace(UNENDED_SUBJECT, "${1}:").str.replace_all(NOT_THE_AUTHORS, "")
    starts = plain_text(starts.scatter(rows, mails)).str.strip_chars()
    return _one_line(starts.str.slice(0, 2 * EXCERPT_LENGTH)).str.slice(0, EXCERPT_LENGTH).to_list()


def prose(texts: Sequence[str]) -> list[str]:
    """All of each text, as one line to read.

    >>> prose(["<p>Fish &amp; chips</p> at https://example.org/menu if a<b"])
    ['Fish & chips at if a<b']
    """
    seen = plain_text(pl.Series(texts, dtype=pl.String))
    return _one_line(seen.str.replace_all(f"{ADDRESS}|{DECORATION}", " ")).to_list()


def _one_line(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
