"""ECRTM (Wu, Dong, Nguyen and Luu, 2023): topics as the centres of equal clusters of words."""

from dataclasses import dataclass
from typing import Any, cast

import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Shape, arrays
from topicstrata.models.core.experts import experts_log_likelihood
from topicstrata.models.core.gaussian import dirichlet_like, draw_gaussian, gaussian_mean
from topicstrata.models.core.layers import ShiftNorm, softplus_encoder
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.transport import transport_plan


@dataclass
class EcrtmOptions(NeuralOptions):
    epochs: int | None = 200
    batch_size: int | None = 200
    learning_rate: float = 2e-3
    hidden: int = 200
    temperature: float = 0.2  # τ
    clustering: float = 100  # λ, the weight of the embedding clustering regularisation.
    sharpness: float = 20  # 1/ε, of the transport plan.


class Ecrtm(NeuralModel):
    options_type = EcrtmOptions
    has_one_graph = False  # Sinkhorn's loop runs until it converges.
    default_sizes, is_flat, has_likelihood = (50,), True, False

    def __init__(self, options: EcrtmOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        (n_topics,) = shape.sizes
        self.encoder = softplus_encoder(shape.n_words, options.hidden, n_topics)
        with torch.no_grad():  # The release's small start. From Xavier's it learns half as fast.
            first, _, second, _, last, _ = cast(Any, self.encoder)
            first.weight.uniform_(-1, 1).div_(shape.n_words**0.5)
            second.reset_parameters()
            last.reset_parameters()
        self.words, self.topics = (
            nn.Parameter(normalize(torch.randn(n, shape.vector_width)))
            for n in (shape.n_words, n_topics)
        )
        self.norm = ShiftNorm(shape.n_words)

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        assert word_vectors is not None
        self.words[:] = normalize(word_vectors)

    def distances(self) -> Tensor:
        """(n_topics, n_words), squared, less each word's ‖E‖², which is the same for all topics."""
        lengths = self.topics.square().sum(1, keepdim=True)
        return torch.addmm(lengths, -2 * self.topics, self.words.T)

    def memberships(self, distances: Tensor) -> Tensor:
        """β: each word's distribution over the topics."""
        return (distances / -self.options.temperature).softmax(0)

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        posterior, distances = self.encoder(batch), self.distances()
        latent, divergence = draw_gaussian(posterior, dirichlet_like(posterior))
        fit = experts_log_likelihood(
            batch, latent.softmax(1), self.memberships(distances), self.norm
        )
        cost = (transport_plan(distances, self.options.sharpness) * distances).sum()
        cost = cost + self.words.detach().norm().square() / self.shape.n_words
        return {
            "reconstruction": -fit,
            "kl": divergence,
            "clustering": len(batch) * self.options.clustering * cost,
        }

    def configure_optimizers(self) -> torch.optim.Optimizer:
        # The slope of the cost's ‖E‖² is a weight decay, which Adam applies in its own pass.
        decay = 2 * self.batch_size * self.options.clustering / self.shape.n_words
        rest = [weight for weight in self.parameters() if weight is not self.words]
        groups = [{"params": rest}, {"params": [self.words], "weight_decay": decay}]
        return torch.optim.Adam(groups, self.options.learning_rate, fused=True)

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return [gaussian_mean(self.encoder(batch)).softmax(1)]

    def hierarchy(self) -> Hierarchy:
        weights = self.memberships(self.distances()) + 1e-30
        return Hierarchy(arrays([normalize(weights, p=1, eps=0)]))


MODEL = Ecrtm
