"""Scores that compare word lists with each other. Lists are rows of word ids."""

import numpy as np

from topicstrata.metrics.coherence import CUTS


def uniqueness(lists: np.ndarray) -> float:
    """The mean of 1 / (how many lists have the word), Eq. 18. Higher is better.

    >>> uniqueness(np.array([[0, 1], [0, 2]]))
    0.75
    """
    return float(np.mean([diversity(lists[:, :n]) for n in CUTS]))


def diversity(lists: np.ndarray) -> float:
    """Distinct words / all words. Higher is better."""
    return len(np.unique(lists)) / lists.size


def shared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The share of each list's words that its counterpart has too. Leading axes broadcast."""
    return (first[..., :, None] == second[..., None, :]).any(-1).mean(-1)


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The paper's OR. Lower is better.

    >>> overlap(np.array([[0, 1]]), np.array([[1, 2]]))
    0.5
    """
    return float(np.mean([shared(first[:, :n], second[:, :n]) for n in CUTS]))


def sibling_diversity(lists: np.ndarray) -> float:
    """TraCo's SD of one group: the share of the entries whose word is in no other list.

    >>> sibling_diversity(np.array([[0, 1], [0, 2]]))
    0.5
    """
    return float((np.bincount(lists.ravel()) == 1).sum() / lists.size)


def specialization(topic_word: np.ndarray, word_totals: np.ndarray) -> float:
    """The mean cosine distance between a topic and the corpus. It should rise with depth."""
    lengths = np.linalg.norm(topic_word, axis=1) * np.linalg.norm(word_totals)
    return float(1 - np.mean(topic_word @ word_totals / lengths))
