"""The infinite topic model (Ning et al., 2020): a stick-breaking prior on a product of experts."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import chunks
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Options, Shape, arrays
from topicstrata.models.core.job import Job
from topicstrata.models.core.layers import ShiftNorm, SparseLinear, fast_products, linear
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.sparse import softmax_log_likelihood
from topicstrata.models.core.sticks import break_sticks, draw_breaks, kumaraswamy

ACTIVE_SHARE = 0.005  # A topic is kept if it is the strongest in more documents than this.


@dataclass
class ItmVaeOptions(NeuralOptions):
    epochs: int | None = 100
    batch_size: int | None = 400
    patience: int = 20
    truncation: int = 200
    concentration: float = 20.0
    hidden: int = 256
    rank: int = 1000
    l2: float = 1e-5


class ItmVae(NeuralModel):
    options_type: ClassVar[type[Options]] = ItmVaeOptions
    default_sizes, takes_word_vectors = (), False
    active: Tensor

    def __init__(self, options: ItmVaeOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        hidden = options.hidden
        self.encoder = nn.Sequential(
            *(SparseLinear(shape.n_words, hidden, bias=False), ShiftNorm(hidden, 1e-3), nn.Tanh()),
            *(linear(hidden, hidden, bias=False), ShiftNorm(hidden, 1e-3), nn.Tanh()),
        )
        self.breaks = linear(hidden, 2 * (self.n_sticks - 1))
        self.topics = linear(options.rank, options.truncation, bias=False).weight
        self.words = linear(shape.n_words, options.rank, bias=False).weight
        self.normalize = ShiftNorm(shape.n_words, 1e-3)
        self.register_buffer("active", torch.ones(options.truncation, dtype=torch.bool))

    @property
    def n_sticks(self) -> int:
        return self.options.truncation

    def draw_shares(self, hidden: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """A draw of θ, and the KL terms."""
        posterior = kumaraswamy(self.breaks(hidden))
        breaks, divergence = draw_breaks(posterior, self.options.concentration)
        return break_sticks(breaks), {"kl_sticks": divergence}

    def mean_shares(self, hidden: Tensor) -> Tensor:
        return break_sticks(kumaraswamy(self.breaks(hidden)).mean)

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        shares, divergences = self.draw_shares(self.encoder(batch))
        with fast_products(self):
            logits = shares @ (self.topics @ self.words)
        fit = softmax_log_likelihood(batch, self.normalize(logits.float()))
        return {"reconstruction": -fit, **divergences}

    def merit(self) -> None:
        """The last weights are kept, which the lowest learning rate has refined."""

    def configure_optimizers(self) -> OptimizerLRScheduler:
        rest = [p for name, p in self.named_parameters() if name not in ("topics", "words")]
        decay = self.options.l2 * self.batch_size  # The L2 term, which is stated for a mean loss.
        groups = [{"params": rest}, {"params": [self.topics, self.words], "weight_decay": decay}]
        optimizer = torch.optim.Adam(groups, self.options.learning_rate, (0.95, 0.999), fused=True)
        halving = torch.optim.lr_scheduler.StepLR(optimizer, max(self.n_epochs // 3, 1), 0.5)
        return {"optimizer": optimizer, "lr_scheduler": halving}

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        super().fit(counts, word_vectors, job)
        with torch.no_grad():
            self.eval()
            strongest = torch.cat(
                [self.doc_topic(Batch.of(x))[0].argmax(1) for x in chunks(counts)]
            )
        wins = strongest.bincount(minlength=len(self.active))
        self.active[:] = (wins > ACTIVE_SHARE * len(strongest)) | (wins == wins.max())

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return [normalize(self.mean_shares(self.encoder(batch))[:, self.active] + 1e-12, p=1)]

    def hierarchy(self) -> Hierarchy:
        return Hierarchy(arrays([(self.topics[self.active] @ self.words).softmax(1)]))


MODEL = ItmVae
