"""Scores of word lists against a reference corpus, built on NPMI."""

from abc import abstractmethod
from typing import Any, TypeAlias

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torchmetrics import Metric

from topicstrata.data.corpus import chunks

CUTS = (5, 10, 15)  # Most scores are the mean over this many top words.
N_TOP = CUTS[-1]

Counts: TypeAlias = sparse.csr_array | Tensor  # (n_documents, n_words)
WordIds = np.ndarray | Tensor  # (n_lists, n_top)


def npmi(joint: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """log(p_ij / (p_i·p_j)) / −log p_ij: 1 for a pair in every document, NaN for one in none.

    >>> alone = np.array([0.5, 1, 0.5])
    >>> npmi(np.array([0.5, 1, 0]), alone, alone)
    array([ 1.,  1., nan])
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(joint == 1, 1, np.log(first * second / joint) / np.log(joint))


def as_sparse(counts: Counts) -> sparse.csr_array:
    """A tensor may be dense or sparse, and on any device. Counting is fastest on the CPU."""
    if not isinstance(counts, Tensor):
        return counts
    entries = counts.detach().to_sparse_coo().coalesce().cpu()
    return sparse.csr_array((entries.values().numpy(), entries.indices().numpy()), counts.shape)


class PairCounts(Metric):
    """Counts the documents that hold each word of one list together with each of another.

    `update` and `compute` are those of any TorchMetrics metric; `measure` does both, for NumPy.
    """

    higher_is_better = True
    full_state_update = False
    joint: Tensor
    alone: Tensor
    n_documents: Tensor

    def __init__(self, first: WordIds, second: WordIds, sync_on_compute: bool = False) -> None:
        super().__init__(sync_on_compute=sync_on_compute)
        ids = [x.numpy(force=True) if isinstance(x, Tensor) else x for x in (first, second)]
        self.words, lists = np.unique(ids, return_inverse=True)
        self.first, self.second = lists
        shapes = {"joint": (*lists.shape[1:], lists.shape[2]), "alone": self.words.shape}
        for name, shape in (shapes | {"n_documents": ()}).items():
            self.add_state(name, torch.zeros(shape, dtype=torch.int64), "sum")

    def update(self, counts: Counts) -> None:
        # One bit per document and word: a pair's count is then that of the bits in their AND.
        documents, words = as_sparse(counts)[:, self.words].nonzero()
        bits = np.zeros((len(self.words), counts.shape[0] // 64 + 1), dtype=np.uint64)
        places = words.astype(np.int64) * bits.shape[1] + documents // 64
        np.add.at(bits.ravel(), places, np.uint64(1) << (documents % 64).astype(np.uint64))
        joint = np.empty(self.joint.shape, np.int64)
        for table, a, b in zip(joint, self.first, self.second, strict=True):
            np.bitwise_count(bits[a, None] & bits[b]).sum(-1, out=table)
        self.joint += self.joint.new_tensor(joint)
        self.alone += self.alone.new_tensor(np.bitwise_count(bits).sum(-1, dtype=np.int64))
        self.n_documents += counts.shape[0]

    @abstractmethod
    def scores(self) -> dict[str, Any]: ...

    def compute(self) -> dict[str, Tensor]:
        return {name: torch.tensor(x, device=self.device) for name, x in self.scores().items()}

    def measure(self, reference: sparse.csr_array) -> dict[str, Any]:
        for chunk in chunks(reference):
            self.update(chunk)
        return self.scores()

    def npmi(self, smoothing: float = 0) -> np.ndarray:
        """(n_lists, n_top, n_top); NaN for a pair that shares no document, unless smoothed."""
        joint, alone = (
            x.numpy(force=True) / int(self.n_documents) for x in (self.joint, self.alone)
        )
        first, second = alone[self.first][:, :, None], alone[self.second][:, None]
        return npmi(np.minimum(joint + smoothing, 1), first, second)

    def exclusive(self, n: int) -> np.ndarray:
        """Which pairs of the top `n` words join a word of each list that the other list lacks."""
        same = self.first[:, :n, None] == self.second[:, None, :n]
        return ~same.any(2, keepdims=True) & ~same.any(1, keepdims=True)


class Coherence(PairCounts):
    """Per topic, the mean NPMI over the pairs of its top words.

    A pair that shares no document scores 0 in "npmi", as in the paper, and −1 in "npmi_strict".
    "c_v" is the measure of Röder, Both and Hinneburg (2015), with a document as its window.
    """

    def __init__(self, top_words: WordIds, sync_on_compute: bool = False) -> None:
        super().__init__(top_words, top_words, sync_on_compute)

    def scores(self) -> dict[str, Any]:
        table = self.npmi()
        pairs = [np.triu_indices(min(n, table.shape[1]), 1) for n in CUTS]
        return {
            name: np.mean([np.nan_to_num(table[:, i, j], nan=never).mean(1) for i, j in pairs], 0)
            for name, never in {"npmi": 0, "npmi_strict": -1}.items()
        } | {"c_v": self._c_v()}

    def _c_v(self) -> np.ndarray:
        """The mean cosine between a word's row of NPMIs and the sum of its list's rows."""
        rows = np.nan_to_num(self.npmi(smoothing=1e-12), posinf=0)  # 0 for a word never seen.
        whole = rows.sum(1, keepdims=True)
        lengths = np.linalg.norm(rows, axis=2) * np.linalg.norm(whole, axis=2)
        return (np.vecdot(rows, whole) / lengths.clip(min=1e-12)).mean(1)


class CrossCoherence(PairCounts):
    """The mean NPMI between the words that only one list has and those that only the other has.

    "published" keeps the count of pairs running from one cut to the next, as the paper's code does.
    """

    def scores(self) -> dict[str, Any]:
        table = np.nan_to_num(self.npmi())
        sums = np.array([(table[:, :n, :n] * self.exclusive(n)).sum((1, 2)) for n in CUTS])
        pairs = np.array([self.exclusive(n).sum((1, 2)) for n in CUTS])
        return {
            "defined": float(np.mean(sums / pairs.clip(min=1))),
            "published": float(np.mean(sums / pairs.cumsum(0).clip(min=1))),
        }


class ParentChildCoherence(PairCounts):
    """TraCo's PCC: smoothed NPMI across two lists, where s shared words add s² entries of −1."""

    def scores(self) -> dict[str, Any]:
        table = np.nan_to_num(self.npmi(smoothing=1e-10), posinf=0)  # 0 for a word never seen.
        exclusive = self.exclusive(N_TOP)
        penalties = ((self.first[:, :, None] == self.second[:, None]).sum((1, 2)) ** 2).sum()
        return {"pcc": float((table[exclusive].sum() - penalties) / (exclusive.sum() + penalties))}
