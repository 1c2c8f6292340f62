"""How the topics stand to each other. Topics are numbered through all levels, coarse to fine."""

from itertools import accumulate, pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core import kernels
from topicstrata.models.core.base import arrays
from topicstrata.models.core.relations import propagate
from topicstrata.models.core.sparse import expected_counts

RELATIONS_PER_TOPIC = 6
SPECTRAL_RADIUS = 0.4  # Below 1, so that I − W always has an inverse.


class Structure(nn.Module):
    tree: Tensor  # (n_topics, n_topics): 1 where the row is the column's parent.
    relations: Tensor  # (n_topics, n_topics): each level's W, along the diagonal.
    prevalence: Tensor  # (n_topics,) mean shares.

    def __init__(self, sizes: tuple[int, ...]) -> None:
        super().__init__()
        self.sizes, n = sizes, sum(sizes)
        self.levels = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        self.leaves = self.levels[-1]
        self.roots = self.levels[0] if len(sizes) > 1 else slice(0)
        self.register_buffer("tree", torch.zeros(n, n))
        self.register_buffer("relations", torch.zeros(n, n))
        self.register_buffer("prevalence", torch.zeros(n))

    def add_up(self, by_leaf: Tensor) -> list[Tensor]:
        """Per level, (n_rows, n_topics): a parent has the sum of its children's columns."""
        sums = [by_leaf]
        for parents, children in reversed(list(pairwise(self.levels))):
            sums.insert(0, sums[0] @ self.tree[parents, children].T)
        return sums

    def set(self, ancestors: list[Tensor], prevalence: Tensor) -> None:
        """From each leaf's topic at every level, and the leaves' shares of the corpus."""
        numbers = [own + level.start for own, level in zip(ancestors, self.levels, strict=True)]
        for parents, children in pairwise(numbers):
            self.tree[parents, children] = 1
        self.prevalence[:] = torch.cat(self.add_up(prevalence[None]), 1)

    def spread(self, shares: Tensor) -> Tensor:
        """The solution of θ = θ·W + shares among the leaves, scaled to sum to 1."""
        state = propagate(shares, self.relations[self.leaves, self.leaves]).relu_()
        return state.div_(state.sum(1, keepdim=True))

    def relate(self, affinity: Tensor) -> None:
        """Set W to the strongest (n_topics, n_topics) affinities of each level."""
        for level in self.levels:
            block = affinity[level, level].nan_to_num(0, 0, 0)
            n_pairs = len(block) * (len(block) - 1) // 2
            n_kept = min(len(block) * RELATIONS_PER_TOPIC // 2, n_pairs // 3)
            if not n_kept:
                continue
            rows, columns = torch.triu_indices(len(block), len(block), 1, device=block.device)
            pairs = block[rows, columns]
            upper = (block - pairs.topk(n_kept + 1).values[-1]).relu().triu(1)
            weights = upper + upper.T
            self.relations[level, level] = weights * SPECTRAL_RADIUS / _radius(weights)

    def child_shares(self) -> Tensor:
        """(n_topics, n_topics): the part of a parent that each of its children makes up."""
        return normalize(self.tree * self.prevalence, p=1)

    def main_children(self) -> Tensor:
        """(n_topics, n_topics): 1 for each parent's two largest children."""
        largest = self.child_shares().topk(min(2, len(self.tree))).indices
        return torch.zeros_like(self.tree).scatter_(1, largest, 1) * self.tree

    def hierarchy(self, logits: Tensor, with_relations: bool) -> Hierarchy:
        """Of topics with these (n_words, n_topics) logits."""
        children = self.child_shares()
        return Hierarchy(
            arrays(logits.softmax(0).T.split(self.sizes)),
            arrays(children[step] for step in pairwise(self.levels)),
            arrays(self.relations[x, x] for x in self.levels) if with_relations else None,
        )


def _radius(symmetric: Tensor) -> Tensor:
    """The largest absolute eigenvalue, to within 1%. `eigvalsh` would wait for a GPU."""
    power = symmetric
    for _ in range(5):
        power = power @ power
        power /= power.norm().clamp(min=1e-30)
    return (power @ symmetric).norm().clamp(min=1e-9)


def refined(batch: Batch, guess: Tensor, word_topic: Tensor, steps: int, tokens: float) -> Tensor:
    """Shares after steps of EM, in which the first `guess` counts as so many `tokens`."""
    assert (len(word_topic), *guess.shape) == (batch.n_words, len(batch), word_topic.shape[1])
    if guess.is_cpu:
        shares = guess.new_empty(guess.shape)
        entries = batch.offsets, batch.words, batch.counts
        kernels.refine(*entries, guess, word_topic, steps, tokens, shares)
    else:
        shares = guess.clone()
        for _ in range(steps):  # A step ignores the scale of the one before.
            shares = expected_counts(batch, shares, word_topic).add_(guess, alpha=tokens)
    return shares.div_(shares.sum(1, keepdim=True))
