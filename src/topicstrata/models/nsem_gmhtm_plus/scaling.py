"""How the size of the model and the length of its training follow from the corpus."""

import math

import numpy as np

N_STEPS = 400


def sizes(n_documents: int, n_words: int, n_entries: int) -> tuple[int, ...]:
    """Up to 8/32/128: a leaf for 8 documents, 20 words and 1,800 non-zero counts.

    >>> sizes(10_000, 4000, 450_000), sizes(300, 2000, 27_000), sizes(40, 100, 600)
    ((8, 32, 128), (3, 15), (2, 4))
    """
    leaves = int(max(4, min(128, n_documents / 8, n_words / 20, n_entries / 1800)))
    roots = round(math.sqrt(leaves / 2) + 0.25)
    return (roots, leaves) if leaves < 24 else (roots, max(2 * roots, leaves // 4), leaves)


def uniqueness(attested_per_place: float) -> float:
    """The TU to aim for: high only where enough well-attested words can fill the topics' lists."""
    return float(np.interp(attested_per_place, [0.82, 0.885, 2, 4], [0.82, 0.885, 0.885, 0.92]))


def n_components(n_leaves: int) -> int:
    return max(n_leaves // 4, min(n_leaves, 16))


def batch_size(n_documents: int) -> int:
    return min(max(n_documents // 20, 128), 4096)


def n_epochs(steps_per_epoch: int) -> int:
    return max(2, round(N_STEPS / steps_per_epoch))
