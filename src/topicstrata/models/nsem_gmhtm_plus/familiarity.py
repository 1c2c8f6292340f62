"""How like the other documents of its leaf a document is."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import POOR_FIT
from topicstrata.models.core.base import Shape
from topicstrata.models.nsem_gmhtm_plus.mixture import Mixture

SIGN_WEIGHTS = 1.0, 0.6, 0.8  # Of the three signs, each in units of its spread.
RARE = 0.08  # At most this share of new documents like the training ones fall below POOR_FIT,
CLOSE = 0.6  # and none whose score is this share of the median.


class Familiarity(nn.Module):
    holders: Tensor  # (n_words, n_leaves) how many of a leaf's documents have each word.
    prior: Tensor  # (n_words,) what is added to those.
    weights: Tensor  # (n_words,) how telling a word is. An unknown one has 1.
    directions: Tensor  # (n_leaves, width) the sums of their documents' vectors.
    slopes: Tensor  # (3,) with the intercept, from the signs to the log odds of a fit.
    intercept: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.register_buffer("holders", torch.zeros(shape.n_words, shape.sizes[-1]))
        self.register_buffer("prior", torch.zeros(shape.n_words))
        self.register_buffer("weights", torch.zeros(shape.n_words))
        self.register_buffer("directions", torch.zeros(shape.sizes[-1], shape.document_width))
        self.register_buffer("slopes", torch.zeros(len(SIGN_WEIGHTS)))
        self.register_buffer("intercept", torch.zeros(()))

    def set(self, mixture: Mixture, holders: Tensor) -> None:
        """Calibrate on the sample's documents, each judged as if it were new."""
        sample, corpus = mixture.sample, mixture.sample.corpus
        self.holders[:], self.directions[:] = holders, mixture.groups.vectors
        self.prior[:] = (holders.sum(1) + 1) * mixture.smoothing
        self.weights[:] = 2 * mixture.weights / mixture.weights.max()
        unknown = (
            torch.zeros(len(corpus)) if corpus.unknown is None else torch.tensor(corpus.unknown)
        )
        vectors, leaves = sample.vectors[sample.n_themes :], mixture.labels[sample.n_themes :]
        signs = self.signs(Batch.of(corpus.counts), vectors, leaves, unknown, own=1)
        spreads = signs.std(0, correction=0) + 0.05 * signs.abs().mean(0) + 1e-6
        slopes = torch.tensor(SIGN_WEIGHTS) / spreads
        scores = signs @ slopes
        median = scores.median()
        least = min(scores.quantile(RARE), CLOSE * median, median - 1)
        # The logistic curve gives POOR_FIT at `least`, and as much short of 1 at the median.
        odds = math.log(POOR_FIT / (1 - POOR_FIT))
        scale = -2 * odds / (median - least)
        self.slopes[:], self.intercept = scale * slopes, odds - scale * least

    def signs(
        self, batch: Batch, vectors: Tensor, leaves: Tensor, unknown: Tensor, own: int = 0
    ) -> Tensor:
        """(n_documents, 3). With `own`, each document is first taken out of its leaf."""
        words, total = batch.words.long(), batch.sum_by_document
        others = self.holders[words, leaves[batch.documents]] - own
        n_known, weights = batch.offsets.diff(), self.weights[words]

        # How much likelier the leaf makes the words, where an unknown one costs a nat.
        dilution = ((self.holders.sum(0)[leaves] - own * n_known) / self.prior.sum()).log1p()
        lift = total((others / self.prior[words]).log1p()) - n_known * dilution
        evidence = (lift - unknown) / (n_known + unknown).clamp(min=1).sqrt()

        # The cosine between the document's telling words and the leaf's.
        lengths = (self.holders * self.weights[:, None]).norm(dim=0)[leaves]
        lengths *= (total(weights.square()) + unknown).sqrt()
        resemblance = total(weights.square() * others) / (lengths + 1e-9)

        closeness = torch.linalg.vecdot(vectors, normalize(self.directions[leaves] - own * vectors))
        return torch.stack([evidence, resemblance, closeness], 1)

    def forward(self, batch: Batch, vectors: Tensor, leaves: Tensor, unknown: Tensor) -> Tensor:
        return (
            self.signs(batch, vectors, leaves, unknown) @ self.slopes + self.intercept
        ).sigmoid()
