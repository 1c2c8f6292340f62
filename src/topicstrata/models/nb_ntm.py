"""The negative-binomial neural topic model (Wu et al., 2020)."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.distributions import Gamma, kl_divergence
from torch.nn.functional import normalize, softplus

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Shape, arrays
from topicstrata.models.core.best import coherence
from topicstrata.models.core.job import Job
from topicstrata.models.core.layers import SparseLinear, fast_products, linear
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.sparse import softmax_log_likelihood

FLOOR = 1e-6
EPOCHS_PER_CHECK, STEPS_OF_GRACE = 5, 1500


@dataclass
class NbNtmOptions(NeuralOptions):
    epochs: int | None = 600
    batch_size: int | None = 256
    learning_rate: float = 2e-3
    hidden: int = 256
    consistent_kl: bool = False  # The released model samples with a scale, but its KL reads a rate.


def gamma_divergence(shape: Tensor, scale: Tensor, consistent: bool) -> Tensor:
    """To the prior, whose shape is 2 and whose scale is 0.5."""
    rate, prior_rate = (1 / scale, 2.0) if consistent else (scale, 0.5)
    prior = Gamma(shape.new_full((), 2), shape.new_full((), prior_rate), validate_args=False)
    return kl_divergence(Gamma(shape, rate, validate_args=False), prior).sum()


def draw_gamma(shape: Tensor, scale: Tensor) -> Tensor:
    return Gamma(shape, 1 / scale, validate_args=False).rsample().clamp(min=FLOOR)


def draw_poisson(rate: Tensor) -> Tensor:
    """An exact draw, with the gradient of its Gaussian approximation."""
    with torch.no_grad():
        noise = (torch.poisson(rate.nan_to_num()) - rate) / rate.sqrt()
    return rate + noise * rate.sqrt()


class NbNtm(NeuralModel):
    """Topics drift to rare words in time, so it keeps its most coherent weights, as released."""

    options_type = NbNtmOptions
    default_sizes, is_flat, takes_word_vectors = (50,), True, False

    def __init__(self, options: NbNtmOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.encoder = nn.Sequential(SparseLinear(shape.n_words, options.hidden), nn.Tanh())
        self.heads = linear(options.hidden, 2 * shape.sizes[0])
        self.decoder = nn.Linear(shape.sizes[0], shape.n_words)

    def gamma(self, hidden: Tensor) -> tuple[Tensor, ...]:
        """The posterior's shape and scale."""
        return (softplus(self.heads(hidden)) + FLOOR).chunk(2, 1)

    def activations(self, drawn: Tensor, hidden: Tensor) -> Tensor:
        """What the decoder sees, given the draw from the posterior."""
        return draw_poisson(drawn).sigmoid()

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        hidden = self.encoder(batch)
        shape, scale = self.gamma(hidden)
        activations = self.activations(draw_gamma(shape, scale), hidden)
        with fast_products(self):
            logits = self.decoder(activations)
        return {
            "reconstruction": -softmax_log_likelihood(batch, logits),
            "kl": gamma_divergence(shape, scale, self.options.consistent_kl),
        }

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        self.counts = counts
        super().fit(counts, word_vectors, job)
        del self.counts

    def merit(self) -> float | None:
        if self.current_epoch % EPOCHS_PER_CHECK and self.current_epoch + 1 < self.n_epochs:
            return None
        return coherence(self.decoder.weight.T, 5, self.counts)

    def has_stalled(self) -> bool:
        return super().has_stalled() or self.global_step - self.best.step > STEPS_OF_GRACE

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        shape, scale = self.gamma(self.encoder(batch))
        return [normalize(shape * scale, p=1)]

    def hierarchy(self) -> Hierarchy:
        return Hierarchy(arrays([self.decoder.weight.T.softmax(1)]))


MODEL = NbNtm
