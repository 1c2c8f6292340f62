"""Files that are one document each: text, PDF, Word, HTML and e-mail."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from email import message_from_binary_file, policy
from pathlib import Path
from typing import Any

from topicstrata.data.readers.source import Source
from topicstrata.data.readers.streams import (
    MAX_CHARACTERS,
    TextFile,
    check_office_size,
    check_size,
)
from topicstrata.data.readers.table import Chunk, Table, as_text, batches, counted, listed
from topicstrata.errors import InputError, optional_import

PLAIN = (".txt", ".text", ".md", ".markdown", ".rst")
NOT_CONTENT = "script, style, template, noscript, nav, footer, svg"
BLOCKS = """title, p, div, br, hr, li, dt, dd, tr, td, th, h1, h2, h3, h4, h5, h6, pre, blockquote,
    section, article, header, aside, caption, figcaption, option, button"""
WORD_XML = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def read_folder(folder: Path, source: Source, told: Source) -> Table:
    """A file's path is its id, and its subfolder its label."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [x for x in names if not any(part.startswith((".", "~$")) for part in x.parts)]
    kept = [name for name in names if _is_document(folder / name)]
    others = Counter(name.suffix.lower() or "no suffix" for name in set(names) - set(kept))
    kinds = ", ".join(f"{kind} ({n:,})" for kind, n in sorted(others.items())[:10])
    if not kept:
        raise InputError(
            f"{folder} holds no {', '.join([*PLAIN, *EXTRACTORS])} file."
            + (kinds and f" It holds {kinds}. To read tables, give their own paths.")
        )
    rows = [(folder / x, x.as_posix(), x.parts[0] if x.parts[1:] else "") for x in kept]
    table = _table(str(folder), rows, source, told)
    if others:
        table.notes["kinds"] = f"Skipped {counted(others.total(), 'other file')}: {kinds}."
    return table


def read_document(path: Path, source: Source, told: Source) -> Table:
    return _table(str(path), [(path, str(path), "")], source, told)


def _is_document(path: Path) -> bool:
    is_our_page = path.name == "report.html" and path.with_name("topics.csv").exists()
    return (path.suffix.lower() in (*PLAIN, *EXTRACTORS) or path.name.isdigit()) and not is_our_page


def _table(name: str, rows: list[tuple[Path, str, str]], source: Source, told: Source) -> Table:
    files = [path for path, _, _ in rows]
    for suffix in {path.suffix.lower() for path in files} & EXTRACTORS.keys():
        optional_import(EXTRACTORS[suffix][0], "documents")
    notes: dict[str, str] = {}
    extracted: dict[Path, str] = {}  # Extraction is too slow to repeat in each pass.
    failures: dict[str, str] = {}

    def text(path: Path, own_id: str) -> str:
        if path.suffix.lower() not in EXTRACTORS:
            return TextFile.of(path, source.encoding, told.encoding).read(MAX_CHARACTERS + 1)
        if path not in extracted:
            try:
                check_size(path, path.stat().st_size)
                extracted[path] = as_text(EXTRACTORS[path.suffix.lower()][1](path, source))
            except Exception as error:  # The libraries share no error type.
                if len(rows) == 1:
                    raise InputError(f"{path} cannot be read: {error}") from error
                extracted[path], failures[own_id] = "", str(error)
        return extracted[path]

    def read(positions: Sequence[int]) -> Iterator[Chunk]:
        for batch in batches(rows, 64):
            cells = [(text(path, own_id), as_text(own_id), as_text(x)) for path, own_id, x in batch]
            yield [[row[i] for row in cells] for i in positions]
        if failures:
            notes["failures"] = (
                f"Could not read {counted(len(failures), 'file')}, left empty: "
                f"{listed(failures, 5)}. The first gave: {next(iter(failures.values()))[:200]}"
            )

    return Table(name, ["text", "id", "label"], read, notes, files, is_plain=True)


def _pdf(path: Path, source: Source) -> str:
    from pypdfium2 import PdfDocument

    pages = []
    with closing(PdfDocument(path)) as document:
        for page in document:
            with closing(page):
                pages.append(page.get_textpage().get_text_range())
    # PDFium joins a word that a line break hyphenated, and leaves a mark there.
    return "\n".join(pages).replace("\ufffe", "").replace("\r\n", "\n")


def _word(path: Path, source: Source) -> str:
    """From the XML, as `Document.paragraphs` leaves out tables and tracked insertions."""
    from docx import Document

    check_office_size(path, path)
    marks = {"t": "", "p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
    marks = {WORD_XML + tag: mark for tag, mark in marks.items()}
    body = Document(str(path)).element.body
    for copy in list(body.iter("{*}Fallback", WORD_XML + "moveFrom", WORD_XML + "pPr")):
        copy.clear()
    return "".join(marks[node.tag] or node.text or "" for node in body.iter(*marks)).strip()


def _page(path: Path, source: Source) -> str:
    html = TextFile.of(path, source.encoding).read(MAX_CHARACTERS + 1)
    if len(html) > MAX_CHARACTERS:
        raise InputError(f"It is over the limit of {MAX_CHARACTERS:,} characters.")
    return _without_tags(html)


def _without_tags(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    tree: Any = LexborHTMLParser(html)
    tree.strip_tags(NOT_CONTENT.split(", "))
    for node in tree.css(BLOCKS):  # Line breaks in the source mean nothing, but these do.
        node.insert_before("\u2029")
        node.insert_after("\u2029")
    lines = (" ".join(line.split()) for line in tree.root.text().split("\u2029"))
    return "\n".join(filter(None, lines))


def _email(path: Path, source: Source) -> str:
    """The subject and the body, without the other headers or the attachments."""
    with path.open("rb") as file:
        message: Any = message_from_binary_file(file, policy=policy.default)
    text = ""
    if (body := message.get_body(("plain", "html"))) is not None:
        text = body.get_payload(decode=True).decode(body.get_content_charset("utf-8"), "replace")
        text = _without_tags(text) if body.get_content_subtype() == "html" else text
    return f"{message.get('subject', '')}\n{text}".replace("\r\n", "\n").strip()


# By suffix: the module of the extra that it needs, and the function.
EXTRACTORS: dict[str, tuple[str, Callable[[Path, Source], str]]] = {
    ".pdf": ("pypdfium2", _pdf),
    ".docx": ("docx", _word),
    ".html": ("selectolax", _page),
    ".htm": ("selectolax", _page),
    ".eml": ("selectolax", _email),
}
