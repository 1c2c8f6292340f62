"""The part of a text that is worth reading: without mail headers, markup or addresses."""

import html
import re

from topicstrata.data.corpus import EXCERPT_LENGTH

SCANNED = 6000  # Characters from which an excerpt is taken.
HEADERS = re.compile(r"\s*+(?:[A-Za-z][\w.-]{0,40}+:.*+(?:\n[ \t]+\S.*+)*+\n){2,}+")
# A form's "Problem: ..." is no header, so a block needs a field that only mail has.
SENDER = re.compile(r"^(?:From|To|Cc|Message-Id|Received|Newsgroups):.*@|^Subject:", re.I | re.M)
SUBJECT = re.compile(r"^Subject:(?:[ \t]*(?:re|fwd?|aw):)*(.*)", re.I | re.M)
ATTRIBUTION = re.compile(r"\n[>|: ]*+(?:In article .*|.*+(?:(?<=writes:)|(?<=wrote:)))")
QUOTED = re.compile(r"\n[ \t|:]*+>.*")
SIGNATURE = re.compile(r"\n-- ?\n")
HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)", re.I | re.S)
TAGS = "a b blockquote body br code div em font h[1-6] head hr html i img li meta ol p pre span"
TAGS += " strong table tbody td th title tr u ul"
TAG = re.compile(rf"</?(?:{TAGS.replace(' ', '|')})(?:\s[^<>=]*+=[^<>]*+|\s*/?)>", re.I)
ENTITY = re.compile(r"&#?\w{2,8};")
ADDRESS = re.compile(r"[<(]?(?:https?://|www\.|[\w.+-]{1,64}@[\w-]+\.)[!-~]+", re.A)
DECORATION = re.compile(r"\n[ \t>|]+|[-=_*~#^+]{3,}")


def excerpt(text: str) -> str:
    r"""The start of what the author wrote, after the subject if it is a mail.

    >>> excerpt("From: a@b.org\nSubject: Re: Oil\n\nAl wrote:\n> Which?\nUse 10W-40.\n-- \nBo")
    'Oil: Use 10W-40.'
    """
    if "\n" not in text[:SCANNED]:
        return text[:EXCERPT_LENGTH]
    subject, body = _split_mail(text[:SCANNED])
    if subject is not None:
        own = QUOTED.sub("", ATTRIBUTION.sub("", SIGNATURE.split(body, 1)[0])).strip()
        body = own or body.strip()
    return _titled(subject, body)[:EXCERPT_LENGTH]


def plain(text: str) -> str:
    """All of a text, as one line of prose.

    >>> plain("<p>Fish &amp; chips</p> at https://example.org/menu if a<b")
    'Fish & chips at if a<b'
    """
    subject, body = _split_mail(text)
    if subject is not None:
        body = ATTRIBUTION.sub("", body)
    body = DECORATION.sub(" ", TAG.sub(" ", HIDDEN.sub(" ", body)))
    body = ENTITY.sub(lambda entity: html.unescape(entity[0]), body)
    tokens = _titled(subject, body).split()
    # Looking at each token first is faster than one search of the whole text.
    kept = (ADDRESS.sub("", x) if "@" in x or "://" in x or "www." in x else x for x in tokens)
    return " ".join(filter(None, kept))


def _split_mail(text: str) -> tuple[str | None, str]:
    """The subject, which is None if this is no mail, and the body."""
    headers = HEADERS.match(text)
    if not headers or not SENDER.search(headers[0].lstrip()):
        return None, text
    subject = SUBJECT.search(headers[0].lstrip())
    return subject[1].strip() if subject else "", text[headers.end() - 1 :].replace("\r\n", "\n")


def _titled(subject: str | None, body: str) -> str:
    if not subject:
        return body
    return f"{subject}{':' if subject[-1].isalnum() else ''} {body}"
