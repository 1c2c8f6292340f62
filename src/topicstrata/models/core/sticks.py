"""Stick-breaking, and the Kumaraswamy posterior over its breaks."""

import math

import torch
from torch import Tensor
from torch.distributions import Kumaraswamy
from torch.nn.functional import pad, softplus

EDGE = 1e-6


def break_sticks(breaks: Tensor) -> Tensor:
    """Along the last axis, K − 1 breaks give K weights: the last is what remains.

    >>> break_sticks(torch.tensor([0.5, 0.5]))
    tensor([0.5000, 0.2500, 0.2500])
    """
    remaining = (-breaks.clamp(max=1 - EDGE)).log1p().cumsum(-1).exp()
    return pad(breaks, (0, 1), value=1) * pad(remaining, (1, 0), value=1)


def kumaraswamy(raw: Tensor) -> Kumaraswamy:
    """From an encoder's output, whose two halves become a and b."""
    a, b = (softplus(raw.float()) + 1e-3).chunk(2, -1)
    return Kumaraswamy(a, b, validate_args=False)


def draw_breaks(posterior: Kumaraswamy, concentration: float) -> tuple[Tensor, Tensor]:
    """A draw, and the summed KL to Beta(1, concentration), with E log(1 − ν) taken at the draw."""
    a, b = posterior.concentration1, posterior.concentration0
    uniform = torch.empty_like(a).uniform_(0.01, 0.99)
    breaks = ((-(uniform.log() / b).expm1()).log() / a).exp().clamp(EDGE, 1 - EDGE)
    log_prior = math.log(concentration) + (concentration - 1) * (-breaks).log1p()
    return breaks, -(posterior.entropy() + log_prior).sum()
