"""Texts to a corpus."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from topicstrata.data.corpus import Corpus
from topicstrata.data.text import Tokenizer, VocabularyRule, count_words


def corpus_from_texts(
    texts: Iterable[str],
    rule: VocabularyRule,
    tokenizer: Tokenizer,
    vocabulary_from: np.ndarray | None = None,
    **fields: Any,
) -> Corpus:
    """Count the texts. The vocabulary comes from all of them, or from those that a mask picks."""
    counts, words = count_words(texts, tokenizer)
    kept = rule.select(counts if vocabulary_from is None else counts[vocabulary_from], words)
    return Corpus.of(counts[:, kept], [words[i] for i in kept], tokenizer=tokenizer, **fields)
