"""Products and likelihoods that touch only the words that a document has.

The CPU runs compiled loops. Other devices run the dense formula that the loops stand for.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import Function, once_differentiable

from topicstrata.data.batch import Batch
from topicstrata.models.core import kernels


def sparse_product(batch: Batch, by_word: Tensor) -> Tensor:
    """X · by_word: (n_words, k) → (n_documents, k)."""
    if by_word.is_cpu:
        return _Product.apply(batch, by_word)
    return batch.dense @ by_word


def log_likelihood(batch: Batch, doc_topic: Tensor, word_topic: Tensor) -> Tensor:
    """Σ x log(θφ) over the batch, for θ (n_documents, n_topics) and φᵀ (n_words, n_topics)."""
    if doc_topic.is_cpu:
        return _LogLikelihood.apply(batch, doc_topic, word_topic)
    return (batch.dense * (doc_topic @ word_topic.T + kernels.PROBABILITY_FLOOR).log()).sum()


def _transposed_product(batch: Batch, values: Tensor, by_document: Tensor) -> Tensor:
    out = by_document.new_empty(batch.n_words, by_document.shape[1])
    kernels.transposed_product(batch.offsets, batch.words, values, by_document, out)
    return out


class _Product(Function):
    @staticmethod
    def forward(ctx: Any, batch: Batch, by_word: Tensor) -> Tensor:
        assert len(by_word) == batch.n_words
        ctx.batch = batch
        out = by_word.new_empty(len(batch), by_word.shape[1])
        kernels.product(batch.offsets, batch.words, batch.counts, by_word, out)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, _transposed_product(ctx.batch, ctx.batch.counts, gradient)


class _LogLikelihood(Function):
    @staticmethod
    def forward(ctx: Any, batch: Batch, doc_topic: Tensor, word_topic: Tensor) -> Tensor:
        assert doc_topic.shape == (len(batch), word_topic.shape[1])
        assert len(word_topic) == batch.n_words
        p, slope = torch.empty_like(batch.counts), doc_topic.new_empty(doc_topic.shape)
        kernels.mixture(batch.offsets, batch.words, batch.counts, doc_topic, word_topic, p, slope)
        ctx.batch = batch
        ctx.save_for_backward(doc_topic, p, slope)
        return (batch.counts * p.log()).sum()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor | None]:
        doc_topic, p, slope = ctx.saved_tensors
        for_words = None
        if ctx.needs_input_grad[2]:
            for_words = _transposed_product(ctx.batch, ctx.batch.counts / p, gradient * doc_topic)
        return None, gradient * slope, for_words
