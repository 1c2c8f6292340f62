"""A corpus whose topics are known: two subjects of two topics each, with no word in common."""

import numpy as np

from topicstrata.data.corpus import Corpus

N_TOPICS, WORDS_PER_TOPIC = 4, 20
VOCABULARY = [
    f"{stem}{chr(97 + i)}" for stem in ("cat", "dog", "oak", "elm") for i in range(WORDS_PER_TOPIC)
]


def planted_corpus(n_documents=400, seed=0, held_out=0):
    random = np.random.default_rng(seed)
    labels = np.arange(n_documents) % N_TOPICS
    shares = 0.94 * np.eye(N_TOPICS)[labels] + 0.06 * np.eye(N_TOPICS)[labels ^ 1]
    within = np.linspace(2, 1, WORDS_PER_TOPIC)
    counts = random.multinomial(30, np.kron(shares, within / within.sum()))
    is_held = np.arange(n_documents) >= n_documents - held_out
    return Corpus.of(counts, VOCABULARY, labels=labels, held_out=is_held, name="planted")


def as_texts(corpus):
    return [" ".join(np.repeat(VOCABULARY, row.astype(int))) for row in corpus.counts.toarray()]


def recovered(topic_word):
    """The planted topics that supply at least four of some topic's five top words."""
    owners = np.argsort(-np.concatenate(topic_word), axis=1)[:, :5] // WORDS_PER_TOPIC
    return {topic for topic in range(N_TOPICS) if ((owners == topic).sum(1) >= 4).any()}
