"""Whether texts have topics at all. A model finds some even in shuffled words."""

import numpy as np
from scipy import sparse

MOST_DOCUMENTS, N_WORDS = 10_000, 300


def split_half_agreement(counts: sparse.csr_array) -> float | None:
    """Do words that go together in a random half of the documents do so in the other half?

    It is the correlation between the halves, over all pairs of the commonest words, of the pairs'
    correlations. It is 0 for shuffled words, and None if there is too little to measure.
    """
    sample = counts[np.random.default_rng(0).permutation(counts.shape[0])[:MOST_DOCUMENTS]]
    commonest = np.argsort(-np.bincount(sample.indices), kind="stable")[:N_WORDS]
    table = sample[:, commonest].toarray().astype(np.float32)
    table = table[table.any(1)]
    first, second = _associations(table[::2]), _associations(table[1::2])
    if len(table) < 4 or len(first) < 3 or not (first.std() and second.std()):
        return None
    return round(float(np.corrcoef(first, second)[0, 1]), 3)


def _associations(table: np.ndarray) -> np.ndarray:
    """(n_pairs,) correlations of the counts, beyond those of lengths and frequencies."""
    lengths, shares = table.sum(1, keepdims=True), table.sum(0) / max(table.sum(), 1)
    excess = (table - lengths * shares) / np.sqrt(lengths)
    excess /= np.linalg.norm(excess, axis=0).clip(min=1e-9)
    # Words compete for a document's length, which alone gives this correlation.
    odds = np.sqrt(shares / (1 - shares).clip(min=1e-9))
    return (excess.T @ excess + np.outer(odds, odds))[np.triu_indices(len(shares), 1)]
