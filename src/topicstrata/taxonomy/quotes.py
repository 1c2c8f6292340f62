"""Quotes: the documents that show a topic best, and that a person can read."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import starmap
from operator import add

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import EXCERPT_LENGTH, Corpus
from topicstrata.data.excerpts import prose
from topicstrata.support.arrays import document_frequency, spans, tally, unit_rows
from topicstrata.support.progress import reported

CANDIDATES_PER_QUOTE = 4
MIN_CANDIDATES = 24
MIN_WORDS, ENOUGH_WORDS = 3, 7
WORDS_SHOWN = 30  # Of a document that is only counts.
MAX_OVERLAP = 0.6  # Jaccard's index of two quotes' words, beyond which they are copies.
VARIETY = 0.5  # How much of its merit a quote loses by sharing all its words with an earlier one.
OPENING = 20  # Characters. Quotes that start alike read alike, as replies to one mail do.
WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\W\d_]+")  # A Chinese word is about two characters.
NOT_PROSE = re.compile(r"[\d_|\\/<>{}\[\]=*#@^~+$%&]")


def choose_quotes(corpus: Corpus, leaves: np.ndarray, shares: np.ndarray, n: int) -> dict[int, str]:
    """Up to `n` rows for each leaf, the best first, with the text to show for each.

    `leaves` is each document's finest topic, or -1, and `shares` is that topic's share of it.
    """
    if not (leaves >= 0).any() or n < 1:
        return {}
    merit = _typicality(corpus, leaves) * np.sqrt(np.maximum(shares, 0))
    n_candidates = max(CANDIDATES_PER_QUOTE * n, MIN_CANDIDATES)
    ends = tally(leaves + 1, leaves.max() + 2).cumsum()  # The first run has no leaf.
    shortlists = [
        _distinct(corpus, rows[np.argsort(-merit[rows], kind="stable")], n_candidates)
        for rows in np.split(np.argsort(leaves, kind="stable"), ends)[1:]
    ]
    shown = _shown(corpus, [row for shortlist in shortlists for row in shortlist])
    quotes: dict[int, str] = {}
    for shortlist in shortlists:
        quotes |= _varied({row: shown[row] for row in shortlist}, merit, n)
    return quotes


def _typicality(corpus: Corpus, leaves: np.ndarray) -> np.ndarray:
    """(n_documents,) cosines with the centre of their leaf, by their words' TF-IDF."""
    rarity = np.log1p(len(corpus) / (1 + document_frequency(corpus.counts)))
    n_groups = int(leaves.max()) + 2

    def weighted(title: str) -> Iterator[tuple[sparse.csr_array, np.ndarray]]:
        for rows in reported(spans(len(corpus)), title, len(corpus), lambda x: x.stop - x.start):
            weights = corpus.counts[rows].sqrt()
            weights.data *= rarity[weights.indices]
            yield unit_rows(weights), leaves[rows] + 1

    def sums(weights: sparse.csr_array, groups: np.ndarray) -> sparse.csr_array:
        entries = np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))
        return sparse.csr_array(entries, (n_groups, len(groups))) @ weights

    centres = unit_rows(reduce(add, starmap(sums, weighted("Summing up topics")))).toarray()
    cosines = []
    for weights, groups in weighted("Choosing quotes"):
        weights.data *= centres[np.repeat(groups, np.diff(weights.indptr)), weights.indices]
        cosines.append(weights.sum(1))
    return np.concatenate(cosines)


def _distinct(corpus: Corpus, rows: np.ndarray, n: int) -> list[int]:
    """The first `n`, in which a message that was sent many times takes one place."""
    firsts: dict[str | int, int] = {}
    for row in map(int, rows):
        firsts.setdefault(row if corpus.excerpts is None else corpus.excerpts[row], row)
        if len(firsts) == n:
            break
    return list(firsts.values())


def _shown(corpus: Corpus, rows: list[int]) -> dict[int, str]:
    if corpus.excerpts is None:
        return {row: _commonest_words(corpus, row) for row in rows}
    starts = corpus.excerpts[rows].tolist()
    return {
        row: _ended(text) if len(start) >= EXCERPT_LENGTH else text
        for row, start, text in zip(rows, starts, prose(starts), strict=True)
    }


def _commonest_words(corpus: Corpus, row: int) -> str:
    start, stop = corpus.counts.indptr[row : row + 2]
    commonest = np.argsort(-corpus.counts.data[start:stop], kind="stable")[:WORDS_SHOWN]
    words = corpus.counts.indices[start:stop][commonest]
    return " ".join(corpus.vocabulary[word] for word in words)[:EXCERPT_LENGTH]


def _ended(text: str) -> str:
    """A text that was cut, up to its last whole sentence or word."""
    text = text[:EXCERPT_LENGTH]
    ends = [end.end() for end in re.finditer(r"[.!?](?= )|[。！？]", text)]
    if ends and ends[-1] > len(text) / 2:
        return text[: ends[-1]]
    return re.sub(r" \S{0,30}$", "", text[: EXCERPT_LENGTH - 1]) + "…"


def _varied(texts: dict[int, str], merit: np.ndarray, n: int) -> dict[int, str]:
    """Pick greedily, marking down what is hard to read or like an earlier pick."""
    words = {row: set(WORD.findall(text.lower())) for row, text in texts.items()}
    fit = [row for row in texts if len(words[row]) >= MIN_WORDS]
    worth = {  # A topic of nothing but "ok" and "fine" still shows what it is.
        row: merit[row] * _readability(texts[row], len(words[row]))
        for row in fit or [row for row in texts if words[row]]
    }
    overlap = dict.fromkeys(worth, 0.0)
    chosen: dict[int, str] = {}
    while overlap and len(chosen) < n:
        best = max(overlap, key=lambda row: worth[row] * (1 - VARIETY * overlap[row]))
        chosen[best] = texts[best]
        for row in list(overlap):
            shared = len(words[row] & words[best]) / len(words[row] | words[best])
            is_same_thread = texts[row][:OPENING] == texts[best][:OPENING]
            overlap[row] = max(overlap[row], shared, MAX_OVERLAP * is_same_thread)
            if shared > MAX_OVERLAP:
                del overlap[row]
    return chosen


def _readability(text: str, n_words: int) -> float:
    """From 0 to 1: low for a fragment, a table or code."""
    prose = 1 - len(NOT_PROSE.findall(text)) / len(text)
    return min(n_words / ENOUGH_WORDS, 1) * prose**6
