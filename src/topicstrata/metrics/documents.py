"""Scores of documents' topic shares."""

from collections.abc import Callable

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import adjusted_rand_score, f1_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix
from torch import Tensor
from torchmetrics import Metric

from topicstrata.metrics.coherence import Counts, as_sparse

ENTRIES_PER_BLOCK = 8192


class CompletionPerplexity(Metric):
    """Shares inferred from a random half of a document's tokens predict the other half.

    The result is the better of the finest level alone and the equal mixture of the levels.
    """

    higher_is_better = False
    full_state_update = False
    log_likelihood: Tensor
    n_tokens: Tensor

    def __init__(
        self, topic_word: list[np.ndarray], infer: Callable[[sparse.csr_array], list[np.ndarray]]
    ) -> None:
        super().__init__(sync_on_compute=False)
        self.word_topic = [np.ascontiguousarray(level.T) for level in topic_word]
        self.infer, self.random = infer, np.random.default_rng(0)
        self.add_state("log_likelihood", torch.zeros(2, dtype=torch.float64), "sum")
        self.add_state("n_tokens", torch.zeros((), dtype=torch.float64), "sum")

    def update(self, documents: Counts) -> None:
        counts = as_sparse(documents)
        seen = counts.copy()
        seen.data[:] = self.random.binomial(counts.data.astype(np.int64), 0.5)
        seen.eliminate_zeros()
        hidden, shares = (counts - seen).tocoo(), self.infer(seen)
        for start in range(0, hidden.nnz, ENTRIES_PER_BLOCK):
            block = slice(start, start + ENTRIES_PER_BLOCK)
            by_level = [
                np.vecdot(theta[hidden.row[block]], phi[hidden.col[block]])
                for theta, phi in zip(shares, self.word_topic, strict=True)
            ]
            p = np.array([by_level[-1], np.mean(by_level, 0)], dtype=np.float64)
            gained = np.log(p + 1e-12) @ hidden.data[block]
            self.log_likelihood += self.log_likelihood.new_tensor(gained)
        self.n_tokens += hidden.data.sum(dtype=np.float64)

    def compute(self) -> Tensor:
        return (-self.log_likelihood.max() / self.n_tokens).exp()


def nmi(labels: np.ndarray, groups: np.ndarray) -> float:
    """Normalised mutual information. Higher is better.

    >>> round(nmi(np.array(["a", "a", "b"]), np.array([7, 7, 3])), 4)
    1.0
    """
    return float(normalized_mutual_info_score(_codes(labels), groups))


def ari(labels: np.ndarray, groups: np.ndarray) -> float:
    """The adjusted Rand index: agreement on pairs of documents, 0 by chance. Higher is better.

    >>> ari(np.array(["a", "a", "b", "b"]), np.array([0, 1, 0, 1]))
    -0.5
    """
    return float(adjusted_rand_score(_codes(labels), groups))


def purity(labels: np.ndarray, groups: np.ndarray) -> float:
    """The share of documents that carry their group's commonest label. Higher is better.

    >>> purity(np.array(["a", "a", "b", "b"]), np.array([0, 0, 0, 1]))
    0.75
    """
    return int(contingency_matrix(_codes(labels), groups).max(0).sum()) / len(labels)


def classification(
    train: np.ndarray, train_labels: np.ndarray, test: np.ndarray, test_labels: np.ndarray
) -> dict[str, float]:
    """Accuracy and macro F1 of a ridge classifier on the shares' square roots. Higher is better."""
    guesses = RidgeClassifier(alpha=0.1).fit(np.sqrt(train), train_labels).predict(np.sqrt(test))
    return {
        "accuracy": float(np.mean(guesses == test_labels)),
        "macro_f1": float(f1_score(test_labels, guesses, average="macro")),
    }


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]
