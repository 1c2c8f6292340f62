"""ProdLDA's decoder: a product of experts, batch-normalised."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import Function, once_differentiable
from torch.nn.functional import pad

from topicstrata.data.batch import Batch
from topicstrata.models.core.layers import ShiftNorm
from topicstrata.models.core.sparse import softmax_log_likelihood


def experts_log_likelihood(
    batch: Batch, shares: Tensor, experts: Tensor, norm: ShiftNorm
) -> Tensor:
    """Σ x log softmax(norm(θβ)), for θ (n_documents, n_topics) and β (n_topics, n_words).

    θβ has a low rank, so each word's mean and variance follow from the small covariance of θ,
    and training normalises β in place of the far larger product.
    """
    if not norm.training:
        return softmax_log_likelihood(batch, norm(shares @ experts))
    mean = shares.mean(0)
    centred = shares - mean
    variance = (centred.T @ centred / len(batch) @ experts * experts).sum(0).relu()
    with torch.no_grad():
        assert norm.running_mean is not None and norm.running_var is not None and norm.momentum
        norm.running_mean.lerp_(mean @ experts, norm.momentum)
        norm.running_var.lerp_(variance * len(batch) / (len(batch) - 1), norm.momentum)
    weights = torch.cat([experts * (variance + norm.eps).rsqrt(), norm.bias[None]])
    return _LogLikelihood.apply(batch, pad(centred, (0, 1), value=1), weights)


class _LogLikelihood(Function):
    """Σ x log softmax(left · right), whose slope in the logits is x − N·softmax."""

    @staticmethod
    def forward(ctx: Any, batch: Batch, left: Tensor, right: Tensor) -> Tensor:
        entries = batch.documents * batch.n_words + batch.words
        logs = (left @ right).log_softmax(1)
        total = batch.counts @ logs.take(entries)
        slope = logs.exp_().mul_(-batch.sum_by_document(batch.counts)[:, None])
        ctx.save_for_backward(left, right, slope.put_(entries, batch.counts, accumulate=True))
        return total

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor]:
        left, right, slope = ctx.saved_tensors
        return None, gradient * (slope @ right.T), (gradient * left).T @ slope
