"""The best weights that a fit has seen, to which it goes back at its end."""

import math
from copy import deepcopy
from dataclasses import dataclass

from lightning import LightningModule
from scipy import sparse
from torch import Tensor

from topicstrata.metrics.coherence import Coherence


def coherence(topic_word: Tensor, n_top: int, counts: sparse.csr_array) -> float:
    """The topics' mean NPMI in these documents."""
    lists = topic_word.topk(min(n_top, topic_word.shape[1])).indices
    return float(Coherence(lists.numpy(force=True)).measure(counts)["npmi"].mean())


@dataclass
class BestWeights:
    """Its fields are plain values, which a checkpoint can hold."""

    merit: float = -math.inf
    step: int = 0
    weights: dict[str, Tensor] | None = None

    def offer(self, module: LightningModule, merit: float | None) -> None:
        if merit is not None and merit >= self.merit:
            self.merit, self.step = merit, module.global_step
            self.weights = deepcopy(module.state_dict())

    def hand_back(self, module: LightningModule) -> None:
        if self.weights is not None:
            module.load_state_dict(self.weights)
            self.weights = None
