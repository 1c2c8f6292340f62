"""HyperMiner (Xu et al., 2022): SawETM with distances in a Poincaré ball for inner products."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from topicstrata.models.sawetm import SawEtm, SawEtmOptions

CURVATURE = 0.01


@dataclass
class HyperMinerOptions(SawEtmOptions):
    learning_rate: float = 0.01
    hidden: int = 300


def poincare_distance(first: Tensor, second: Tensor) -> Tensor:
    """(n_first, n_second) distances between Euclidean vectors, once mapped into the ball."""
    (x, xx), (y, yy) = _into_unit_ball(first), _into_unit_ball(second)
    # δ = 2‖x − y‖² / ((1 − ‖x‖²)(1 − ‖y‖²)) as one product, with no (n, m, width) tensor.
    left = torch.cat([x, xx, torch.ones_like(xx)], 1) / (1 - xx)
    right = torch.cat([-2 * y, torch.ones_like(yy), yy], 1) * (2 / (1 - yy))
    delta = (left @ right.T).clamp(min=1e-12)
    return (delta + (delta * (delta + 2)).sqrt()).log1p() / math.sqrt(CURVATURE)


def _into_unit_ball(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """The exponential map, scaled by √c, and the points' squared lengths."""
    length = torch.linalg.vector_norm(vectors, dim=1, keepdim=True).clamp(min=1e-15)
    radius = (math.sqrt(CURVATURE) * length).tanh().clamp(max=1 - 1e-5)
    return vectors * (radius / length), radius.square()


class HyperMiner(SawEtm):
    options_type = HyperMinerOptions

    def closeness(self, lower: Tensor, upper: Tensor) -> Tensor:
        return -poincare_distance(lower, upper)


MODEL = HyperMiner
