"""Scores for word lists that another tool made."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from rich.text import Text
from scipy import sparse

from topicstrata.data.datasets.folder import read_folder
from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.data.readers.streams import MAX_CHARACTERS, TextFile
from topicstrata.data.text.preparation import choose_tokenizer, counted
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError
from topicstrata.metrics.coherence import N_TOP
from topicstrata.metrics.topics import list_scores

WORD = re.compile(r"""[^\s\0,;"'\[\]()]+(?:(?<=\w)'\w+)?""")
TITLE = re.compile(r"^\W*(?:T(?:opic|OPIC)[ _#]*\d+\b|topic[ _#]*\d+ *[:,\t])[ :|=>-]*")
# A number with a fraction, but not the "2.0" that a word may be. Some locales write 0,05.
WEIGHT = re.compile(
    r"np\.float\d+\([-\w.]*\)|(?<![\w.])-?(?:0\.\d+|\d\.\d{2,}|\d(?:\.\d+)?(?=[eE]-\d))(?:[eE]-\d+)?\b"
    r"|(?<=\d\t)\d+(?:[.,]\d+)?(?=\t)"
)
TERM = r"""\d\*("[^"\n]+"|[^\s"')]+(?:'\w+)?)"""  # gensim's 0.016*"car".
WEIGHTED, STRING_BREAK = re.compile(TERM), re.compile(r"'\n\s*'")
SUM = re.compile(r"{0}(?: *\+ *-?[\d.]+{0})*".format(TERM.replace("(", "(?:", 1)))


def score_lists(path: Path, source: Source, language: str | None) -> dict[str, Any]:
    """Against all of some texts, or against a prepared corpus's test documents."""
    lists = read_lists(path)
    if (Path(source.paths[0]) / "vocab.txt").is_file():
        corpus = read_folder(source.paths[0])
        lists = cut_alike([lowered(words, corpus.tokenizer) for words in lists], path)
    else:
        tokenizer, texts = choose_tokenizer(Documents(source), language)
        lists = cut_alike([lowered(words, tokenizer) for words in lists], path)
        corpus = counted(texts, tokenizer, sorted(set().union(*lists)))
    is_split = corpus.held_out.any()
    counts = (corpus.select(corpus.held_out) if is_split else corpus).counts
    scores = scores_of(lists, corpus.vocabulary, counts)
    return {"reference_split": "test" if is_split else "all", **scores}


def scores_of(
    lists: list[list[str]], vocabulary: list[str], counts: sparse.csr_array
) -> dict[str, Any]:
    columns = {word: column for column, word in enumerate(vocabulary)}
    ids = np.array([[columns.setdefault(word, len(columns)) for word in x] for x in lists])
    counts.resize(counts.shape[0], len(columns))  # A word that the corpus lacks is in no document.
    scores = list_scores([ids], counts)
    del scores["npmi_by_level"]
    return {
        "topics": len(ids),
        "words_per_topic": ids.shape[1],
        "unknown_words": int((counts.sum(0)[np.unique(ids)] == 0).sum()),
        **scores,
    }


def lowered(words: list[str], tokenizer: Tokenizer) -> list[str]:
    return tokenizer.lower(pl.Series(words)).to_list()


def cut_alike(topics: list[list[str]], path: Path) -> list[list[str]]:
    """Each word once, or it would cohere with itself, and all at the shortest's length."""
    lists = [list(dict.fromkeys(words)) for words in topics]
    for number, words in enumerate(lists, 1):
        if len(words) == 1:
            raise InputError(f"Topic {number} of {path} has one word. Give a topic a line.")
    length = min(N_TOP, *map(len, lists))
    return [words[:length] for words in lists]


def read_lists(path: Path) -> list[list[str]]:
    """A topic a line, or as gensim and MALLET print them."""
    text = TextFile.of(path).read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} is over the limit of {MAX_CHARACTERS:,} characters.")
    text = Text.from_ansi(text).plain if "\x1b" in text else text
    if WEIGHTED.search(text):
        sums = SUM.findall(STRING_BREAK.sub("", text))
        topics = [[x.strip('"').replace("\\'", "'") for x in WEIGHTED.findall(y)] for y in sums]
    else:
        topics = _lines(text)
    if not topics:
        raise InputError(f"{path} is empty.")
    return topics


def _lines(text: str) -> list[list[str]]:
    """Each line's words, without the topic's number or any weights."""
    if text.lstrip().startswith("["):  # A printed list of lists, wrapped wherever it fitted.
        text = re.sub(r"\s+", " ", text) if re.match(r"\s*\[\s*[\[(]", text) else text
        text = re.sub(r"\]\)?, ?(?=[\[(])", "\n", text)
    lines = [TITLE.sub("", WEIGHT.sub(" ", line), 1) for line in text.split("\n")]
    topics = [words for line in lines if (words := WORD.findall(line))]
    numbers = [words[0].rstrip(".:") for words in topics]
    is_numbered = all(map(str.isdigit, numbers)) and len(set(numbers)) == len(numbers)
    return [words[1:] for words in topics if words[1:]] if is_numbered else topics
