"""nTSNTM (Chen et al., 2021): stick-breaking leaves, passed upward through learned dependencies."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import chunks
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Shape, arrays
from topicstrata.models.core.gaussian import draw_gaussian
from topicstrata.models.core.job import Job
from topicstrata.models.core.layers import EmbeddedTopics, SparseLinear, linear
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.sparse import log_likelihood
from topicstrata.models.core.sticks import break_sticks, draw_breaks, kumaraswamy

FINAL_TEMPERATURE = 0.05


@dataclass
class NtsntmOptions(NeuralOptions):
    epochs: int | None = 150
    batch_size: int | None = 256
    truncation: int = 200
    branches: int = 30
    concentration: float = 20.0
    hidden: int = 256


def active_leaves(usage: Tensor) -> Tensor:
    """The leaves before the one that takes the total past 95%, and always the first.

    >>> active_leaves(torch.tensor([0.6, 0.3, 0.08, 0.02])).tolist()
    [True, True, False, False]
    """
    active = normalize(usage, 1, 0).cumsum(0) < 0.95
    active[0] = True
    return active


class Ntsntm(NeuralModel):
    options_type = NtsntmOptions
    default_sizes = ()
    active: Tensor
    warmth: Tensor  # A number would be compiled into a graph as a constant.

    def __init__(self, options: NtsntmOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        hidden, self.sizes = options.hidden, [1, options.branches, options.truncation]
        self.encoder = nn.Sequential(SparseLinear(shape.n_words, hidden), nn.Sigmoid())
        self.breaks = linear(hidden, 2 * options.truncation)
        self.gaussian = linear(hidden, 2 * hidden)
        nn.init.normal_(self.breaks.weight, std=0.01)
        nn.init.zeros_(self.gaussian.weight[hidden:])
        self.level_weights = nn.Sequential(
            linear(hidden, hidden), nn.Sigmoid(), linear(hidden, 3), nn.Sigmoid(), nn.Softmax(1)
        )
        self.dependencies = linear(options.branches, options.truncation, bias=False).weight
        self.topics = EmbeddedTopics(sum(self.sizes), shape.n_words, shape.vector_width)
        self.register_buffer("active", torch.ones(options.truncation, dtype=torch.bool))
        self.register_buffer("warmth", torch.ones(()), persistent=False)

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        assert word_vectors is not None
        self.topics.words[:] = word_vectors

    def on_train_epoch_start(self) -> None:
        super().on_train_epoch_start()
        # Over the first third of training the KL comes in and the dependencies harden.
        self.warmth.fill_(min(1, 0.03 * (1 + 99 * self.current_epoch / self.n_epochs)))

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        hidden, warmth = self.encoder(batch), self.warmth
        breaks, kl_sticks = draw_breaks(
            kumaraswamy(self.breaks(hidden)), self.options.concentration
        )
        latent, kl_levels = draw_gaussian(self.gaussian(hidden))
        leaves = break_sticks(breaks)[:, :-1]  # The remainder is dropped.
        branches = leaves @ (self.dependencies * warmth / FINAL_TEMPERATURE).softmax(1)
        levels = branches.sum(1, keepdim=True), branches, leaves
        weights = self.level_weights(latent)
        shares = torch.cat([x * weights[:, i, None] for i, x in enumerate(levels)], 1)
        return {
            "reconstruction": -log_likelihood(batch, shares, self.topics()),
            "kl_sticks": warmth * kl_sticks,
            "kl_levels": warmth * kl_levels,
        }

    def leaf_shares(self, batch: Batch) -> Tensor:
        return break_sticks(kumaraswamy(self.breaks(self.encoder(batch))).mean)[:, :-1]

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        super().fit(counts, word_vectors, job)
        with torch.no_grad():
            usage = [self.leaf_shares(Batch.of(chunk)).sum(0) for chunk in chunks(counts)]
        self.active[:] = active_leaves(torch.stack(usage).sum(0))

    def tree(self) -> tuple[Tensor, Tensor]:
        """The branches with an active leaf, and their (n_branches, n_leaves) weights."""
        dependencies = self.dependencies[self.active]
        branches = dependencies.argmax(1).unique()
        return branches, (dependencies[:, branches] / FINAL_TEMPERATURE).softmax(1).T

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        leaves = normalize(self.leaf_shares(batch)[:, self.active] + 1e-12, p=1)
        return [torch.ones_like(leaves[:, :1]), leaves @ self.tree()[1].T, leaves]

    def hierarchy(self) -> Hierarchy:
        root, branches, leaves = self.topics().T.split(self.sizes)
        kept, weights = self.tree()
        return Hierarchy(
            arrays([root, branches[kept], leaves[self.active]]),
            arrays([torch.ones(1, len(kept)), weights]),
        )


MODEL = Ntsntm
