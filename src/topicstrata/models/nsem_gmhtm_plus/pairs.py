"""How well two words go together, from the training documents alone."""

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from topicstrata.data.cooccurrence import Cooccurrence

RISK = 0.2  # The cost of a pair that may never meet again.
RISK_SCALE = 5.0  # It falls by a factor of e with this many shared documents.
CACHED_CELLS = 2**27  # Of two bytes each.
MOST_GPU_WORDS = 2**15  # Their table takes 2 GiB.


class PairScores:
    """A GPU holds every word's row of scores, so that no step asks which are missing.

    The CPU, which also serves a wider vocabulary, makes a row when a topic first lists its word.
    """

    def __init__(self, counts: sparse.csr_array, n_listed: int) -> None:
        self.cooccurrence, self.n_words = Cooccurrence(counts), counts.shape[1]
        self.bonus = -RISK * (self.cooccurrence.shared / -RISK_SCALE).exp()
        n_rows = min(self.n_words, max(n_listed, CACHED_CELLS // self.n_words))
        self.table = torch.empty(n_rows, self.n_words, dtype=torch.float16)
        self.row_of = torch.full((self.n_words,), -1)

    def move_to(self, device: torch.device) -> None:
        if device.type != "cpu" and self.n_words <= MOST_GPU_WORDS:
            self.table = self.table.new_empty(self.n_words, self.n_words, device=device)
            self.row_of = torch.arange(self.n_words, device=device)
            self._fill(self.row_of)

    def weighted_sums(self, lists: Tensor, weights: Tensor) -> Tensor:
        """(n_lists, n_words): each word's scores with a list's words, summed by `weights`."""
        lists = lists.to(self.row_of)
        if lists.is_cpu:
            self._hold(lists.unique())
        rows, by_rank = self.row_of[lists], weights.to(self.table).expand(lists.shape)
        return embedding_bag(rows, self.table, mode="sum", per_sample_weights=by_rank).to(weights)

    def _hold(self, words: Tensor) -> None:
        missing = words[self.row_of[words] < 0]
        if len(missing) > len(self._free_rows()):
            self.row_of[~torch.isin(torch.arange(self.n_words), words)] = -1
        self.row_of[missing] = self._free_rows()[: len(missing)]
        self._fill(missing)

    def _fill(self, words: Tensor) -> None:
        for block, scores in self.cooccurrence.rows(words, self.bonus):
            self.table.index_copy_(0, self.row_of[block], scores.half())

    def _free_rows(self) -> Tensor:
        is_free = torch.ones(len(self.table), dtype=torch.bool)
        is_free[self.row_of[self.row_of >= 0]] = False
        return is_free.nonzero()[:, 0]
