"""SawETM (Duan et al., 2021): a Gamma belief network whose factors are products of embeddings.

Layers run from the words upward, as in its paper, so they are the reverse of the levels.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.autograd import Function
from torch.nn.functional import normalize, softplus

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import Corpus
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Options, Shape, WordVectors, arrays
from topicstrata.models.core.layers import SparseLinear, fast_products
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.sparse import log_likelihood

DRAWS_ABOVE = 50
LEAST, MOST = 1e-10, 1000.0


@dataclass
class SawEtmOptions(NeuralOptions):
    epochs: int | None = 200
    batch_size: int | None = 200
    learning_rate: float = 0.01
    hidden: int = 256
    width: int = 100  # Wider word vectors are cut to their first principal components.
    draws: int = 50  # The leaves' θ is the mean of so many. With few, their topics repeat words.
    top_kl: float = 0.0  # The weight of the top layer's KL.
    # Both are a tenth of the release's, whose loss is ten times the mean over documents.
    weight_decay: float = 1e-6
    max_gradient_norm: float = 10.0  # 0 never clips.

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.width, self.draws) < 1:
            raise InputError("width and draws must each be at least 1.")


class Weibull:
    """Given by 1 / its shape, and by its mean."""

    def __init__(self, power: Tensor, mean: Tensor) -> None:
        self.power, self.mean = power, mean
        self.log_scale = mean.log() - (1 + self.power).lgamma()

    def divergence(self, prior_shape: Tensor) -> Tensor:
        """KL to Gamma(prior_shape, 1), summed."""
        cross = prior_shape * (np.euler_gamma * self.power - self.log_scale) + prior_shape.lgamma()
        return (cross + self.mean - self.power.log() - np.euler_gamma - 1).sum()

    def average(self, n_draws: int) -> Tensor:
        return (_MeanPower.apply(self.power, n_draws) * self.log_scale.exp()).clamp(LEAST, MOST)


class _MeanPower(Function):
    """The mean of E^power over draws of a standard exponential E, for (n_documents, n_topics)."""

    @staticmethod
    def forward(ctx: Any, power: Tensor, n_draws: int) -> Tensor:
        # Documents read overlapping windows of one row of noise. Within a document the draws are
        # independent, so its loss is unbiased, and a hundredth as many are made.
        noise = torch.rand(n_draws, sum(power.shape) - 1, device=power.device)
        logs = noise.clamp_(min=1e-10).log_().neg_().log_().unfold(1, power.shape[1], 1)
        draws = torch.mul(logs, power, out=power.new_empty(logs.shape)).exp_()
        mean = draws.mean(0)
        ctx.save_for_backward(draws.mul_(logs).mean(0))
        return mean

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient * ctx.saved_tensors[0], None


class Residual(nn.Module):
    def __init__(self, width: int, *inner: nn.Module) -> None:
        super().__init__()
        self.inner = nn.Sequential(*inner, nn.ReLU(), nn.Linear(width, width))
        self.normalize = nn.BatchNorm1d(width)

    def forward(self, hidden: Tensor) -> Tensor:
        with fast_products(self):
            change = self.inner(hidden)
        return self.normalize(hidden + change).relu()


def topic_word(factors: list[Tensor]) -> list[Tensor]:
    """Per level, coarse to fine. An upper topic is a mixture of those below it."""
    return [product.T for product in accumulate(factors, torch.matmul)][::-1]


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

    @classmethod
    def word_vectors(
        cls, options: SawEtmOptions, embeddings: Embeddings, train: Corpus, seed: int
    ) -> WordVectors:
        vectors, source = super().word_vectors(options, embeddings, train, seed)
        assert vectors is not None
        centred = vectors - vectors.mean(0)
        _, axes = np.linalg.eigh(centred.T @ centred)
        return centred @ axes[:, -options.width :], source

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
            power, mean = softplus(self.heads[layer](inputs)).chunk(2, 1)
            posterior = Weibull(power.clamp(0.01, 10), mean.clamp(min=LEAST))
            weight = 1 if thetas or not layer else self.options.top_kl
            divergence = divergence + weight * posterior.divergence(prior_shape)
            n_draws = DRAWS_ABOVE if layer else self.options.draws
            theta = posterior.average(n_draws) if self.training else mean.clamp(LEAST, MOST)
            thetas.append(theta)
        return thetas, divergence

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        factors = self.factors()
        thetas, divergence = self.downward(batch, factors)
        # The Poisson rates add up to Σθ, as Φ's columns sum to 1. log x! is left out.
        poisson = thetas[-1].sum() - log_likelihood(batch, thetas[-1], factors[0])
        return {"reconstruction": poisson, "kl": divergence}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        rate, decay = self.options.learning_rate, self.options.weight_decay * self.batch_size
        return torch.optim.Adam(self.parameters(), rate, weight_decay=decay, fused=True)

    def configure_gradient_clipping(self, *_: Any, **__: Any) -> None:
        if limit := self.options.max_gradient_norm:
            nn.utils.clip_grad_norm_(self.parameters(), limit * self.batch_size)

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return [normalize(theta, p=1) for theta in self.downward(batch, self.factors())[0]]

    def hierarchy(self) -> Hierarchy:
        factors = self.factors()
        return Hierarchy(arrays(topic_word(factors)), arrays(phi.T for phi in factors[:0:-1]))


MODEL = SawEtm
