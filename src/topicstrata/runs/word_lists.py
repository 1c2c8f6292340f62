"""Scores for word lists that another tool made."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from rich.text import Text

from topicstrata.data.datasets.folder import read_folder
from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.formats import open_text
from topicstrata.data.readers.source import Source
from topicstrata.data.text.preparation import choose_tokenizer
from topicstrata.errors import InputError
from topicstrata.metrics.coherence import N_TOP
from topicstrata.metrics.topics import list_scores

WORD = re.compile(r"""[^\s\0,;"'\[\]]+""")


def score_lists(path: Path, source: Source, language: str | None) -> dict[str, Any]:
    """Against all of some texts, or against a prepared corpus's test documents."""
    lists = _read_lists(path)
    if (Path(source.paths[0]) / "vocab.txt").is_file():
        corpus = read_folder(source.paths[0])
        lists = [corpus.tokenizer.lower(pl.Series(words)).to_list() for words in lists]
    else:
        tokenizer, _ = choose_tokenizer(Documents(source), language)
        lists = [tokenizer.lower(pl.Series(words)).to_list() for words in lists]
        corpus = Documents(source).counted_with(tokenizer, sorted(set().union(*lists)))
    is_split = corpus.held_out.any()
    counts = (corpus.select(corpus.held_out) if is_split else corpus).counts
    columns = {word: column for column, word in enumerate(corpus.vocabulary)}
    ids = np.array([[columns.setdefault(word, len(columns)) for word in x] for x in lists])
    counts.resize(counts.shape[0], len(columns))  # A word that the corpus lacks is in no document.
    scores = list_scores([ids], counts)
    del scores["npmi_by_level"]
    return {
        "reference_split": "test" if is_split else "all",
        "topics": len(ids),
        "words_per_topic": ids.shape[1],
        "unknown_words": int((counts.sum(0)[np.unique(ids)] == 0).sum()),
        **scores,
    }


def _read_lists(path: Path) -> list[list[str]]:
    """All lists are cut to the length of the shortest."""
    lists = []
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            words = list(dict.fromkeys(WORD.findall(Text.from_ansi(line).plain)))
            if len(words) == 1:
                raise InputError(f"Line {number} of {path} has one word. Give a topic a line.")
            lists += [words] if words else []
    if not lists:
        raise InputError(f"{path} is empty.")
    length = min(N_TOP, *map(len, lists))
    return [words[:length] for words in lists]
