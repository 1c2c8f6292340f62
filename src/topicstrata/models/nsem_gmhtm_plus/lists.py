"""Rewards for lists of top words that are coherent, about their documents, and distinct."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.metrics.coherence import CUTS, N_TOP
from topicstrata.models.nsem_gmhtm_plus.pairs import PairScores
from topicstrata.models.nsem_gmhtm_plus.structure import RELATIONS_PER_TOPIC, Structure

N_CANDIDATES = 60
# A word's fit to the topic's own list has weight 1. These weigh its fit to other lists.
TO_CHILDREN, TO_RELATED, TO_STRONGLY_RELATED = 0.5, 0.15, 1.5
PARENT_ABOUTNESS, LEAF_ABOUTNESS = 1.0, 0.2
LINEAGE = 0.3  # For a word that is typical of the parent or the grandparent, as filler is not.
# A word that is neither in COMMON documents nor among the POOL × places commonest pays for being
# rare. Signatures and other boilerplate would otherwise make the most coherent lists.
COMMON, POOL, RARITY = 50, 1.5, 0.2
CHILD_PRICE, PARENT_PRICE = 0.3, 0.15  # For a word that both a parent and its child list.
UNIQUENESS = 0.87  # The usual TU to reach.
LEAST_PRICE, FIRST_PRICE, STEERING = 0.03, 0.1, 4.0  # For a word that any other topic lists.
REPEAT_PENALTY, FIRM = 0.07, 0.2  # It starts once the softness has fallen to FIRM.
WELL_ATTESTED = 25  # Documents.


class WordLists(nn.Module):
    """Rates each topic's best candidate words, and moves the better ones above the cuts."""

    room = 0.0  # From 0 to 1: whether the vocabulary allows lists with no word in common.
    target = UNIQUENESS  # The TU to reach.
    by_rank: Tensor  # (n_listed,) the weight of each place in a list.
    price: Tensor  # Of a word that another topic lists.
    aboutness: Tensor  # (n_topics, n_words): a word's NPMI with a topic, less its rarity.
    candidates: Tensor  # (n_topics, n_candidates) word ids
    rewards: Tensor  # (3, n_topics, n_candidates): for coherence, aboutness and uniqueness.
    repeats: Tensor  # (n_topics, n_candidates)

    def __init__(self, n_topics: int, n_words: int) -> None:
        super().__init__()
        self.cuts = [min(cut, n_words - 1) for cut in CUTS]
        n_cuts = (torch.arange(self.cuts[-1]) < torch.tensor(self.cuts)[:, None]).sum(0)
        self.register_buffer("by_rank", n_cuts / n_cuts.sum(), persistent=False)
        self.register_buffer("price", torch.tensor(FIRST_PRICE))
        self.register_buffer("aboutness", torch.zeros(n_topics, n_words), persistent=False)
        rated = n_topics, min(N_CANDIDATES, n_words)
        self.register_buffer("candidates", torch.zeros(rated, dtype=torch.int64))
        self.register_buffer("rewards", torch.zeros(3, *rated))
        self.register_buffer("repeats", torch.zeros(rated))

    def aim_for(self, uniqueness: float | None, frequency: Tensor) -> None:
        """Lists are pressed apart only as far as there are well-attested words to fill them."""
        per_place = float((frequency >= WELL_ATTESTED).sum()) / (len(self.aboutness) * N_TOP)
        self.room = float(np.interp(per_place, [0.5, 0.9], [0, 1]))
        usual = float(np.interp(per_place, [2, 4], [UNIQUENESS, 0.9]))
        self.target = usual if uniqueness is None else uniqueness

    @property
    def contest(self) -> float:
        """From 0 to 1: how hard the lists compete for words. Not at all if there are plenty."""
        n_topics, n_words = self.aboutness.shape
        return self.room * float(np.interp(n_words / (n_topics * N_TOP), [3, 7], [1, 0]))

    def observe(self, joint: Tensor, n_documents: int, tree: Structure) -> None:
        """Set `aboutness` from (n_words, n_leaves) numbers of documents."""
        frequency = joint.sum(1).clamp(min=1)
        by_topic = torch.cat(tree.add_up(joint), 1).T
        prior = by_topic.sum(1, keepdim=True) / joint.sum() + 1e-9
        lift = (by_topic + 2 * prior) / (prior * (frequency + 2))  # Smoothed by two documents.
        npmi = lift.log() / -(by_topic / n_documents).clamp(1e-8, 0.5).log()
        by_level = torch.full_like(prior, PARENT_ABOUTNESS)
        by_level[tree.leaves] = LEAF_ABOUTNESS
        lineage = tree.tree.T @ (npmi + tree.tree.T @ npmi)
        floor = frequency.sort(descending=True).values[: int(POOL * len(npmi) * N_TOP)][-1]
        rarity = (floor.clamp(max=COMMON) / frequency).log().relu()
        self.aboutness[:] = by_level * npmi + LINEAGE * lineage - RARITY * rarity

    def favour(self, seeds: Tensor, tree: Structure) -> None:
        """The (n_words, n_themes) seed words belong in their themes' lists."""
        self.aboutness[tree.leaves][: seeds.shape[1]] += seeds.T

    def rate(self, logits: Tensor, softness: float, pairs: PairScores, tree: Structure) -> Tensor:
        """Choose and rate the candidates. Returns the topics' (n_topics, n_topics) affinities."""
        values, self.candidates[:] = logits.T.contiguous().topk(self.candidates.shape[1])
        n_listed, by_rank = self.cuts[-1], self.by_rank
        tops = self.candidates[:, :n_listed]
        fit = pairs.weighted_sums(tops, by_rank)  # (n_topics, n_words)

        own = fit.gather(1, self.candidates)
        own[:, :n_listed] /= (1 - by_rank).clamp(min=0.5)  # A word has no score with itself.
        own[tree.roots] = 0  # A root should span its children, not hold tightly together.
        kin = TO_CHILDREN * tree.child_shares() + TO_RELATED * normalize(tree.relations, p=1)
        kin += TO_STRONGLY_RELATED * tree.relations
        listed = ((values - values[:, n_listed, None]) / softness).sigmoid()
        coherence = own + self._from_others(kin, fit)
        aboutness = self.aboutness.gather(1, self.candidates)
        self.rewards[:] = torch.stack([coherence, aboutness, -self._charges(listed, tree)])
        self.repeats[:] = self.room * self._repeats(tops, tree)

        affinity = fit[:, tops] @ by_rank
        return (affinity + affinity.T) / 2

    def steer_price(self) -> None:
        """Raise the price of a repeated word while the lists are less unique than the target."""
        lists = [self.candidates[:, :cut].ravel() for cut in self.cuts]
        unlisted = torch.zeros_like(self.aboutness[0])
        reached = torch.stack([unlisted.index_fill(0, x, 1).sum() / len(x) for x in lists]).mean()
        self.price.mul_((STEERING * (self.target - reached)).exp())
        self.price.clamp_(LEAST_PRICE, FIRST_PRICE + self.room)

    def forward(self, logits: Tensor, softness: float) -> Tensor:
        """(3, n_topics) mean rewards, with the gradient of a soft choice of top words."""
        values = logits.gather(0, self.candidates.T).T
        with torch.no_grad():
            ranked = values.sort(descending=True).values
            slope = torch.zeros_like(self.rewards)
            is_listed = values > ranked[:, self.cuts[-1], None] - 0.1
            slope[-1] = -REPEAT_PENALTY * self.repeats * is_listed * (softness < FIRM)
            for cut in self.cuts:
                threshold = ranked[:, cut - 1 : cut + 1].mean(1, keepdim=True)
                inside = ((values - threshold) / softness).sigmoid()
                pull = inside * (1 - inside) / softness + 1e-12
                # A word that enters the list pushes out another, worth this much.
                marginal = (normalize(pull, p=1) * self.rewards).sum(2, keepdim=True)
                slope += pull * (self.rewards - marginal) / (cut * len(self.cuts))
        reward = self.rewards[..., : self.cuts[-1]].mean(2)
        return reward + (slope * (values - values.detach())).sum(2)

    def _charges(self, listed: Tensor, tree: Structure) -> Tensor:
        """What each candidate costs, given how firmly each topic lists its candidates."""
        by_word = torch.zeros_like(self.aboutness).scatter_(1, self.candidates, listed)
        holders = by_word.sum(0)[self.candidates]
        holders[tree.roots] = by_word[tree.roots].sum(0)[self.candidates[tree.roots]]  # First pick.
        family = CHILD_PRICE * tree.tree.T + PARENT_PRICE * tree.main_children()
        return self.price * (holders - listed) + self._from_others(self.room * family, by_word)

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
        most = (RELATIONS_PER_TOPIC + 2) * len(weights)  # The rest is (0, 0), which weighs 0.
        topics, others = weights.nonzero_static(size=most, fill_value=0).T
        parts = weights[topics, others, None] * by_word[others[:, None], self.candidates[topics]]
        return torch.zeros_like(self.repeats).index_add_(0, topics, parts)
