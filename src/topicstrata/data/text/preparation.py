"""Texts to a corpus."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus, random_share
from topicstrata.data.text.counting import FIRST, Counter
from topicstrata.data.text.languages import suited_tokenizer
from topicstrata.data.text.learning import Learner
from topicstrata.data.text.settings import TextSettings
from topicstrata.data.text.stream import Numbering, Streams, scan, text_chunks
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.data.text.vocabulary import VocabularyRule
from topicstrata.errors import InputError

MIN_DOCUMENTS = 12
SAMPLE_SIZE = 300  # Documents from which the main language is told.

_counter = lru_cache(maxsize=4)(Counter)  # So that a model answers one text at a time quickly.


def choose_tokenizer(texts: Iterable[Any], language: str | None) -> tuple[Tokenizer, Iterable[Any]]:
    """A tokenizer that finds words as they are typed, and the stream of texts from its start."""
    chunks = text_chunks(texts)
    first = next(chunks, [])
    if len(first) < MIN_DOCUMENTS:
        raise InputError(
            f"Topics need at least {MIN_DOCUMENTS} documents, and there are {len(first)}. "
            "Add more, or split long ones into paragraphs."
        )
    rows = np.random.default_rng(0).permutation(len(first))[:SAMPLE_SIZE]
    tokenizer = suited_tokenizer([first[row] for row in rows], language)
    return replace(tokenizer, as_typed=True), chain.from_iterable(chain([first], chunks))


def prepare(
    texts: Iterable[Any],
    settings: TextSettings,
    held_out: float = 0,
    vocabulary: list[str] | None = None,
) -> Corpus:
    """To fit to. Unless it is given, the vocabulary is that of the documents not held out."""
    tokenizer, texts = choose_tokenizer(texts, settings.language)
    tokenizer = replace(tokenizer, as_typed=False)
    if vocabulary is not None:
        corpus = counted(texts, tokenizer, vocabulary)
        return replace(corpus, held_out=random_share(len(corpus), held_out))
    streams = Streams.of(texts, tokenizer)
    mask = random_share(streams.n_documents, held_out)
    tokenizer, vocabulary, fresh = Learner(streams.select(~mask), tokenizer, settings).learn()
    counter = Counter(tokenizer, vocabulary)
    counts, unknown = counter.count_all(streams)
    corpus = Corpus.of(counts, vocabulary, held_out=mask, unknown=unknown, tokenizer=tokenizer)
    if fresh is None:
        return corpus
    # Only the documents that are learned from have repeats.
    rows = sparse.eye_array(len(mask), dtype=np.float32, format="csc")[:, ~mask].tocsr()
    repeats = (corpus.train.counts - counter.count_all(fresh)[0]).maximum(0)
    return replace(corpus, repeats=rows @ repeats)


def counted(texts: Iterable[Any], tokenizer: Tokenizer, vocabulary: list[str]) -> Corpus:
    """To apply a model to."""
    counter = _counter(tokenizer, tuple(vocabulary))

    def streams(chunk: list[str]) -> Streams:
        numbering = Numbering()
        return Streams([scan(chunk, tokenizer, numbering)], numbering)

    counts, unknown = counter.stacked(counter.count_all(streams(x)) for x in text_chunks(texts))
    return Corpus.of(counts, vocabulary, tokenizer=tokenizer, unknown=unknown)


def corpus_by_rule(
    texts: Iterable[Any],
    rule: VocabularyRule,
    tokenizer: Tokenizer,
    vocabulary_from: np.ndarray | slice = slice(None),
    **fields: Any,
) -> Corpus:
    """With the words as the tokenizer finds them, for a corpus whose preparation is fixed."""
    streams = Streams.of(texts, tokenizer)
    words = streams.words[FIRST:]
    counts, _ = Counter(tokenizer, words).count_all(streams)
    vocabulary = rule.select(counts[vocabulary_from], words)
    columns = streams.numbering.of(vocabulary) - FIRST
    return Corpus.of(counts[:, columns], vocabulary, tokenizer=tokenizer, **fields)
