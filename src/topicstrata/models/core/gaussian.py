"""The latent variables of a variational autoencoder: a diagonal Gaussian, and a category."""

import math
from typing import Any

import torch
from numba import float32, prange
from torch import Tensor
from torch.autograd.function import Function, once_differentiable

from topicstrata.support.compiled import kernel


def gaussian_mean(gaussian: Tensor) -> Tensor:
    return gaussian.chunk(2, 1)[0]


def draw_gaussian(posterior: Tensor, prior: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """A draw from the posterior, and KL(posterior ‖ prior) summed over the batch.

    Each row of either is [mean, log-variance]. The default prior is the standard normal.
    """
    prior = torch.zeros_like(posterior) if prior is None else prior.expand_as(posterior)
    noise = torch.randn(len(posterior), posterior.shape[1] // 2, device=posterior.device)
    return (_Fused.apply if posterior.is_cpu else plain_draw)(posterior, prior, noise)


def dirichlet_like(posterior: Tensor) -> Tensor:
    """The prior whose softmax is Laplace's approximation of a flat Dirichlet."""
    prior, n_topics = torch.zeros_like(posterior[0]), posterior.shape[1] // 2
    prior[n_topics:].fill_(math.log(1 - 1 / max(n_topics, 2)))
    return prior


def plain_draw(posterior: Tensor, prior: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    mean, log_variance = posterior.chunk(2, 1)
    gap, log_ratio = (posterior - prior).chunk(2, 1)
    spread = log_ratio.expm1() + gap.square() / prior.chunk(2, 1)[1].exp()
    return mean + (log_variance / 2).exp() * noise, (spread - log_ratio).sum() / 2


def gumbel_like(tensor: Tensor) -> Tensor:
    return torch.rand_like(tensor).clamp_(min=1e-20).log_().neg_().log_().neg_()


def draw_category(logits: Tensor, temperature: Tensor | float) -> tuple[Tensor, Tensor]:
    """A soft Gumbel-softmax draw per row, and KL(softmax(logits) ‖ uniform) summed over them."""
    log_q = logits.T.log_softmax(0)  # Softmax is slow along a short last axis.
    draw = ((log_q + gumbel_like(log_q)) / temperature).softmax(0).T.contiguous()
    return draw, (log_q.exp() * (log_q + math.log(len(log_q)))).sum()


class _Fused(Function):
    """`plain_draw` in one pass each way, where autograd takes some thirty."""

    @staticmethod
    def forward(ctx: Any, q: Tensor, p: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        width = noise.shape[1]
        deviation, prior_precision = (q[:, width:] / 2).exp_(), p[:, width:].neg().exp_()
        ctx.save_for_backward(q, p, deviation, prior_precision, noise)
        draw, divergence = torch.empty_like(noise), noise.new_empty(len(noise))
        _forward(q, p, deviation, prior_precision, noise, draw, divergence)
        return draw, divergence.sum()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, for_draw: Tensor, for_divergence: Tensor) -> tuple[Tensor, Tensor, None]:
        saved = ctx.saved_tensors
        for_q, for_p = (for_draw.new_empty(saved[0].shape) for _ in range(2))
        _backward(*saved, for_draw, for_divergence.item(), for_q, for_p)
        return for_q, for_p, None


@kernel(6 * "f4[:, ::1], " + "f4[::1]")
def _forward(q: Any, p: Any, std: Any, precision: Any, noise: Any, draw: Any, kl: Any) -> None:
    width = noise.shape[1]
    for i in prange(len(q)):
        log_q, log_p = q[i, width:], p[i, width:]  # An index with a sum would not be vectorised.
        total = float32(-width)
        for k in range(width):
            draw[i, k] = q[i, k] + std[i, k] * noise[i, k]
            spread = (std[i, k] ** 2 + (q[i, k] - p[i, k]) ** 2) * precision[i, k]
            total += spread - log_q[k] + log_p[k]
        kl[i] = total / 2


@kernel(6 * "f4[:, ::1], " + "f4, f4[:, ::1], f4[:, ::1]")
def _backward(
    q: Any,
    p: Any,
    std: Any,
    precision: Any,
    noise: Any,
    for_draw: Any,
    for_kl: Any,
    for_q: Any,
    for_p: Any,
) -> None:
    width, half = noise.shape[1], float32(0.5)
    for i in prange(len(q)):
        for_log_q, for_log_p = for_q[i, width:], for_p[i, width:]
        for k in range(width):
            gap = q[i, k] - p[i, k]
            pull = for_kl * gap * precision[i, k]
            stretch = for_kl * (std[i, k] ** 2 * precision[i, k] - float32(1))
            for_q[i, k], for_p[i, k] = for_draw[i, k] + pull, -pull
            for_log_q[k] = half * (for_draw[i, k] * std[i, k] * noise[i, k] + stretch)
            for_log_p[k] = -half * (gap * pull + stretch)
