"""Which columns of a table hold the text, the id, the labels and the date."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Self

from topicstrata.data.readers.source import Source
from topicstrata.data.readers.table import Table, key, listed
from topicstrata.errors import InputError

_NAMES = """text body content document abstract message review comment description feedback tweet
    sentence response answer remark verbatim narrative transcript"""
TEXT_NAMES = {name + ending for name in _NAMES.split() for ending in ("", "s")}
# Bibliographic exports have columns that are longer than the abstract, and are not prose.
CITATION_NAMES = re.compile(r"\b(references|affiliations|addresses|funding)\b|^(cr|c1|fx)$")
SAMPLE = 200  # Filled cells of a column.
LOOKED_AT = 20_000  # Characters of a cell.
LEAD = 2.5  # How many times more words make a column the obvious one.
WORD = re.compile(r"(?<!\S)[^\w\s]{0,2}[^\W\d]|[\u0e00-\u9fff]{2}")  # Rough, in any script.
YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(frozen=True)
class Columns:
    """Positions in a table. `labels` are by the name that was asked for."""

    text: list[int]
    id: int | None
    labels: dict[str, int]
    date: int | None

    @classmethod
    def choose(cls, table: Table, source: Source, told: Source) -> Self:
        """What `source` names must be there. What only `told` names may be missing."""
        told = Source() if table.is_plain else told

        def find(role: str, given: list[str], earlier: list[str], usual: str) -> dict[str, int]:
            if missing := [name for name in earlier if not given and not table.has(name)]:
                table.notes[role] = f"The fit's {role} column {listed(missing)} is not here."
            names = given or [name for name in earlier if name not in missing]
            names = names or ([usual] if usual and table.has(usual) else [])
            return {name: table.position(name) for name in names}

        def find_one(role: str, given: str | None, earlier: str | None, usual: str) -> int | None:
            found = find(role, [given] if given else [], [earlier] if earlier else [], usual)
            return next(iter(found.values()), None)

        return cls(
            _text(table, source.text_column, told.text_column),
            find_one("id", source.id_column, told.id_column, "id"),
            find("label", source.label_column, told.label_column, "label"),
            find_one("date", source.date_column, told.date_column, ""),
        )


def _text(table: Table, given: list[str], earlier: list[str]) -> list[int]:
    missing = [name for name in earlier if not table.has(name)]
    if given or (earlier and not missing):
        return list(dict.fromkeys(map(table.position, given or earlier)))
    if not earlier:
        return [_obvious_text(table)]
    with suppress(InputError):
        found = _obvious_text(table)
        if _is_named(table.columns[found]) or len(table.columns) == 1 or earlier == ["text"]:
            table.notes["text"] = f"The fit's text column {listed(missing)} is not here."
            return [found]
    raise InputError(
        f"The model was fitted to the column {listed(missing)}, which {table.name} lacks. "
        f"Choose the text with --text-column. {table.listing()}"
    )


def _obvious_text(table: Table) -> int:
    """The column called "text"; else the one that has by far the most words, if any has."""
    if table.has("text"):
        return table.position("text")
    names, (samples, n_filled) = table.columns, _sample(table)
    if not any(n_filled) and len(names) > 1 and not any(map(_is_named, names)):
        raise InputError(f"{table.name} has a header but no rows. {table.listing()}")
    words = [_words(set(cells)) for cells in samples]
    worded = [i for i in range(len(names)) if words[i] >= 2 * len(set(samples[i])) > 0]
    prose = [i for i in worded if not _is_citations(names[i], samples[i], words[i])] or worded
    totals = {i: words[i] + _unseen_words(samples[i], n_filled[i]) for i in prose}
    least = max(totals.values(), default=0) / LEAD
    rivals = [i for i in prose if totals[i] > least]
    if not rivals:  # No column has sentences, so only its name can tell.
        rivals = [i for i, name in enumerate(names) if _is_named(name) or len(names) == 1]
    exact = [i for i in rivals if key(names[i]) in TEXT_NAMES]
    rivals = exact or [i for i in rivals if _is_named(names[i])] or rivals
    if len(rivals) != 1:
        raise InputError(f"Choose the text of {table.name} with --text-column. {table.listing()}")
    if _lacks_header(names, samples, rivals[0]):
        raise InputError(
            f"The first row of {table.name} reads like a document. Add a header row or, "
            f"if it is one, give --text-column. {table.listing()}"
        )
    long = [i for i in worded if i not in rivals and words[i] >= 5 * len(samples[i])]
    if long:
        others = listed((names[i] for i in long), 5)
        table.notes["others"] = f"There is also text in {others}. Choose with --text-column."
    return rivals[0]


def _sample(table: Table) -> tuple[list[list[str]], list[int]]:
    """Each column's first filled cells, however late they come, and how many were passed."""
    positions = range(len(table.columns))
    samples: list[list[str]] = [[] for _ in positions]
    n_filled = [0 for _ in positions]
    for chunk in table.read(positions):
        for i, cells in enumerate(chunk):
            filled = list(filter(str.strip, cells))
            n_filled[i] += len(filled)
            samples[i] += islice(filled, SAMPLE - len(samples[i]))
        if min(n_filled) >= SAMPLE:
            break
    return samples, n_filled


def _words(cells: Iterable[str]) -> int:
    return sum(len(WORD.findall(cell[:LOOKED_AT])) for cell in cells)


def _unseen_words(sample: list[str], n_filled: int) -> float:
    """In the rest of a column, if a value that recurs, such as a product's name, counts once.

    Cells are new about as often as the sample's are unique (the Good-Turing estimate).
    """
    unique = (cell for cell, n in Counter(sample).items() if n == 1)
    return _words(unique) * (n_filled / len(sample) - 1)


def _is_named(name: str) -> bool:
    """As "review_body", "fields.body" and "reviewText" are, and a question is not."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return 0 < len(words) <= 3 and words[-1] in TEXT_NAMES


def _is_citations(name: str, cells: list[str], n_words: int) -> bool:
    text = " ".join(cell[:LOOKED_AT] for cell in set(cells))
    is_list = min(text.count("; "), len(YEAR.findall(text))) > n_words / 60
    return not _is_named(name) and (is_list or bool(CITATION_NAMES.search(key(name))))


def _lacks_header(names: list[str], samples: list[list[str]], text: int) -> bool:
    """Whether the header is like the rows below it. A survey's question is not."""
    if _is_named(names[text]) or "id" in map(key, names):
        return False
    others = [(names[i], cells) for i, cells in enumerate(samples) if i != text and cells]
    numbered = [name for name, cells in others if all(x[:1].isdigit() for x in cells)]
    if any(not name[:1].isdigit() for name in numbered):
        return False
    n_words = _words([names[text]])
    if numbered or any(cells.count(name) > 1 for name, cells in others):
        return n_words > 1
    if any(len(set(cells)) <= len(cells) / 4 for _, cells in others):
        return False  # It would be the only row of its kind.
    n_questions = sum(cell.rstrip().endswith(("?", "？")) for cell in samples[text])
    is_question = (
        bool(re.search(r"[?？]|: *$", names[text])) and n_questions < len(samples[text]) / 4
    )
    return n_words > 3 and not is_question and not {"name", "date", "label"} & {*map(key, names)}
