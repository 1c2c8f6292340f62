"""SawETM (Duan et al., 2021): a Gamma belief network whose factors are products of embeddings.

Layers run from the words upward, as in its paper, so they are the reverse of the levels.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Options, Shape, arrays
from topicstrata.models.core.layers import SparseLinear, fast_products
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.sparse import log_likelihood

DRAWS_AT_BOTTOM, DRAWS_ABOVE = 3, 50
LEAST, MOST = 1e-10, 1000.0


@dataclass
class SawEtmOptions(NeuralOptions):
    epochs: int | None = 200
    batch_size: int | None = 200
    learning_rate: float = 2e-3
    patience: int = 20
    hidden: int = 256


class Weibull:
    """Given by its shape and its mean."""

    def __init__(self, shape: Tensor, mean: Tensor) -> None:
        self.power, self.mean = 1 / shape, mean
        self.log_scale = mean.log() - (1 + self.power).lgamma()

    def divergence(self, prior_shape: Tensor) -> Tensor:
        """KL to Gamma(prior_shape, 1), summed."""
        cross = prior_shape * (np.euler_gamma * self.power - self.log_scale) + prior_shape.lgamma()
        return (cross + self.mean - self.power.log() - np.euler_gamma - 1).sum()

    def average(self, n_draws: int) -> Tensor:
        log_exponential = torch.rand(n_draws, *self.mean.shape, device=self.mean.device)
        log_exponential.clamp_(min=1e-10).log_().neg_().log_()
        draws = (log_exponential * self.power).exp_().sum(0)
        return (draws * self.log_scale.exp() / n_draws).clamp(LEAST, MOST)


class Residual(nn.Module):
    def __init__(self, width: int, *inner: nn.Module) -> None:
        super().__init__()
        self.inner = nn.Sequential(*inner, nn.ReLU(), nn.Linear(width, width))
        self.normalize = nn.BatchNorm1d(width)

    def forward(self, hidden: Tensor) -> Tensor:
        with fast_products(self):
            change = self.inner(hidden)
        return self.normalize(hidden + change).relu()


class SawEtm(NeuralModel):
    options_type: ClassVar[type[Options]] = SawEtmOptions

    def __init__(self, options: SawEtmOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        width, sizes = options.hidden, shape.sizes[::-1]
        self.embeddings = nn.ParameterList(
            0.02 * torch.randn(n, shape.vector_width) for n in (shape.n_words, *sizes)
        )
        first = nn.Sequential(SparseLinear(shape.n_words, width), Residual(width))
        above = (Residual(width, nn.Linear(width, width)) for _ in sizes[1:])
        self.upward = nn.ModuleList([first, *above])
        inputs = [*(width + n for n in sizes[:-1]), width]
        self.heads = nn.ModuleList(nn.Linear(i, 2 * n) for i, n in zip(inputs, sizes, strict=True))

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        self.embeddings[0][:] = word_vectors

    def closeness(self, lower: Tensor, upper: Tensor) -> Tensor:
        with fast_products(self):
            return (lower @ upper.T).float()

    def factors(self) -> list[Tensor]:
        """Per layer, Φ (n_lower, n_upper), whose columns sum to 1."""
        return [
            self.closeness(lower.detach() if layer else lower, upper).softmax(0)
            for layer, (lower, upper) in enumerate(pairwise(self.embeddings))
        ]

    def downward(self, batch: Batch, factors: list[Tensor]) -> tuple[list[Tensor], Tensor]:
        """Each level's θ, coarse to fine, and the KL."""
        hidden = [self.upward[0](batch)]
        for block in self.upward[1:]:
            hidden.append(block(hidden[-1]))
        thetas: list[Tensor] = []
        divergence = batch.counts.new_zeros(())
        for layer in reversed(range(len(factors))):
            inputs, prior_shape = hidden[layer], batch.counts.new_ones(())
            if thetas:
                prior_shape = (thetas[-1] @ factors[layer + 1].T).clamp(min=LEAST)
                inputs = torch.cat([inputs, prior_shape], 1)
            shape, mean = softplus(self.heads[layer](inputs)).chunk(2, 1)
            posterior = Weibull(shape.clamp(0.1, 100), mean.clamp(min=LEAST))
            divergence = divergence + posterior.divergence(prior_shape)
            n_draws = DRAWS_ABOVE if layer else DRAWS_AT_BOTTOM
            theta = posterior.average(n_draws) if self.training else mean.clamp(LEAST, MOST)
            thetas.append(theta)
        return thetas, divergence

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        factors = self.factors()
        thetas, divergence = self.downward(batch, factors)
        # The Poisson rates add up to Σθ, as Φ's columns sum to 1. log x! is left out.
        poisson = thetas[-1].sum() - log_likelihood(batch, thetas[-1], factors[0])
        return {"reconstruction": poisson, "kl": divergence}

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return [normalize(theta, p=1) for theta in self.downward(batch, self.factors())[0]]

    def hierarchy(self) -> Hierarchy:
        factors = self.factors()
        topic_word = [product.T for product in accumulate(factors, torch.matmul)]
        return Hierarchy(arrays(topic_word[::-1]), arrays(phi.T for phi in factors[:0:-1]))


MODEL = SawEtm
