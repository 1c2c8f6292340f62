"""From a document's words to a state per leaf topic, under a Gaussian-mixture prior."""

import math

import torch
from torch import Tensor, nn

from topicstrata.data.batch import Batch
from topicstrata.models.core.layers import SparseLinear

VARIANCE = 4.0  # Of the evidence around its component's mean.
PULL = 0.4  # How far the posterior mean lies from the evidence, towards that mean.


class Encoder(nn.Module):
    idf: Tensor

    def __init__(self, n_words: int, n_topics: int, word_dropout: float) -> None:
        super().__init__()
        self.word_dropout = word_dropout
        self.linear = SparseLinear(n_words, n_topics, bias=False)
        # With no learned scale or shift, no topic can fall out of use.
        self.normalize = nn.BatchNorm1d(n_topics, affine=False)
        self.register_buffer("idf", torch.ones(n_words))

    def features(self, batch: Batch, dropout: float = 0) -> Batch:
        """log-count × idf, of unit length."""
        values = batch.counts.log1p() * self.idf.index_select(0, batch.words)
        if dropout:
            values *= torch.rand_like(values) >= dropout
        lengths = batch.sum_by_document(values.square()).sqrt().clamp(min=1e-6)
        return batch.with_counts(values / lengths[batch.documents])

    def forward(self, batch: Batch) -> Tensor:
        return self.normalize(self.linear(self.features(batch, self.word_dropout * self.training)))


class MixturePrior(nn.Module):
    """Equally likely Gaussians. The posterior is in closed form, given the encoder's evidence."""

    def __init__(self, n_components: int, n_topics: int) -> None:
        super().__init__()
        self.means = nn.Parameter(torch.zeros(n_components, n_topics))

    def log_joint(self, evidence: Tensor) -> Tensor:
        """(n_documents, n_components), up to a constant."""
        lengths = evidence.square().sum(1, keepdim=True) + self.means.square().sum(1)
        return (evidence @ self.means.T - lengths / 2) / VARIANCE - math.log(len(self.means))

    def forward(self, evidence: Tensor) -> tuple[Tensor, Tensor]:
        """The posterior mean, and the batch's divergence from the prior up to a constant."""
        log_joint = self.log_joint(evidence)
        mean = evidence.lerp(log_joint.softmax(1) @ self.means, PULL)
        return mean, -log_joint.logsumexp(1).sum()
