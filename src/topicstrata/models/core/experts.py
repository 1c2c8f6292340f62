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
    """Σ x log softmax(norm(θβ)), for θ (n_documents, n_topics) and β (n_topics, n_words)."""
    if not norm.training:
        return softmax_log_likelihood(batch, norm(shares @ experts))
    return _LogLikelihood.apply(batch, shares, experts.contiguous(), norm.bias, norm)


class _LogLikelihood(Function):
    """θβ has a low rank, so each word's variance follows from the small covariance of θ.

    It is β that is scaled, and the logits take four passes where autograd would make a dozen.
    """

    @staticmethod
    def forward(
        ctx: Any, batch: Batch, shares: Tensor, experts: Tensor, bias: Tensor, norm: Any
    ) -> Tensor:
        n, mean = len(batch), shares.mean(0)
        centred = shares - mean
        spread = centred.T @ centred / n @ experts  # Half the variance's slope in β.
        variance = (spread * experts).sum(0).relu_()
        norm.running_mean.lerp_(mean @ experts, norm.momentum)
        norm.running_var.lerp_(variance * n / (n - 1), norm.momentum)
        scale = (variance + norm.eps).rsqrt_()
        left, right = pad(centred, (0, 1), value=1), torch.cat([experts, bias[None]])
        right[:-1] *= scale

        words, entries = (left @ right).softmax(1), batch.documents * batch.n_words + batch.words
        total = batch.counts @ words.take(entries).log()
        lengths = batch.sum_by_document(batch.counts)
        excess = words.put_(entries, -batch.counts / lengths[batch.documents], accumulate=True)
        ctx.save_for_backward(left, right, excess, lengths, spread, scale)
        return total

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        left, right, excess, lengths, spread, scale = ctx.saved_tensors
        centred, scaled = left[:, :-1], right[:-1]
        by_row = -gradient * lengths[:, None]  # The logits' slope is this times the excess.
        for_right = (by_row * left).T @ excess
        along = (for_right[:-1] * scaled).sum(0)  # What a word's variance takes back.
        for_experts = for_right[:-1].addcmul_(spread, -along * scale).mul_(scale)
        taken_back = centred @ (scaled * along @ scaled.T) / len(left)
        for_centred = by_row * (excess @ scaled.T) - taken_back
        return None, for_centred - for_centred.mean(0), for_experts, for_right[-1], None
