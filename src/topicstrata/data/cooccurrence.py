"""Which words keep company in a set of documents."""

import numpy as np
from scipy import sparse

WORDS_PER_BLOCK = 512


def npmi(joint: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """log(p_ij / (p_i·p_j)) / −log p_ij: 1 for a pair in every document, NaN for one in none.

    >>> alone = np.array([0.5, 1, 0.5])
    >>> npmi(np.array([0.5, 1, 0]), alone, alone)
    array([ 1.,  1., nan])
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(joint == 1, 1, np.log(first * second / joint) / np.log(joint))


def positive_npmi(counts: sparse.csr_array, neighbours: int = 200) -> sparse.csr_array:
    """(n_words, n_words), sparse: each word's NPMI with its closest neighbours."""
    n_documents, n_words = counts.shape
    present = counts.sign()
    by_word = present.T.tocsr()
    share = (present.sum(0) / n_documents).astype(np.float32)
    blocks = []
    for start in range(0, n_words, WORDS_PER_BLOCK):
        block = slice(start, start + WORDS_PER_BLOCK)
        joint = (by_word[block] @ present).toarray() / np.float32(n_documents)
        scores = np.nan_to_num(npmi(joint, share[block, None], share)).clip(min=0)
        floor = np.partition(scores, -min(neighbours, n_words))[:, -min(neighbours, n_words), None]
        blocks.append(sparse.csr_array(scores * (scores >= floor)))
    return sparse.vstack(blocks)
