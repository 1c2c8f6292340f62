"""Layers that several models use."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import Function, once_differentiable

from topicstrata.data.batch import Batch
from topicstrata.models.core.sparse import sparse_product

HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()
LOG2_E = math.log2(math.e)


def fast_products(module: nn.Module) -> torch.autocast:
    """Multiply in bfloat16 while `module` trains on a CPU that does so natively."""
    return torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16 and module.training)


def linear(n_in: int, n_out: int, bias: bool = True) -> nn.Linear:
    """A layer that feeds batch normalisation needs no bias: the mean is taken out anyway."""
    layer = nn.Linear(n_in, n_out, bias)
    nn.init.xavier_normal_(layer.weight)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


class SparseLinear(nn.Module):
    """A linear layer over a batch's word counts."""

    def __init__(self, n_words: int, n_out: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_normal_(torch.empty(n_words, n_out)))
        self.bias = nn.Parameter(torch.zeros(n_out)) if bias else None

    def forward(self, batch: Batch) -> Tensor:
        product = sparse_product(batch, self.weight)
        return product if self.bias is None else product + self.bias


class ShiftNorm(nn.BatchNorm1d):
    """Batch normalisation with a learned shift and a scale fixed at 1."""

    def __init__(self, width: int, eps: float = 1e-5) -> None:
        super().__init__(width, eps)
        self.weight.requires_grad_(False)


def softplus_encoder(n_words: int, n_hidden: int, n_topics: int) -> nn.Sequential:
    """ProdLDA's: from word counts to a Gaussian's batch-normalised mean and log-variance."""
    return nn.Sequential(
        *(SparseLinear(n_words, n_hidden), nn.Softplus()),
        *(linear(n_hidden, n_hidden), nn.Softplus()),
        *(linear(n_hidden, 2 * n_topics, bias=False), ShiftNorm(2 * n_topics)),
    )


class EmbeddedTopics(nn.Module):
    """φ = softmax over words of T·Eᵀ, for the topics of all levels at once (Eq. 16)."""

    def __init__(self, n_topics: int, n_words: int, width: int) -> None:
        super().__init__()
        self.topics = nn.Parameter(torch.empty(n_topics, width).uniform_(-0.05, 0.05))
        self.words = nn.Parameter(torch.rand(n_words, width))

    def logits(self) -> Tensor:
        """(n_words, n_topics), so that a word's row is contiguous."""
        with fast_products(self):
            return (self.words @ self.topics.T).float()

    def forward(self) -> Tensor:
        return over_words(self.logits())


def over_words(logits: Tensor, ceiling: Tensor | None = None) -> Tensor:
    """`softmax(0)`, whose own kernels are slow down the columns of a tall matrix.

    A `ceiling` near each column's largest logit saves the search for it.
    """
    return _ColumnSoftmax.apply(logits, logits.detach().amax(0) if ceiling is None else ceiling)


class _ColumnSoftmax(Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, ceiling: Tensor) -> Tensor:
        odds = torch.add(-LOG2_E * ceiling, logits, alpha=LOG2_E).exp2_()  # Quicker than exp.
        shares = odds.mul_(odds.sum(0).reciprocal())
        ctx.save_for_backward(shares)
        return shares

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, for_shares: Tensor) -> tuple[Tensor, None]:
        (shares,) = ctx.saved_tensors
        weighted = for_shares * shares
        return weighted.addcmul_(shares, -weighted.sum(0)), None
