"""How like the other documents of its leaf a document is."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import POOR_FIT
from topicstrata.models.core.base import Shape
from topicstrata.models.nsem_gmhtm_plus.mixture import Mixture
from topicstrata.models.nsem_gmhtm_plus.sample import cells_of

SIGN_WEIGHTS = 1.0, 0.5, 0.4, 0.7, 0.3  # Of the signs, each in units of its spread.
# At most these shares fit no topic: of the training documents, and of new ones like them.
MOST_OWN, MOST_NEW = 0.07, 0.15
CLOSE = 0.75  # A score of this share of the median is never a poor fit.


class Familiarity(nn.Module):
    holders: Tensor  # (n_words, n_leaves) how many of a leaf's documents have each word.
    prior: Tensor  # (n_words,) what is added to those.
    weights: Tensor  # (n_words,) how telling a word is. An unknown one has 1.
    directions: Tensor  # (n_leaves, width) the sums of their documents' vectors.
    sizes: Tensor  # (n_leaves,)
    slopes: Tensor  # (n_signs,) with the intercept, from the signs to the log odds of a fit.
    intercept: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.register_buffer("holders", torch.zeros(shape.n_words, shape.sizes[-1]))
        self.register_buffer("prior", torch.zeros(shape.n_words))
        self.register_buffer("weights", torch.zeros(shape.n_words))
        self.register_buffer("directions", torch.zeros(shape.sizes[-1], shape.document_width))
        self.register_buffer("sizes", torch.zeros(shape.sizes[-1]))
        self.register_buffer("slopes", torch.zeros(len(SIGN_WEIGHTS)))
        self.register_buffer("intercept", torch.zeros(()))

    def set(self, mixture: Mixture, holders: Tensor) -> None:
        """Calibrate on the sample's documents."""
        sample, corpus = mixture.sample, mixture.sample.corpus
        self.holders[:] = holders
        _, self.directions[:], self.sizes[:] = mixture.groups
        self.prior[:] = (holders.sum(1) + 1) * mixture.smoothing
        self.weights[:] = 2 * mixture.weights / mixture.weights.max()
        unknown = torch.tensor(np.zeros(len(corpus)) if corpus.unknown is None else corpus.unknown)
        vectors, leaves = sample.vectors[sample.n_themes :], mixture.labels[sample.n_themes :]
        documents = sample.whole, vectors, leaves, unknown.to(holders)
        as_own, as_new = self.signs(*documents), self.signs(*documents, own=1)

        # The floor keeps a sign that hardly varies from drowning the others.
        spreads = as_new.std(0, correction=0) + 0.05 * as_new.abs().mean(0) + 1e-6
        slopes = spreads.new_tensor(SIGN_WEIGHTS) / spreads
        own, new = as_own @ slopes, as_new @ slopes
        median = new.median()  # Scores are now in units of spread.
        least = min(own.quantile(MOST_OWN), new.quantile(MOST_NEW), CLOSE * median, median - 1)
        # The logistic curve gives POOR_FIT at `least`, and as much short of 1 at the median.
        odds = math.log(POOR_FIT / (1 - POOR_FIT))
        scale = -2 * odds / (median - least)
        self.slopes[:], self.intercept = scale * slopes, odds - scale * least

    def signs(
        self, batch: Batch, vectors: Tensor, leaves: Tensor, unknown: Tensor, own: int = 0
    ) -> Tensor:
        """(n_documents, n_signs). With `own`, each document is first taken out of its leaf."""
        cells, total = cells_of(batch, leaves, len(self.sizes)), batch.sum_by_document
        others = self.holders.view(-1).index_select(0, cells).sub_(own)
        weights, prior = (x.index_select(0, batch.words) for x in (self.weights, self.prior))
        n_known = batch.offsets.diff()
        n_all = (n_known + unknown).clamp(min=1)

        # How much likelier the leaf makes the words, where an unknown one costs a nat.
        dilution = ((self.holders.sum(0)[leaves] - own * n_known) / self.prior.sum()).log1p()
        lift = total((others / prior).log1p_()) - n_known * dilution
        evidence = (lift - unknown) / n_all.sqrt()

        # The cosine between the document's telling words and the leaf's.
        lengths = (self.holders * self.weights[:, None]).norm(dim=0)[leaves]
        lengths *= (total(weights.square()) + unknown).sqrt()
        resemblance = total(weights.square() * others) / (lengths + 1e-9)

        coverage = total(others.sign()) / n_all  # The share of the words that the leaf has seen.
        closeness = torch.linalg.vecdot(vectors, normalize(self.directions[leaves] - own * vectors))
        # A small leaf flatters a stray document: each word that they share stands out.
        support = self.sizes[leaves].log()
        return torch.stack([evidence, resemblance, coverage, closeness, support], 1)

    def forward(self, batch: Batch, vectors: Tensor, leaves: Tensor, unknown: Tensor) -> Tensor:
        signs = self.signs(batch, vectors, leaves, unknown)
        return (signs @ self.slopes + self.intercept).sigmoid()
