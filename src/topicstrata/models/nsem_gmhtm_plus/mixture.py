"""A mixture of documents: each group has its own words, and its own mean vector."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import normalize

from topicstrata.models.core.sparse import sparse_product
from topicstrata.models.nsem_gmhtm_plus.sample import WORDS_BESIDE_VECTORS, Groups, Sample, cells_of

SMOOTHING = 1.5  # Each group starts with the words of this × √n_documents average documents.
CONCENTRATION = 30.0  # Nats for a unit of cosine between a document's vector and its group's.
SEED_BONUS = 6.0  # Nats for one of a theme's seed words.


@dataclass
class Mixture:
    """The mixture that a grouping of the sample implies. Its scores are in nats."""

    sample: Sample
    labels: Tensor  # (n_documents,) each one's group. No group is empty.

    @cached_property
    def groups(self) -> Groups:
        return self.sample.groups(self.labels)

    @property
    def smoothing(self) -> float:
        """The share of the corpus's words that each group starts with."""
        return SMOOTHING / len(self.sample) ** 0.5

    @cached_property
    def prior(self) -> Tensor:
        """(n_words,) what is added to each group's counts."""
        return self.sample.totals * self.smoothing

    @cached_property
    def weights(self) -> Tensor:
        """(n_words,) a word counts by how much it says about the group: KL(p(k | w) ‖ p(k))."""
        words, totals = self.groups.words, self.sample.totals
        overall = normalize(words.sum(0) + 1e-6, 1, 0)
        given_word = torch.add(words, overall, alpha=2).div_(totals[:, None] + 2)
        information = (given_word / overall).log_().mul_(given_word).sum(1).clamp(min=1e-6)
        mean = WORDS_BESIDE_VECTORS if self.sample.has_vectors else 1
        return information * (mean * totals.sum() / (information @ totals))

    @cached_property
    def masses(self) -> Tensor:
        """(n_groups,) each group's weighted count of words."""
        return self.groups.words.T @ self.weights

    def _dilution(self, masses: Tensor) -> Tensor:
        return (masses / (self.weights @ self.prior)).log1p()

    def word_scores(self) -> Tensor:
        """(n_words, n_groups): weight × log p(w | k) / p(w)."""
        lift = (self.groups.words / self.prior[:, None]).log1p_().sub_(self._dilution(self.masses))
        return lift.mul_(self.weights[:, None])

    def vector_scores(self) -> Tensor:
        """(width, n_groups): each group's direction, shorter for a group of few documents."""
        return CONCENTRATION * self.groups.vectors.T / (self.groups.vectors.norm(dim=1) + 1)

    def scores(self) -> Tensor:
        """(n_documents, n_groups) log-likelihoods, with each document left out of its own group.

        Otherwise its own rare words would hold it wherever it started.
        """
        sample, words = self.sample, self.sample.words
        scores = sparse_product(words, self.word_scores())
        scores.addmm_(sample.vectors, self.vector_scores())

        cells = cells_of(words, self.labels, len(self.masses))
        others = (self.groups.words.view(-1).index_select(0, cells) - words.counts).relu_()
        weighted = words.counts * self.weights.index_select(0, words.words)
        lifts = others.div_(self.prior.index_select(0, words.words)).log1p_()
        lengths = words.sum_by_document(weighted)
        own = words.sum_by_document(weighted * lifts)
        own -= lengths * self._dilution((self.masses[self.labels] - lengths).relu())
        rest = self.groups.vectors[self.labels].sub_(sample.vectors)
        own += CONCENTRATION * torch.linalg.vecdot(rest, sample.vectors) / (rest.norm(dim=1) + 1)
        return scores.scatter_(1, self.labels[:, None], own[:, None])

    def likelihood(self, members: Tensor) -> float:
        """About the sum of `scores` over the documents of some groups, if they were one group."""
        words, vector = self.groups.words[:, members].sum(1), self.groups.vectors[members].sum(0)
        size, mass = self.groups.sizes[members].sum(), self.masses[members].sum()
        others = (words - self.sample.totals / self.sample.frequency).relu()
        rest = 1 - 1 / size
        of_words = (self.weights * words) @ (others / self.prior).log1p()
        of_vectors = (vector.square().sum() - size).relu() / (vector.norm() * rest + 1)
        return float(of_words - mass * self._dilution(mass * rest) + CONCENTRATION * of_vectors)
