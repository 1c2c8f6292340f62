"""Which languages a corpus has, told from the function words that its documents use."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
from scipy import sparse

from topicstrata.data.text.spelling import HAN, OTHER_UNSPACED, UNSEGMENTED
from topicstrata.data.text.stop_lists import LANGUAGES, function_words
from topicstrata.data.text.stream import Numbering, documents_of, scan
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError

MIN_DISTINCT = 3  # Function words that show a language. One or two may be names or acronyms.
MIN_SHARE = 0.005  # Of the documents, for a further language.
MIN_DOCUMENTS = 3


def suited_tokenizer(sample: list[str], language: str | None = None) -> Tokenizer:
    """For the languages that are named, or else for those of the sample."""
    named = re.findall(r"[^,\s]+", (language or "").lower())
    if unknown := [code for code in named if code not in LANGUAGES]:
        known = ", ".join(sorted(LANGUAGES))
        raise InputError(f"There are no stop words for {unknown[0]!r}; there are for {known}.")
    starts = [text[:2000] for text in sample]
    texts = pl.Series(starts, dtype=pl.String)
    if texts.str.contains(f"[{HAN}{OTHER_UNSPACED}]").any():
        is_unspaced = _share(texts, f"[{HAN}{OTHER_UNSPACED}]") > 0.2
        if is_unspaced and not named and _share(texts, f"[{OTHER_UNSPACED}]") < 0.02:
            named = ["zh"]
        if is_unspaced and "zh" not in named and _share(texts, UNSEGMENTED) > 0.1:
            raise InputError(
                "These texts have no spaces between their words. Chinese is segmented for you "
                "(language zh); for another language, put in the spaces first."
            )
    if named:
        first, *others = sorted(dict.fromkeys(named), key=lambda code: code != "zh")
        return Tokenizer(language=first, other_languages=tuple(others))
    numbering = Numbering()
    stream = scan(starts, Tokenizer(), numbering)
    used, listed = _function_words_used(stream, list(numbering))
    hits = used @ listed * (listed.sum(0) >= MIN_DISTINCT)
    votes = (hits / hits.max(1, keepdims=True).clip(1)) ** 2  # Each document has about one.
    return Tokenizer(language=LANGUAGES[votes.sum(0).argmax()])


def with_other_languages(tokenizer: Tokenizer, stream: np.ndarray, words: list[str]) -> Tokenizer:
    """Adds each language that explains enough documents better than those before it."""
    used, listed = _function_words_used(stream, words)
    hits = used @ listed
    chosen = [LANGUAGES.index(code) for code in tokenizer.languages]
    while True:
        new = listed * ~listed[:, chosen].any(1, keepdims=True)
        wins = (used @ new >= 2) & (hits > hits[:, chosen].max(1, keepdims=True))
        is_varied = ((used.T @ wins > 0) * new).sum(0) >= MIN_DISTINCT
        n_wins = wins.sum(0) * is_varied
        if n_wins.max() < max(MIN_DOCUMENTS, MIN_SHARE * used.shape[0]):
            return replace(tokenizer, other_languages=tuple(LANGUAGES[i] for i in chosen[1:]))
        best = (hits * wins).sum(0) * (n_wins >= n_wins.max() / 2)
        chosen.append(int(best.argmax()))


def stop_words_in_use(tokenizer: Tokenizer, stream: np.ndarray, words: list[str]) -> set[str]:
    """The function words, less those that are mostly content in another of the languages.

    "war" is German for "was", but stays a word if it is mostly in English documents.
    """
    stop_words = set(tokenizer.function_words)
    if tokenizer.other_languages:
        used, listed = _function_words_used(stream, words)
        listed = listed[:, [LANGUAGES.index(code) for code in tokenizer.languages]]
        spoken = np.eye(listed.shape[1])[(used @ listed).argmax(1)]
        uses = used.T @ spoken  # (words, languages)
        is_content = (uses * listed).sum(1) < 0.2 * uses.sum(1)
        candidates = np.array([word for word in words if word in _listed()])
        stop_words -= set(candidates[is_content & (listed[:, 0] == 0)].tolist())
    return stop_words


def _function_words_used(
    stream: np.ndarray, words: list[str]
) -> tuple[sparse.csr_array, np.ndarray]:
    """Which document has which word, and which word is in which language's list, as 0 or 1."""
    lists = _listed()
    numbers = [number for number, word in enumerate(words) if word in lists]
    listed = np.zeros((len(numbers), len(LANGUAGES)), np.float32)
    for row, number in enumerate(numbers):
        listed[row, lists[words[number]]] = 1
    columns = np.full(len(words), -1, np.int32)
    columns[numbers] = np.arange(len(numbers))
    columns, rows = columns[stream], documents_of(stream)
    places = rows[columns >= 0], columns[columns >= 0]
    shape = rows.max(initial=0) + 1, len(numbers)
    return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape).sign(), listed


@cache
def _listed() -> dict[str, list[int]]:
    """The languages of each function word. Latin letters and punctuation show none."""
    languages: dict[str, list[int]] = {}
    for column, code in enumerate(LANGUAGES):
        for word in function_words(code):
            if len(word) > 1 or word > "\u0370":
                languages.setdefault(word, []).append(column)
    return languages


def _share(texts: pl.Series, pattern: str) -> float:
    """How much of the texts' letters and marks the pattern covers."""
    covered = texts.str.len_chars() - texts.str.replace_all(pattern, "").str.len_chars()
    return int(covered.sum()) / max(int(texts.str.count_matches(r"[\p{L}\p{M}]").sum()), 1)
