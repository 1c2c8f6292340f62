"""The tree-structured neural topic model (Isonuma et al., 2020), whose tree grows and is pruned.

The tree has a root, branches and leaves, and is held as each branch's number of leaves.
Nodes are numbered root first, then the branches, then the leaves branch by branch.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Shape, arrays
from topicstrata.models.core.gaussian import draw_gaussian, gaussian_mean
from topicstrata.models.core.layers import SparseLinear, linear
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.sparse import log_likelihood
from topicstrata.models.core.sticks import break_sticks

MAX_CHILDREN = 9
LATENT = 32


@dataclass
class TsntmOptions(NeuralOptions):
    epochs: int | None = 100
    batch_size: int | None = 64
    learning_rate: float = 0.01
    patience: int = 25
    hidden: int = 256
    temperature: float = 1.0  # Above 1, upper topics are flatter.
    revise_every: int = 10  # Epochs between changes to the tree.
    threshold: float = 0.05  # A node with a larger share of the tokens grows; with less, it goes.


def revise(tree: list[int], usage: Tensor, threshold: float) -> list[int]:
    """Grow and prune, given each node's share of the tokens.

    >>> revise([2, 1], torch.tensor([0.3, 0.3, 0.01, 0.35, 0.02, 0.02]), threshold=0.05)
    [2, 1]
    >>> revise([2, 1], torch.tensor([0.01, 0.3, 0.01, 0.3, 0.3, 0.08]), threshold=0.05)
    [3, 1]
    """
    root, branches, leaves = usage.split([1, len(tree), sum(tree)])
    revised = [
        min(int((own > threshold) + (below >= threshold).sum()), MAX_CHILDREN)
        for own, below in zip(branches, leaves.split(tree), strict=True)
    ]
    kept = [n_leaves for n_leaves in revised if n_leaves]
    return (kept + [1] * int(root > threshold or not kept))[:MAX_CHILDREN]


def parents_of(tree: list[int]) -> Tensor:
    """(n_nodes − 1,) the parent of each node but the root."""
    return torch.arange(len(tree) + 1).repeat_interleave(torch.tensor([len(tree), *tree]))


class TreeRecurrence(nn.Module):
    """A node's state follows from its parent's and its elder sibling's: no weight is its own."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.start = linear(width, 1, bias=False).weight
        self.parent, self.sibling, self.out = (linear(width, width) for _ in range(3))

    def children_of(self, parents: Tensor, n: int) -> Tensor:
        """(n_parents, n, width)"""
        inherited, states = self.parent(parents).tanh(), [torch.zeros_like(parents)]
        for _ in range(n):
            states.append(self.out(inherited + self.sibling(states[-1]).tanh()))
        return torch.stack(states[1:], 1)

    def forward(self, tree: list[int]) -> Tensor:
        """(n_nodes, width)"""
        root = self.children_of(self.start, 1)[0]
        branches = self.children_of(root, len(tree))[0]
        families = zip(self.children_of(branches, max(tree)), tree, strict=True)
        return torch.cat([root, branches, *(leaves[:n] for leaves, n in families)])


