"""A .txt file: one document a line, unless it is a table or a bibliography under that name."""

import re
from collections.abc import Iterator, Sequence

from topicstrata.data.readers.delimited import find_layout
from topicstrata.data.readers.header import width
from topicstrata.data.readers.records import from_records
from topicstrata.data.readers.source import Source
from topicstrata.data.readers.streams import TextFile
from topicstrata.data.readers.table import Chunk, Table, batches, counted, key

# The exports of Web of Science and PubMed, and RIS. Each record starts with one of three tags.
TAGGED = re.compile(r"\A\s*(?:FN .*\nVR |PT [A-Z]\n[A-Z]{2} |PMID- \w)|^TY  - \w+ *$", re.MULTILINE)
FIELD = re.compile(r"([A-Z][A-Z\d]{1,3})(?:\s*-\s?|\s|$)(.*)")
FIRST_TAGS = ("PT", "PMID", "TY")
TAGS = {
    **dict.fromkeys(["UT", "PMID", "ID"], "id"),
    **dict.fromkeys(["TI", "T1"], "title"),
    **dict.fromkeys(["AB", "N2"], "abstract"),
}


def read_text(file: TextFile, source: Source, told: Source) -> Table:
    if TAGGED.search(file.read(2000)):
        return read_tagged(file, source, told)
    layout = find_layout(file, source, told)
    header, names = layout.header, set(map(key, source.text_column or told.text_column))
    if width(header.cells) > 1:
        # Prose has commas and the like of its own, so they need more proof than tabs do.
        signs = header.signs() + header.has(names) + (layout.delimiter == "\t")
        is_table = signs > 1 and (header.fit() > 0.9 or header.has({"id", "text", *names}))
    else:
        is_table = header.has(names | {"text"})
    return layout.table() if is_table or source.delimiter else _read_lines(file)


def _read_lines(file: TextFile) -> Table:
    notes = {}

    def read(positions: Sequence[int]) -> Iterator[Chunk]:
        n_blank = 0
        for lines in batches(file.lines()):
            texts = [line.rstrip("\n") for line in lines if not line.isspace()]
            n_blank += len(lines) - len(texts)
            yield [texts for _ in positions]
        if n_blank:
            notes["empty"] = f"Skipped {counted(n_blank, 'empty line')}."

    return Table(str(file.path), ["text"], read, notes, is_plain=True)


def read_tagged(file: TextFile, source: Source, told: Source) -> Table:
    """A record's text is its title and abstract. Its other tags are columns."""

    def fields() -> Iterator[dict[str, list[str]]]:
        record: dict[str, list[str]] = {}
        first, values = None, []
        for line in file.lines():
            if not (field := FIELD.match(line)):
                values.append(line.strip())
                continue
            tag = field[1]
            first = first or (tag if tag in FIRST_TAGS else None)
            if tag == first and record:
                yield record
                record = {}
            is_kept = first and tag not in ("ER", "EF", "FN", "VR")
            values = record.setdefault(TAGS.get(tag, tag), []) if is_kept else []
            values.append(field[2].strip())
        if record:
            yield record

    def records() -> Iterator[dict[str, str]]:
        for record in fields():
            cells = {name: " ".join(filter(None, values)) for name, values in record.items()}
            yield {"text": "\n".join(cells[x] for x in ("title", "abstract") if x in cells)} | cells

    table = from_records(str(file.path), records, source)
    table.notes["tagged"] = "Each tagged record is a row, whose 'text' is its title and abstract."
    return table
