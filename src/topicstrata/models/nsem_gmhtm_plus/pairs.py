"""How well two words go together, from the training documents alone."""

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from topicstrata.data.cooccurrence import Cooccurrence

RISK = 0.2  # The cost of a pair that may never meet again.
RISK_SCALE = 5.0  # It falls by a factor of e with this many shared documents.


class PairScores:
    """Keeps the rows of the words that topics list, and of others only while there is room."""

    def __init__(self, counts: sparse.csr_array, n_listed: int) -> None:
        self.cooccurrence = Cooccurrence(counts)
        self.risks = RISK * (self.cooccurrence.shared / -RISK_SCALE).exp()
        n_words = counts.shape[1]
        self.table = torch.empty(min(n_words, n_listed), n_words, dtype=torch.float16)
        self.row_of = torch.full((n_words,), -1)

    def weighted_sums(self, lists: Tensor, weights: Tensor) -> Tensor:
        """(n_lists, n_words): each word's scores with a list's words, summed by `weights`."""
        self._hold(lists.cpu().unique())
        rows, by_rank = self.row_of[lists.cpu()], weights.to(self.table).expand(lists.shape)
        return embedding_bag(rows, self.table, mode="sum", per_sample_weights=by_rank).to(weights)

    def _hold(self, words: Tensor) -> None:
        missing = words[self.row_of[words] < 0]
        if len(missing) > len(self._free_rows()):
            self.row_of[~torch.isin(torch.arange(len(self.row_of)), words)] = -1
        self.row_of[missing] = self._free_rows()[: len(missing)]
        for block, others, scores in self.cooccurrence.companions(missing, bonus=-self.risks):
            rows = self.row_of[block]
            self.table[rows] = -RISK
            self.table[rows[:, None], others] = scores.half()

    def _free_rows(self) -> Tensor:
        is_free = torch.ones(len(self.table), dtype=torch.bool)
        is_free[self.row_of[self.row_of >= 0]] = False
        return is_free.nonzero()[:, 0]
