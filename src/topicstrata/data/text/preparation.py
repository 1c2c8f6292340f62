"""Texts to a corpus."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from topicstrata.data.corpus import Corpus, random_share
from topicstrata.data.text.boilerplate import RepeatedLines
from topicstrata.data.text.counting import VocabularyRule, count_words, text_chunks
from topicstrata.data.text.settings import TextSettings
from topicstrata.data.text.tokenizer import Tokenizer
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


def prepare(
    texts: Iterable[Any],
    settings: TextSettings,
    held_out: float = 0,
    vocabulary: list[str] | None = None,
) -> Corpus:
    """To fit to. Unless it is given, the vocabulary is that of the documents not held out."""
    tokenizer, texts = choose_tokenizer(texts, settings.language)
    if vocabulary is not None:
        return counted(texts, tokenizer, vocabulary)
    rule = VocabularyRule(
        settings.min_documents,  # type: ignore[arg-type]
        max_words=settings.max_words,
        stop_words=frozenset(settings.stop_words),
        keep_repeated_lines=settings.keep_repeated_lines,
    )
    tally = Tally(texts, rule, tokenizer)
    mask = random_share(tally.counts.shape[0], held_out)
    return tally.corpus(~mask, held_out=mask)


def counted(texts: Iterable[Any], tokenizer: Tokenizer, vocabulary: list[str]) -> Corpus:
    """To apply a model to."""
    counts, _ = count_words(texts, tokenizer, vocabulary)
    return Corpus.of(counts, vocabulary, tokenizer=tokenizer)


def corpus_from_texts(
    texts: Iterable[Any],
    rule: VocabularyRule,
    tokenizer: Tokenizer,
    vocabulary_from: np.ndarray | None = None,
    **fields: Any,
) -> Corpus:
    return Tally(texts, rule, tokenizer).corpus(vocabulary_from, **fields)
