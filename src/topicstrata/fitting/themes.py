"""Topics that the user wants, each a name with some words and phrases."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.data.readers.streams import TextFile
from topicstrata.data.text.preparation import counted
from topicstrata.errors import InputError

Themes = dict[str, list[str]]


def read_themes(path: Path) -> Themes:
    """A line is `Name: word, phrase`. A name alone is its own phrase."""
    themes: Themes = {}
    with TextFile.of(path).open() as lines:
        for number, line in enumerate(lines, 1):
            name, _, listed = (part.strip() for part in line.replace("：", ":").partition(":"))
            if not line.strip() or name.startswith("#"):
                continue
            if not name or name in themes:
                raise InputError(f"Line {number} of {path} needs a name of its own before the ':'.")
            themes[name] = [x.strip() for x in listed.split(",") if x.strip()] or [name]
    if not themes:
        raise InputError(f"{path} has no theme. Write one a line, as in 'Shipping: parcel, late'.")
    return themes


def checked_themes(themes: Any) -> Themes:
    def is_list(words: Any) -> bool:
        return isinstance(words, Iterable) and not isinstance(words, str)

    if themes is None:
        return {}
    if not isinstance(themes, Mapping) or not all(map(is_list, themes.values())):
        raise InputError("themes is a dict of lists, such as {'Shipping': ['parcel', 'late']}.")
    return {str(name): [str(word) for word in words] for name, words in themes.items()}


def theme_words(themes: Themes, corpus: Corpus) -> tuple[list[str], sparse.csr_array | None]:
    """The themes that have a word of the vocabulary, and their (n_themes, n_words) words."""
    rows = {}
    for name, phrases in themes.items():
        counts = counted(phrases, corpus.tokenizer, corpus.vocabulary).counts
        if counts.nnz:
            rows[name] = np.sign(counts.sum(0))
    return list(rows), sparse.csr_array(np.array([*rows.values()], np.float32)) if rows else None
