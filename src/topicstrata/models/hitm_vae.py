"""HiTM-VAE (Ning et al., 2020). The prior is hierarchical, as in an HDP; the topics are flat."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Beta, kl_divergence
from torch.nn.functional import pad

from topicstrata.models.core.base import Shape
from topicstrata.models.core.gaussian import gumbel_like
from topicstrata.models.core.layers import fast_products, linear
from topicstrata.models.itm_vae import ItmVae, ItmVaeOptions


@dataclass
class HitmVaeOptions(ItmVaeOptions):
    truncation: int = 100
    concentration: float = 5.0
    atoms: int = 20  # A document's sticks, each of which points at a topic.
    corpus_concentration: float = 20.0


def corpus_posterior(usage: Tensor, concentration: float) -> Beta:
    """q(ω), in closed form from how many atoms point at each topic."""
    later = usage.sum() - usage.cumsum(0)
    return Beta(1 + usage[:-1], concentration + later[:-1].relu(), validate_args=False)


def expected_log_weights(breaks: Beta) -> Tensor:
    """E log w for the closed stick-breaking w of these breaks."""
    u, v = breaks.concentration1, breaks.concentration0
    taken, left = (x.digamma() - (u + v).digamma() for x in (u, v))
    return pad(taken, (0, 1)) + pad(left.cumsum(0), (1, 0))


class HitmVae(ItmVae):
    options_type = HitmVaeOptions
    usage: Tensor

    def __init__(self, options: HitmVaeOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.pointers = linear(options.hidden, options.atoms * options.truncation)
        self.register_buffer("usage", torch.zeros(options.truncation))

    @property
    def n_sticks(self) -> int:
        return self.options.atoms

    def log_pointers(self, hidden: Tensor) -> Tensor:
        """(n_documents, n_atoms, n_topics)"""
        with fast_products(self):
            logits = self.pointers(hidden)
        return logits.float().unflatten(1, (self.n_sticks, -1)).log_softmax(2)

    def draw_shares(self, hidden: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        weights, divergences = super().draw_shares(hidden)
        log_q = self.log_pointers(hidden)
        soft = (log_q + gumbel_like(log_q)).softmax(2)
        through = (weights.detach()[:, None] @ soft)[:, 0]  # The straight-through gradient.
        hard = torch.zeros_like(through).scatter_add(1, soft.argmax(2), weights)

        concentration = self.options.corpus_concentration
        corpus, q = corpus_posterior(self.usage, concentration), log_q.exp()
        prior = corpus_posterior(torch.zeros_like(self.usage), concentration)
        if self.training:
            self._usage_so_far += q.detach().sum((0, 1))
        return hard + through - through.detach(), divergences | {
            "kl_pointers": (q * (log_q - expected_log_weights(corpus))).sum(),
            "kl_corpus": kl_divergence(corpus, prior).sum() * len(hidden) / self.shape.n_documents,
        }

    def mean_shares(self, hidden: Tensor) -> Tensor:
        return (super().mean_shares(hidden)[:, None] @ self.log_pointers(hidden).exp())[:, 0]

    def on_train_epoch_start(self) -> None:
        super().on_train_epoch_start()
        self._usage_so_far = torch.zeros_like(self.usage)

    def on_train_batch_end(self, *_: Any) -> None:
        if self.trainer.is_last_batch:  # Before validation, which reads the usage.
            self.usage[:] = self.summed_over_devices(self._usage_so_far)


MODEL = HitmVae
