"""Texts to a corpus."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from topicstrata.data.boilerplate import RepeatedLines
from topicstrata.data.corpus import Corpus
from topicstrata.data.text import VocabularyRule, count_words, text_chunks
from topicstrata.data.tokenizer import Tokenizer
from topicstrata.errors import InputError

MIN_DOCUMENTS = 12
SAMPLE_SIZE = 300  # Documents from which the language is told.


def choose_tokenizer(texts: Iterable[Any], language: str | None) -> tuple[Tokenizer, Iterable[Any]]:
    """The tokenizer that suits a stream of texts, and that stream from its start."""
    chunks = text_chunks(texts)
    first = next(chunks, [])
    if len(first) < MIN_DOCUMENTS:
        raise InputError(
            f"Topics need at least {MIN_DOCUMENTS} documents, and there are {len(first)}. "
            "Add more, or split long ones into paragraphs."
        )
    tokenizer = Tokenizer.suited_to(first[:: len(first) // SAMPLE_SIZE + 1], language)
    return tokenizer, chain.from_iterable(chain([first], chunks))


class Tally:
    """The counts of every word of some texts, before a vocabulary is chosen."""

    def __init__(self, texts: Iterable[Any], rule: VocabularyRule, tokenizer: Tokenizer) -> None:
        self.rule, self.tokenizer = rule, tokenizer
        self.lines = None if rule.keep_repeated_lines else RepeatedLines()
        note = self.lines.note if self.lines else None
        self.counts, self.words = count_words(texts, tokenizer, on_chunk=note)

    def corpus(self, vocabulary_from: np.ndarray | None = None, **fields: Any) -> Corpus:
        """The vocabulary comes from all the documents, or from those that a mask picks."""
        counts, words = self.counts, self.words
        chosen = np.ones(counts.shape[0], bool) if vocabulary_from is None else vocabulary_from
        repeats = self.lines.repeats(counts, words, self.tokenizer, chosen) if self.lines else None
        fresh = counts if repeats is None else counts - repeats
        kept = self.rule.select(fresh if chosen.all() else fresh[chosen], words, self.tokenizer)
        fields |= {"repeats": None if repeats is None else repeats[:, kept]}
        return Corpus.of(counts[:, kept], words[kept].to_list(), tokenizer=self.tokenizer, **fields)


def corpus_from_texts(
    texts: Iterable[Any],
    rule: VocabularyRule,
    tokenizer: Tokenizer,
    vocabulary_from: np.ndarray | None = None,
    **fields: Any,
) -> Corpus:
    return Tally(texts, rule, tokenizer).corpus(vocabulary_from, **fields)
