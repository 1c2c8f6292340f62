"""CluHTM (Viegas et al., 2020): recursive NMF, on counts spread to each word's neighbours."""

import warnings
from collections import deque
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
import torch
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from torch import Tensor

from topicstrata.data.batch import Batch
from topicstrata.errors import InputError
from topicstrata.hierarchy import strongest
from topicstrata.models.core.base import Options
from topicstrata.models.core.job import Job
from topicstrata.models.core.sparse import sparse_product
from topicstrata.models.core.tabular import TabularModel

MAX_CELLS = 600_000_000  # Of the dense documents × words matrix: 2.4 GB.
BLOCK = 1000
TRIAL_DOCUMENTS, TRIAL_WORDS = 500, 1000  # The part of a node on which sizes are tried.
FOLD_IN_STEPS = 50


@dataclass
class CluHtmOptions(Options):
    epochs: int | None = 200  # Iterations of each final factorisation.
    depth: int = 3
    candidates: list[int] = field(default_factory=lambda: [5, 8, 11, 14, 17, 20])
    stability_runs: int = 3
    min_documents: int = 20  # A topic with more is split.
    neighbours: int = 500
    min_similarity: float = 0.4


def cluwords(vectors: np.ndarray, neighbours: int, least: float) -> sparse.csr_array:
    """(n_words, n_words): in column w, the cosines of the words that count towards w."""
    unit, n = torch.from_numpy(normalize(vectors)), min(neighbours, len(vectors))
    blocks = []
    for block in unit.split(BLOCK):
        cosines = block @ unit.T
        floor = cosines.topk(n).values[:, -1:].clamp(min=least)
        blocks.append(sparse.csr_array((cosines.round(decimals=2) * (cosines >= floor)).numpy()))
    return sparse.vstack(blocks).T.tocsr()


def cluword_idf(counts: sparse.csr_array, similar: sparse.csr_array) -> np.ndarray:
    """log₁₀(D / Σ_d μ), where μ is a word's mean cosine with its neighbours in a document."""
    total, linked = np.zeros(counts.shape[1]), similar.sign()
    for start in range(0, counts.shape[0], BLOCK):
        present = counts[start : start + BLOCK].sign()
        total += ((present @ similar).toarray() / (present @ linked).toarray().clip(min=1)).sum(0)
    return np.log10(counts.shape[0] / np.where(total > 0, total, counts.shape[0])).clip(min=1e-6)


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """Between two sets of ranked lists: the mean average Jaccard under the best matching.

    >>> agreement(np.array([[0, 1], [2, 3]]), np.array([[2, 3], [1, 0]]))
    0.75
    """
    same = first[:, None, :, None] == second[None, :, None, :]
    shared = same.cumsum(2).cumsum(3).diagonal(axis1=2, axis2=3)
    jaccard = (shared / (2 * np.arange(1, first.shape[1] + 1) - shared)).mean(2)
    return float(jaccard[linear_sum_assignment(jaccard, maximize=True)].mean())


class CluHtm(TabularModel):
    options_type = CluHtmOptions
    default_sizes = ()
    projection: Tensor  # (n_words, n_topics): x·projection = y·Hᵀ, for counts x and CluWords y.
    gram: Tensor  # (n_topics, n_topics): H·Hᵀ.

    def allocate(self, n_topics: int) -> None:
        super().allocate(n_topics)
        self.register_buffer("projection", torch.zeros(self.shape.n_words, n_topics))
        self.register_buffer("gram", torch.zeros(n_topics, n_topics))

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        assert word_vectors is not None
        if counts.shape[0] * counts.shape[1] > MAX_CELLS:
            raise InputError(f"cluhtm takes at most {MAX_CELLS:,} documents × words.")
        start, random = perf_counter(), np.random.RandomState(job.seed)
        similar = cluwords(word_vectors, self.options.neighbours, self.options.min_similarity)
        spread = (similar * cluword_idf(counts, similar).astype(np.float32)).tocsr()
        weights = np.empty(counts.shape, np.float32)
        for row in range(0, len(weights), BLOCK):
            weights[row : row + BLOCK] = (counts[row : row + BLOCK] @ spread).toarray()

        topics: list[np.ndarray] = []
        levels, parents, iterations = [], [], 1
        waiting = deque([(np.arange(len(weights)), 0, -1)])  # A queue, so levels come in order.
        while waiting:
            rows, level, parent = waiting.popleft()
            node = weights[rows] if level else weights
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                nmf = self._factorization(node, random)
                winners = nmf.fit_transform(node).argmax(1)
            iterations = max(iterations, nmf.n_iter_)
            for index in np.flatnonzero(nmf.components_.any(1)):
                members = rows[winners == index]
                if level + 1 < self.options.depth and len(members) > self.options.min_documents:
                    waiting.append((members, level + 1, len(topics)))
                topics.append(nmf.components_[index])
                levels.append(level)
                parents.append(parent)
        if not topics:
            raise InputError("cluhtm found no topic: too few words have a vector.")
        basis = np.array(topics)
        self.keep(basis, levels, parents)
        self.projection[:] = torch.from_numpy(spread @ basis.T)
        self.gram[:] = torch.from_numpy(basis @ basis.T)
        self.record_epochs(iterations, start, job.logger)

    def _factorization(self, node: np.ndarray, random: np.random.RandomState) -> NMF:
        n_documents, n_words = node.shape
        return NMF(
            self._most_stable_size(node, random),
            init="nndsvd",
            max_iter=self.options.epochs,
            l1_ratio=0.5,
            alpha_W=0.1 / n_words,  # scikit-learn scales its penalties by the matrix's size.
            alpha_H=0.1 / n_documents,
            random_state=random,
        )

    def _most_stable_size(self, node: np.ndarray, random: np.random.RandomState) -> int:
        """The number of topics whose top words change least between runs on 80% of the rows."""
        trial = node[random.permutation(len(node))[:TRIAL_DOCUMENTS]]
        trial = np.ascontiguousarray(trial[:, np.argsort(-trial.sum(0))[:TRIAL_WORDS]])

        def top_words(k: int, share: float) -> np.ndarray:
            rows = trial[random.permutation(len(trial))[: int(share * len(trial))]]
            nmf = NMF(k, init="random", max_iter=50, random_state=random)
            return strongest(nmf.fit(rows).components_, 10)

        def stability(k: int) -> float:
            reference, runs = top_words(k, 1), range(self.options.stability_runs)
            return float(np.median([agreement(reference, top_words(k, 0.8)) for _ in runs]))

        largest = max(min(trial.shape) // 2, 1)
        return max(sorted({min(k, largest) for k in self.options.candidates}), key=stability)

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        """Non-negative least squares among siblings, times their parent's share."""
        targets = sparse_product(batch, self.projection) + 1e-12
        shares = torch.ones_like(targets)
        tops = self.tree.sum(0) == 0
        for parent, siblings in [(None, tops), *enumerate(self.tree.bool())]:
            if siblings.any():
                gram, target = self.gram[siblings][:, siblings], targets[:, siblings]
                amounts = torch.ones_like(target)
                for _ in range(FOLD_IN_STEPS):
                    amounts *= target / (amounts @ gram + 1e-30)
                above = 1 if parent is None else shares[:, parent, None]
                shares[:, siblings] = above * amounts / amounts.sum(1, keepdim=True)
        return [x / x.sum(1, keepdim=True) for x in (shares + 1e-12).split(self.shape.sizes, 1)]


MODEL = CluHtm
