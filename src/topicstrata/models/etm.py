"""The embedded topic model (Dieng, Ruiz and Blei, 2020)."""

from dataclasses import dataclass

import torch
from scipy import sparse
from torch import Tensor, nn

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Shape, arrays
from topicstrata.models.core.gaussian import draw_gaussian, gaussian_mean
from topicstrata.models.core.layers import EmbeddedTopics, SparseLinear, fast_products, linear
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.sparse import log_likelihood


@dataclass
class EtmOptions(NeuralOptions):
    epochs: int | None = 300
    batch_size: int | None = 1000
    patience: int = 30
    hidden: int = 800
    weight_decay: float = 1.2e-6
    train_word_vectors: bool = False


class Etm(NeuralModel):
    options_type = EtmOptions
    default_sizes, is_flat = (50,), True

    def __init__(self, options: EtmOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        (n_topics,), hidden = shape.sizes, options.hidden
        self.first = SparseLinear(shape.n_words, hidden)
        self.rest = nn.Sequential(
            nn.ReLU(), linear(hidden, hidden), nn.ReLU(), linear(hidden, 2 * n_topics)
        )
        self.topics = EmbeddedTopics(n_topics, shape.n_words, shape.vector_width)
        self.topics.words.requires_grad_(options.train_word_vectors)

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        assert word_vectors is not None
        is_known = word_vectors.any(1, keepdim=True)
        self.topics.words[:] = word_vectors.where(is_known, 0.6 * torch.randn_like(word_vectors))

    def posterior(self, batch: Batch) -> Tensor:
        lengths = batch.sum_by_document(batch.counts)
        hidden = self.first(batch.with_counts(batch.counts / lengths[batch.documents]))
        with fast_products(self):
            return self.rest(hidden).float()

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        latent, divergence = draw_gaussian(self.posterior(batch))
        fit = log_likelihood(batch, latent.softmax(1), self.topics())
        return {"reconstruction": -fit, "kl": divergence}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        decay = self.options.weight_decay * self.batch_size  # It is stated for a mean loss.
        rate = self.options.learning_rate
        return torch.optim.Adam(self.parameters(), rate, weight_decay=decay, fused=True)

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return [gaussian_mean(self.posterior(batch)).softmax(1)]

    def hierarchy(self) -> Hierarchy:
        return Hierarchy(arrays([self.topics().T]))


MODEL = Etm
