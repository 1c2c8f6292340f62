"""Texts to a corpus."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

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


def corpus_from_counts(
    counts: Any,
    words: Any,
    rule: VocabularyRule,
    tokenizer: Tokenizer,
    vocabulary_from: np.ndarray | None = None,
    **fields: Any,
) -> Corpus:
    """The vocabulary comes from all the documents, or from those that a mask picks."""
    is_whole = vocabulary_from is None or vocabulary_from.all()
    kept = rule.select(counts if is_whole else counts[vocabulary_from], words, tokenizer)
    return Corpus.of(counts[:, kept], words[kept].to_list(), tokenizer=tokenizer, **fields)


def corpus_from_texts(
    texts: Iterable[Any], rule: VocabularyRule, tokenizer: Tokenizer, *mask: Any, **fields: Any
) -> Corpus:
    return corpus_from_counts(*count_words(texts, tokenizer), rule, tokenizer, *mask, **fields)
