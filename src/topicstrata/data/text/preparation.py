"""Texts to a corpus."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus, random_share
from topicstrata.data.text.counting import FIRST, Counted, Counter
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
    corpus = _corpus(counter.count_all(streams), tokenizer, vocabulary, mask)
    return corpus if fresh is None else replace(corpus, repeats=_repeats(corpus, counter, fresh))


def _repeats(corpus: Corpus, counter: Counter, fresh: Streams) -> sparse.csr_array:
    """What the counts have beyond those of `fresh`. Only the documents learned from have any."""
    rows = np.flatnonzero(~corpus.held_out)
    blocks = zip(
        np.split(rows, np.cumsum(fresh.sizes)[:-1]), counter.count_blocks(fresh), strict=True
    )
    found, _ = counter.stacked(((corpus.counts[own] - x).maximum(0), y) for own, (x, y) in blocks)
    bounds = found.indptr[np.append(0, np.cumsum(~corpus.held_out))]
    return sparse.csr_array((found.data, found.indices, bounds), corpus.counts.shape)


def _corpus(
    found: Counted, tokenizer: Tokenizer, vocabulary: list[str], held_out: np.ndarray | None = None
) -> Corpus:
    """Our own counts need neither the check nor the copy of `Corpus.of`."""
    counts, unknown = found
    held_out = np.zeros(len(unknown), bool) if held_out is None else held_out
    ids = np.arange(len(unknown))
    return Corpus(counts, vocabulary, ids, held_out, unknown=unknown, tokenizer=tokenizer)


def counted(texts: Iterable[Any], tokenizer: Tokenizer, vocabulary: list[str]) -> Corpus:
    """To apply a model to."""
    counter = _counter(tokenizer, tuple(vocabulary))

    def streams(chunk: list[str]) -> Streams:
        numbering = Numbering()
        return Streams([scan(chunk, tokenizer, numbering)], numbering)

    blocks = (block for x in text_chunks(texts) for block in counter.count_blocks(streams(x)))
    return _corpus(counter.stacked(blocks), tokenizer, vocabulary)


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
