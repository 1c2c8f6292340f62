"""Products and likelihoods that touch only the words that a document has.

The CPU runs compiled loops. A GPU runs the dense formula that the loops stand for, which takes the
fewest launches, and torch's own sparse operations where the dense matrix would be too large.
"""

import math
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import Function, once_differentiable
from torch.nn.functional import embedding_bag

from topicstrata.data.batch import Batch
from topicstrata.models.core import kernels

CACHED_ENTRIES, MOST_BLOCKS = 2**17, 8  # Per block of words, and per thread.
ROWS_PER_TILE = 256
FEWEST_PER_BAND = 16  # Of a document's entries. With fewer, the search costs what it saves.
MOST_DENSE_CELLS = 2**25  # 128 MiB, of which a step holds several.


def sparse_product(batch: Batch, by_word: Tensor) -> Tensor:
    """X · by_word: (n_words, k) → (n_documents, k)."""
    return batch.dense @ by_word if _goes_dense(batch) else _Product.apply(batch, by_word)


def log_likelihood(batch: Batch, doc_topic: Tensor, word_topic: Tensor) -> Tensor:
    """Σ x log(θφ) over the batch, for θ (n_documents, n_topics) and φᵀ (n_words, n_topics)."""
    if not _goes_dense(batch):
        return _LogLikelihood.apply(batch, doc_topic, word_topic)
    return (batch.dense * (doc_topic @ word_topic.T + kernels.PROBABILITY_FLOOR).log()).sum()


def softmax_log_likelihood(batch: Batch, logits: Tensor) -> Tensor:
    """Σ x log softmax(logits), for a decoder that is not a mixture and so needs every word."""
    return (batch.counts * logits.float().log_softmax(1)[batch.documents, batch.words]).sum()


def expected_counts(batch: Batch, doc_topic: Tensor, word_topic: Tensor) -> Tensor:
    """EM's expectation step: how many of each document's tokens each topic explains."""
    with torch.enable_grad():
        shares = doc_topic.detach().requires_grad_()
        (slope,) = torch.autograd.grad(log_likelihood(batch, shares, word_topic.detach()), shares)
    return doc_topic * slope


def transposed_product(batch: Batch, by_document: Tensor) -> Tensor:
    """Xᵀ · by_document: (n_documents, k) → (n_words, k). It has no gradient."""
    if not by_document.is_cpu:
        return sparse_product(batch.transposed(), by_document.detach())
    assert len(by_document) == len(batch)
    out = by_document.new_empty(batch.n_words, by_document.shape[1])
    # Each block searches every document, so there are no more than the threads and the cache ask.
    n_blocks = torch.get_num_threads() * min(1 + out.numel() // CACHED_ENTRIES, MOST_BLOCKS)
    kernels.transposed_product(batch.offsets, batch.words, batch.counts, by_document, n_blocks, out)
    return out


def _goes_dense(batch: Batch) -> bool:
    return not batch.counts.is_cpu and len(batch) * batch.n_words <= MOST_DENSE_CELLS


def _cuts(batch: Batch, by_word: Tensor) -> tuple[int, int]:
    """How many tiles of documents, and bands of words, keep the rows in use in a core's cache."""
    n_threads, mean_length = torch.get_num_threads(), len(batch.words) // max(len(batch), 1)
    n_tiles = n_threads * math.ceil(len(batch) / (n_threads * ROWS_PER_TILE))
    return n_tiles, 1 + min(by_word.numel() // CACHED_ENTRIES, mean_length // FEWEST_PER_BAND)


def _mixture(batch: Batch, doc_topic: Tensor, word_topic: Tensor) -> tuple[Tensor, Tensor]:
    """p = θφ at each entry, and ∂(Σ x log p)/∂θ."""
    if doc_topic.is_cpu:
        p, slope = torch.empty_like(batch.counts), doc_topic.new_empty(doc_topic.shape)
        entries, cuts = (batch.offsets, batch.words, batch.counts), _cuts(batch, word_topic)
        kernels.mixture(*entries, doc_topic, word_topic, *cuts, p, slope)
        return p, slope
    n_at_once = MOST_DENSE_CELLS // doc_topic.shape[1] + 1
    parts = zip(batch.documents.split(n_at_once), batch.words.split(n_at_once), strict=True)
    p = torch.cat([(doc_topic[rows] * word_topic[words]).sum(1) for rows, words in parts])
    p += kernels.PROBABILITY_FLOOR
    return p, sparse_product(batch.with_counts(batch.counts / p), word_topic)


class _Product(Function):
    """`embedding_bag`, whose own backward pass sorts the entries and is far slower."""

    @staticmethod
    def forward(ctx: Any, batch: Batch, by_word: Tensor) -> Tensor:
        assert len(by_word) == batch.n_words
        ctx.batch = batch
        starts, table = batch.offsets[:-1].int(), by_word.detach().contiguous()
        return embedding_bag(
            batch.words, table, starts, mode="sum", per_sample_weights=batch.counts
        )

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, transposed_product(ctx.batch, gradient)


class _LogLikelihood(Function):
    @staticmethod
    def forward(ctx: Any, batch: Batch, doc_topic: Tensor, word_topic: Tensor) -> Tensor:
        assert doc_topic.shape == (len(batch), word_topic.shape[1])
        assert len(word_topic) == batch.n_words
        p, slope = _mixture(batch, doc_topic, word_topic)
        ctx.batch = batch
        ctx.save_for_backward(doc_topic, p, slope)
        return (batch.counts * p.log()).sum()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor | None]:
        doc_topic, p, slope = ctx.saved_tensors
        for_words = None
        if ctx.needs_input_grad[2]:
            ratios = ctx.batch.with_counts(ctx.batch.counts / p)
            for_words = transposed_product(ratios, gradient * doc_topic)
        return None, gradient * slope, for_words
