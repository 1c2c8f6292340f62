"""The reward for lists of top words that are coherent, distinct and in keeping with the tree."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.metrics import diversity
from topicstrata.metrics.coherence import CUTS, N_TOP
from topicstrata.models.nsem_gmhtm_plus import scaling
from topicstrata.models.nsem_gmhtm_plus.pairs import PairScores
from topicstrata.models.nsem_gmhtm_plus.structure import Structure

N_CANDIDATES = 60
# A word's fit to the topic's own list has weight 1. These weigh the other parts of its reward.
TO_CHILDREN, TO_RELATED, TO_STRONGLY_RELATED = 0.5, 0.15, 1.5
PARENT_ABOUTNESS, LEAF_ABOUTNESS = 1.0, 0.2
LINEAGE = 0.45  # For a word that is typical of the parent or the grandparent, as filler is not.
# A word that is neither in COMMON documents nor among the POOL × places commonest pays for being
# rare. Signatures and other boilerplate would otherwise make the most coherent lists.
COMMON, POOL, RARITY = 50, 1.5, 0.3
CHILD_PRICE, PARENT_PRICE = 0.3, 0.15  # For a word that both a parent and its child list.
LEAST_PRICE = 0.03
REPEAT_PENALTY, FIRM = 0.25, 0.2  # It starts once the softness has fallen to FIRM.
WELL_ATTESTED = 25  # Documents.


class WordLists(nn.Module):
    """Rates each topic's best candidate words, and moves the better ones above the cuts."""

    price: Tensor  # Of a word that another topic lists.
    aboutness: Tensor  # (n_topics, n_words): a word's NPMI with a topic, less its rarity.
    candidates: Tensor  # (n_topics, n_candidates) word ids; the next two are of this shape.
    rewards: Tensor
    repeats: Tensor

    def __init__(self, n_topics: int, n_words: int) -> None:
        super().__init__()
        self.cuts = [min(cut, n_words - 1) for cut in CUTS]
        self.register_buffer("price", torch.zeros(()))
        self.register_buffer("aboutness", torch.zeros(n_topics, n_words))
        rated = n_topics, min(N_CANDIDATES, n_words)
        self.register_buffer("candidates", torch.zeros(rated, dtype=torch.int64))
        self.register_buffer("rewards", torch.zeros(rated))
        self.register_buffer("repeats", torch.zeros(rated))

    def aim_for(self, uniqueness: float | None, document_frequency: Tensor) -> None:
        n_places = len(self.aboutness) * N_TOP
        attested = (document_frequency >= WELL_ATTESTED).sum() / n_places
        self.uniqueness = scaling.uniqueness(float(attested)) if uniqueness is None else uniqueness
        self.price.fill_(0.1 if self.uniqueness else 0)
        floor = document_frequency.sort(descending=True).values[: int(POOL * n_places)][-1]
        floor = floor.clamp(max=COMMON)
        self.rarity = RARITY * (floor / document_frequency).log().relu()

    def observe(self, joint: Tensor, n_documents: int, weight: float, tree: Structure) -> None:
        """Set `aboutness` from (n_words, n_leaves) sums of the shares of each word's documents."""
        by_topic = torch.cat(tree.add_up(joint), 1).T
        prior = by_topic.sum(1, keepdim=True) / joint.sum() + 1e-9
        lift = (by_topic + 2 * prior) / (prior * (joint.sum(1) + 2))  # Smoothed by two documents.
        npmi = lift.log() / -(by_topic / n_documents).clamp(1e-8, 0.5).log()
        by_level = torch.full_like(prior, PARENT_ABOUTNESS)
        by_level[tree.leaves] = LEAF_ABOUTNESS
        lineage = tree.tree.T @ (npmi + tree.tree.T @ npmi)
        self.aboutness[:] = weight * (by_level * npmi + LINEAGE * lineage - self.rarity.to(npmi))

    def rate(self, logits: Tensor, softness: float, pairs: PairScores, tree: Structure) -> Tensor:
        """Choose and rate the candidates. Returns the topics' (n_topics, n_topics) affinities."""
        values, self.candidates = (
            x.T.contiguous() for x in logits.topk(self.candidates.shape[1], 0)
        )
        n_listed = self.cuts[-1]
        tops = self.candidates[:, :n_listed]
        within = torch.arange(n_listed) < torch.tensor(self.cuts)[:, None]
        by_rank = normalize(within.sum(0).to(values), 1, 0)
        fit = pairs.weighted_sums(tops, by_rank)  # (n_topics, n_words)

        own = fit.gather(1, self.candidates)
        own[:, :n_listed] /= (1 - by_rank).clamp(min=0.5)  # A word has no score with itself.
        own[tree.roots] = 0  # A root should span its children, not hold tightly together.
        kin = TO_CHILDREN * tree.child_shares() + TO_RELATED * normalize(tree.relations, p=1)
        kin += TO_STRONGLY_RELATED * tree.relations
        context = self._from_others(kin, fit) + self.aboutness.gather(1, self.candidates)
        listed = ((values - values[:, n_listed, None]) / softness).sigmoid()
        self.rewards = own + context - self._charges(listed, tree)
        self.repeats = self._repeats(tops, tree)
        self._steer_price(tops)

        affinity = (
            fit.gather(1, tops.ravel().expand(len(fit), -1)).unflatten(1, tops.shape) @ by_rank
        )
        return (affinity + affinity.T) / 2

    def forward(self, logits: Tensor, softness: float) -> Tensor:
        """Per topic, its list's mean reward, with the gradient of a soft choice of top words."""
        values = logits.gather(0, self.candidates.T).T
        with torch.no_grad():
            ranked = values.sort(descending=True).values
            is_listed = values > ranked[:, self.cuts[-1], None] - 0.1
            slope = -REPEAT_PENALTY * self.repeats * is_listed * (softness < FIRM)
            for cut in self.cuts:
                threshold = ranked[:, cut - 1 : cut + 1].mean(1, keepdim=True)
                inside = ((values - threshold) / softness).sigmoid()
                pull = inside * (1 - inside) / softness + 1e-12
                # A word that enters the list pushes out another, worth this much.
                marginal = (pull * self.rewards).sum(1, keepdim=True) / pull.sum(1, keepdim=True)
                slope += pull * (self.rewards - marginal) / (cut * len(self.cuts))
        reward = self.rewards[:, : self.cuts[-1]].mean(1)
        return reward + (slope * (values - values.detach())).sum(1)

    def _charges(self, listed: Tensor, tree: Structure) -> Tensor:
        """What each candidate costs, given how firmly each topic lists its candidates."""
        by_word = torch.zeros_like(self.aboutness).scatter_(1, self.candidates, listed)
        holders = by_word.sum(0)[self.candidates]
        holders[tree.roots] = by_word[tree.roots].sum(0)[self.candidates[tree.roots]]  # First pick.
        family = CHILD_PRICE * tree.tree.T + PARENT_PRICE * tree.main_children()
        return self.price * (holders - listed) + self._from_others(family, by_word)

    def _repeats(self, tops: Tensor, tree: Structure) -> Tensor:
        """The candidates that a topic must leave to its root, or to its main children.

        A price cannot shift a word that stands far above the cut, so these are pushed down.
        """
        gives_way = tree.main_children()
        gives_way[:, tree.roots] = gives_way[tree.roots].T.clone()
        gives_way[tree.roots] = 0
        taken = torch.zeros_like(self.aboutness).scatter_(1, tops, 1)
        return self._from_others(gives_way, taken)

    def _from_others(self, weights: Tensor, by_word: Tensor) -> Tensor:
        """`weights @ by_word` at each topic's candidates. A topic weighs only a few others."""
        topics, others = weights.nonzero(as_tuple=True)
        parts = weights[topics, others, None] * by_word[others[:, None], self.candidates[topics]]
        return torch.zeros_like(self.rewards).index_add_(0, topics, parts)

    def _steer_price(self, tops: Tensor) -> None:
        reached = diversity.uniqueness(tops.numpy(force=True))
        self.price *= math.exp(2 * (self.uniqueness - reached))
        self.price.clamp_(LEAST_PRICE * bool(self.uniqueness), 1)
