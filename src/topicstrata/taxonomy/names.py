"""Names for topics, from the words and phrases that their documents share."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus

TERMS_PER_NAME = 3


def name_topics(
    corpus: Corpus,
    members: np.ndarray,
    parents: np.ndarray,
    top_words: list[list[str]],
    encode: Callable[[list[str]], np.ndarray] | None = None,
) -> list[str]:
    """`members` is (n_documents, n_levels) topic numbers or -1; `parents` is -1 for roots."""
    rows, levels = np.nonzero(members >= 0)
    entries = np.ones(len(rows), np.float32), (members[rows, levels], rows)
    held = sparse.csr_array(entries, (len(parents), len(corpus)))
    has = corpus.counts.sign()
    shared, sizes, overall = held @ has, held.sum(1), has.sum(0)
    names = []
    for topic, fallback in enumerate(top_words):
        row = shared[[topic]]
        best = row.indices[np.argsort(-row.data / (sizes[topic] + overall[row.indices]))]
        words = [corpus.vocabulary[word] for word in best[:TERMS_PER_NAME]] or fallback
        names.append(", ".join(words[:TERMS_PER_NAME]))
    return names
