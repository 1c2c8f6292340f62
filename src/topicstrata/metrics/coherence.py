"""Scores of word lists against a reference corpus, built on NPMI."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torchmetrics import Metric

from topicstrata.data.corpus import chunks

CUTS = (5, 10, 15)  # Most scores are the mean over this many top words.
N_TOP = CUTS[-1]


def npmi(joint: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """log(p_ij / (p_i·p_j)) / −log p_ij: 1 for a pair in every document, NaN for one in none.

    >>> alone = np.array([0.5, 1, 0.5])
    >>> npmi(np.array([0.5, 1, 0]), alone, alone)
    array([ 1.,  1., nan])
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(joint == 1, 1, np.log(first * second / joint) / np.log(joint))


class PairCounts(Metric):
    """Counts the documents that hold each word of one list together with each of another.

    `first` and `second` are (n_lists, n_top) word ids. Update it with sparse counts.
    """

    higher_is_better = True
    full_state_update = False
    joint: Tensor
    alone: Tensor
    n_documents: Tensor

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        super().__init__(sync_on_compute=False)
        self.words, lists = np.unique([first, second], return_inverse=True)
        self.first, self.second = lists
        shapes = {"joint": (*first.shape, first.shape[1]), "alone": self.words.shape}
        for name, shape in (shapes | {"n_documents": ()}).items():
            self.add_state(name, torch.zeros(shape, dtype=torch.int64), "sum")

    def update(self, counts: sparse.csr_array) -> None:
        # One bit per document and word: a pair's count is then that of the bits in their AND.
        documents, words = counts[:, self.words].nonzero()
        bits = np.zeros((len(self.words), counts.shape[0] // 64 + 1), dtype=np.uint64)
        places = words.astype(np.int64) * bits.shape[1] + documents // 64
        np.add.at(bits.ravel(), places, np.uint64(1) << (documents % 64).astype(np.uint64))
        for joint, a, b in zip(self.joint.numpy(), self.first, self.second, strict=True):
            joint += np.bitwise_count(bits[a, None] & bits[b]).sum(-1, dtype=np.int64)
        self.alone += torch.from_numpy(np.bitwise_count(bits).sum(-1, dtype=np.int64))
        self.n_documents += counts.shape[0]

    def measure(self, reference: sparse.csr_array) -> Any:
        for chunk in chunks(reference):
            self.update(chunk)
        return self.compute()

    def npmi(self, smoothing: float = 0) -> np.ndarray:
        """(n_lists, n_top, n_top); NaN for a pair that shares no document, unless smoothed."""
        joint, alone = (x.numpy() / self.n_documents.item() for x in (self.joint, self.alone))
        first, second = alone[self.first][:, :, None], alone[self.second][:, None]
        return npmi(np.minimum(joint + smoothing, 1), first, second)

    def exclusive(self, n: int) -> np.ndarray:
        """Which pairs of the top `n` words join a word of each list that the other list lacks."""
        same = self.first[:, :n, None] == self.second[:, None, :n]
        return ~same.any(2, keepdims=True) & ~same.any(1, keepdims=True)


class Coherence(PairCounts):
    """Per topic, the mean NPMI over the pairs of its top words.

    A pair that shares no document scores 0 in "npmi", as in the paper, and −1 in "npmi_strict".
    """

    def __init__(self, top_words: np.ndarray) -> None:
        super().__init__(top_words, top_words)

    def compute(self) -> Any:
        table = self.npmi()
        pairs = [np.triu_indices(min(n, table.shape[1]), 1) for n in CUTS]
        return {
            name: np.mean([np.nan_to_num(table[:, i, j], nan=never).mean(1) for i, j in pairs], 0)
            for name, never in {"npmi": 0, "npmi_strict": -1}.items()
        }


class CrossCoherence(PairCounts):
    """The mean NPMI between the words that only one list has and those that only the other has.

    "published" keeps the count of pairs running from one cut to the next, as the paper's code does.
    """

    def compute(self) -> Any:
        table = np.nan_to_num(self.npmi())
        sums = np.array([(table[:, :n, :n] * self.exclusive(n)).sum((1, 2)) for n in CUTS])
        pairs = np.array([self.exclusive(n).sum((1, 2)) for n in CUTS])
        return {
            "defined": float(np.mean(sums / pairs.clip(min=1))),
            "published": float(np.mean(sums / pairs.cumsum(0).clip(min=1))),
        }


class ParentChildCoherence(PairCounts):
    """TraCo's PCC: smoothed NPMI across two lists, where s shared words add s² entries of −1."""

    def compute(self) -> Any:
        table = np.nan_to_num(self.npmi(smoothing=1e-10), posinf=0)  # 0 for a word never seen.
        exclusive = self.exclusive(N_TOP)
        penalties = ((self.first[:, :, None] == self.second[:, None]).sum((1, 2)) ** 2).sum()
        return float((table[exclusive].sum() - penalties) / (exclusive.sum() + penalties))
