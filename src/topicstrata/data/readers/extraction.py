"""The text that a reader sees in a PDF, a Word file, a web page or an e-mail."""

from collections.abc import Callable
from contextlib import closing
from email import message_from_binary_file, policy
from pathlib import Path
from typing import Any

from topicstrata.data.readers.streams import BLOCK, MAX_CHARACTERS, TextFile, check_office_size
from topicstrata.errors import InputError

MAX_HTML_DEPTH = 2000
NOT_CONTENT = {"script", "style", "template", "noscript", "nav", "footer", "svg"}
_BLOCK_TAGS = """title p div br hr li dt dd tr td th h1 h2 h3 h4 h5 h6 pre blockquote section
    article header aside caption figcaption option button"""
BLOCK_TAGS = set(_BLOCK_TAGS.split())
WORD_XML = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def _pdf(path: Path, encoding: str | None) -> str:
    from pypdfium2 import PdfDocument

    pages = []
    with closing(PdfDocument(path)) as document:
        for page in document:
            with closing(page):
                pages.append(page.get_textpage().get_text_range())
    # PDFium joins a word that a line break hyphenated, and leaves a mark there.
    return "\n".join(pages).replace("\ufffe", "").replace("\r\n", "\n")


def _word(path: Path, encoding: str | None) -> str:
    """From the XML, as `Document.paragraphs` leaves out tables and tracked insertions."""
    from docx import Document

    check_office_size(path, path)
    marks = {"t": "", "p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
    marks = {WORD_XML + tag: mark for tag, mark in marks.items()}
    body = Document(str(path)).element.body
    # A text box is stored twice, moved text too, and a paragraph's settings hold tab stops.
    for unseen in list(body.iter("{*}Fallback", WORD_XML + "moveFrom", WORD_XML + "pPr")):
        unseen.clear()
    return "".join(marks[node.tag] or node.text or "" for node in body.iter(*marks)).strip()


def _page(path: Path, encoding: str | None) -> str:
    html = TextFile.of(path, encoding).read(MAX_CHARACTERS + 1)
    if len(html) > MAX_CHARACTERS:
        raise InputError(f"It is over the limit of {MAX_CHARACTERS:,} characters.")
    return _without_tags(html)


def _without_tags(html: str) -> str:
    from lxml.etree import HTMLParser

    parser = HTMLParser(target=_VisibleText(), huge_tree=True, encoding="utf-8")
    for start in range(0, len(html) + 1, BLOCK):
        parser.feed(html[start : start + BLOCK].encode())
    return parser.close()


class _VisibleText:
    """Listens to lxml's parser, whose own tree would silently end at a certain depth."""

    def __init__(self) -> None:
        self.lines: list[list[str]] = [[]]
        self.depth = self.n_hiding = 0

    def start(self, tag: str, attributes: Any) -> None:
        self._step(tag, 1)

    def end(self, tag: str) -> None:
        self._step(tag, -1)

    def data(self, text: str) -> None:
        if not self.n_hiding:
            self.lines[-1].append(text)

    def close(self) -> str:
        return "\n".join(filter(None, (" ".join("".join(line).split()) for line in self.lines)))

    def _step(self, tag: str, step: int) -> None:
        self.depth += step
        self.n_hiding += step * (tag in NOT_CONTENT)
        if tag in BLOCK_TAGS:
            self.lines.append([])
        if self.depth > MAX_HTML_DEPTH:
            raise InputError(f"It is nested more than {MAX_HTML_DEPTH:,} deep, which is the limit.")


def _email(path: Path, encoding: str | None) -> str:
    """The subject and the body, without the other headers or the attachments."""
    with path.open("rb") as file:
        message: Any = message_from_binary_file(file, policy=policy.default)
    text = ""
    if (body := message.get_body(("plain", "html"))) is not None:
        text = body.get_payload(decode=True).decode(body.get_content_charset("utf-8"), "replace")
        text = _without_tags(text) if body.get_content_subtype() == "html" else text
    return f"{message.get('subject', '')}\n{text}".replace("\r\n", "\n").strip()


# By suffix: the module of the extra that it needs, and the function.
EXTRACTORS: dict[str, tuple[str, Callable[[Path, str | None], str]]] = {
    ".pdf": ("pypdfium2", _pdf),
    ".docx": ("docx", _word),
    ".html": ("lxml", _page),
    ".htm": ("lxml", _page),
    ".eml": ("lxml", _email),
}
