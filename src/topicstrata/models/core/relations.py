"""The structural equations among the topics of one level (§3.3)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import Function, once_differentiable


class Relations(nn.Module):
    """W ≥ 0, symmetric, with a zero diagonal."""

    def __init__(self, n_topics: int) -> None:
        super().__init__()
        start = 1 / max(n_topics - 1, 1) + 2e-4 * torch.rand(n_topics, n_topics)
        self.weight = nn.Parameter(start)

    def forward(self) -> Tensor:
        upper = self.weight.abs().triu(1)
        return upper + upper.T


def residual(state: Tensor, relations: Tensor) -> Tensor:
    """s·(I − W): the part of each topic's state that its related topics do not explain."""
    return torch.addmm(state, state, relations, alpha=-1)


def inverse_of(relations: Tensor) -> Tensor:
    """(I − W)⁻¹, with no gradient. Not finite if there is none."""
    identity = torch.eye(len(relations), device=relations.device)
    return torch.linalg.inv_ex(identity - relations.detach()).inverse  # `inv` waits for a GPU.


def propagate(causes: Tensor, relations: Tensor, inverse: Tensor | None = None) -> Tensor:
    """z·(I − W)⁻¹: the state that solves s = s·W + z."""
    inverse = inverse_of(relations) if inverse is None else inverse
    return _Propagate.apply(causes, relations, inverse)


class _Propagate(Function):
    """Its gradient takes two products, where autograd's way through the inverse takes four."""

    @staticmethod
    def forward(ctx: Any, causes: Tensor, relations: Tensor, inverse: Tensor) -> Tensor:
        state = causes @ inverse
        ctx.save_for_backward(state, inverse)
        return state

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, for_state: Tensor) -> tuple[Tensor, Tensor | None, None]:
        state, inverse = ctx.saved_tensors
        for_causes = for_state @ inverse.T
        return for_causes, state.T @ for_causes if ctx.needs_input_grad[1] else None, None