class Tsntm(NeuralModel):
    options_type = TsntmOptions
    default_sizes, takes_word_vectors = (), False
    has_one_graph = False  # The tree changes.
    n_leaves: Tensor

    def __init__(self, options: TsntmOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        hidden = options.hidden
        head = linear(hidden, 2 * LATENT)
        nn.init.zeros_(head.weight[LATENT:])
        self.encoder = nn.Sequential(SparseLinear(shape.n_words, hidden), nn.Tanh(), head)
        self.paths, self.topics = TreeRecurrence(LATENT), TreeRecurrence(hidden)
        self.first_level = linear(LATENT, 1, bias=False).weight
        self.next_level = nn.Sequential(linear(LATENT, LATENT), nn.Tanh())
        self.embed = nn.Sequential(nn.Tanh(), linear(hidden, hidden))
        self.words = linear(hidden, shape.n_words, bias=False)
        self.register_buffer("n_leaves", torch.tensor([3, 3, 3] + [0] * (MAX_CHILDREN - 3)))

    @property
    def tree(self) -> list[int]:
        return [n for n in self.n_leaves.tolist() if n]

    def path_shares(self, latent: Tensor, tree: list[int]) -> list[Tensor]:
        """Per level, the chance that a path passes through each node."""
        breaks = (latent @ self.paths(tree)[1:].T).sigmoid().split([len(tree), *tree], 1)
        branches, *below = (break_sticks(siblings[:, :-1]) for siblings in breaks)
        leaves = [branches[:, i, None] * shares for i, shares in enumerate(below)]
        return [torch.ones_like(latent[:, :1]), branches, torch.cat(leaves, 1)]

    def topic_word(self, embeddings: Tensor, tree: list[int]) -> Tensor:
        levels = enumerate(embeddings.split([1, len(tree), sum(tree)]), 1)
        cooled = [level / self.options.temperature ** (1 / depth) for depth, level in levels]
        return self.words(torch.cat(cooled)).softmax(1)

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        tree, parents = self._epochs_tree, self._parents
        latent, divergence = draw_gaussian(self.encoder(batch))
        first = self.next_level(self.first_level)
        levels = break_sticks((latent @ torch.cat([first, self.next_level(first)]).T).sigmoid())
        paths = self.path_shares(latent, tree)
        shares = torch.cat([x * levels[:, i, None] for i, x in enumerate(paths)], 1)
        if self.training:
            self._usage += batch.sum_by_document(batch.counts) @ shares.detach()

        embeddings, are_siblings = self.embed(self.topics(tree)), parents[:, None] == parents
        offsets = normalize(embeddings[1:] - embeddings[parents])
        excess = offsets @ offsets.T - torch.eye(len(offsets), device=self.device)
        overlap = (excess * are_siblings).square().sum() / are_siblings.sum()
        return {
            "reconstruction": -log_likelihood(batch, shares, self.topic_word(embeddings, tree).T),
            "kl": divergence,
            "sibling_overlap": len(batch) * overlap,
        }

    def configure_optimizers(self) -> torch.optim.Optimizer:
        start = 0.1 * self.batch_size**2  # This and the clipping are stated for a mean loss.
        rate = self.options.learning_rate
        return torch.optim.Adagrad(self.parameters(), rate, initial_accumulator_value=start)

    def configure_gradient_clipping(self, *_: Any, **__: Any) -> None:
        nn.utils.clip_grad_value_(self.parameters(), 5 * self.batch_size)

    def on_train_epoch_start(self) -> None:
        super().on_train_epoch_start()
        self._epochs_tree = self.tree  # Read once, because a GPU has to be waited for.
        self._parents = parents_of(self._epochs_tree).to(self.device)
        self._usage = torch.zeros(1 + len(self._parents), device=self.device)

    def on_train_epoch_end(self) -> None:
        super().on_train_epoch_end()
        done, every = self.current_epoch + 1, max(self.options.revise_every, 1)
        # New nodes need time to learn, so the tree is left alone near the end.
        if done % every == 0 and done + every <= self.n_epochs and not self.trainer.should_stop:
            usage = normalize(self.summed_over_devices(self._usage), 1, 0)
            tree = revise(self.tree, usage, self.options.threshold)
            self.n_leaves[:] = torch.tensor(tree + [0] * (MAX_CHILDREN - len(tree)))

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return self.path_shares(gaussian_mean(self.encoder(batch)), self.tree)

    def hierarchy(self) -> Hierarchy:
        tree = self.tree
        topic_word = self.topic_word(self.embed(self.topics(tree)), tree)
        to_leaves = torch.block_diag(*(torch.ones(1, n) for n in tree))
        return Hierarchy(
            arrays(topic_word.split([1, len(tree), sum(tree)])),
            arrays([torch.ones(1, len(tree)), to_leaves]),
        )


MODEL = Tsntm
