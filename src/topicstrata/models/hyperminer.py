"""HyperMiner (Xu et al., 2022): SawETM with distances in a Poincaré ball for inner products."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from scipy import sparse
from torch import Tensor
from torch.autograd import Function

from topicstrata.metrics.coherence import N_TOP
from topicstrata.models.core.best import coherence
from topicstrata.models.sawetm import SawEtm, SawEtmOptions, topic_word

CURVATURE = 0.01
EPOCHS_PER_CHECK = 20


@dataclass
class HyperMinerOptions(SawEtmOptions):
    epochs: int | None = 160
    hidden: int = 300
    width: int = 50
    draws: int = 3
    top_kl: float = 1.0
    weight_decay: float = 1e-5
    max_gradient_norm: float = 0.0


def poincare_distance(first: Tensor, second: Tensor) -> Tensor:
    """(n_first, n_second) distances between Euclidean vectors, once mapped into the ball."""
    (x, xx), (y, yy) = _into_unit_ball(first), _into_unit_ball(second)
    # δ = 2‖x − y‖² / ((1 − ‖x‖²)(1 − ‖y‖²)) as one product, with no (n, m, width) tensor.
    left = torch.cat([x, xx, torch.ones_like(xx)], 1) / (1 - xx)
    right = torch.cat([-2 * y, torch.ones_like(yy), yy], 1) * (2 / (1 - yy))
    return _Distance.apply(left @ right.T)


class _Distance(Function):
    """arcosh(1 + δ) / √c, exact for a small δ. Autograd would take ten passes for its slope."""

    @staticmethod
    def forward(ctx: Any, delta: Tensor) -> Tensor:
        delta = delta.clamp(min=1e-12)
        root = (delta + 2).mul_(delta).sqrt_()
        ctx.save_for_backward(root)
        return delta.add_(root).log1p_().div_(math.sqrt(CURVATURE))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return (gradient / ctx.saved_tensors[0]).div_(math.sqrt(CURVATURE))


def _into_unit_ball(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """The exponential map, scaled by √c, and the points' squared lengths."""
    length = torch.linalg.vector_norm(vectors, dim=1, keepdim=True).clamp(min=1e-15)
    radius = (math.sqrt(CURVATURE) * length).tanh().clamp(max=1 - 1e-5)
    return vectors * (radius / length), radius.square()


class HyperMiner(SawEtm):
    """It keeps its most coherent weights, as released."""

    options_type = HyperMinerOptions

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        super().initialize(counts, word_vectors)
        self.counts = counts

    def merit(self) -> float | None:
        done = self.current_epoch + 1
        if done % EPOCHS_PER_CHECK and done < self.n_epochs:
            return None
        with torch.no_grad():
            return coherence(torch.cat(topic_word(self.factors())), N_TOP, self.counts)

    def closeness(self, lower: Tensor, upper: Tensor) -> Tensor:
        return -poincare_distance(lower, upper)


MODEL = HyperMiner
