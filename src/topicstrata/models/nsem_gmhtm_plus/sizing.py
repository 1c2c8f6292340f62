"""How many leaves, subjects and levels the documents show."""

import math

import numpy as np
import torch
from torch import Tensor

from topicstrata.models.nsem_gmhtm_plus.grouping import Dendrogram, agglomerate, renumbered, ward
from topicstrata.models.nsem_gmhtm_plus.mixture import Mixture

# What a split must earn, in units of its entropy. Vectors have no end of directions to split on.
SPLIT_PRICE, SPLIT_PRICE_WITH_VECTORS = 0.55, 2.0
FEWEST_LEAVES = 20  # Fewer are each a subject, unless they fall into clear families.
SHARP = 2.5  # The slope of log cost on log groups at a number of subjects that stands out.
WORTHWHILE = 0.15  # The slope of log score on log groups that justifies more subjects.
MOST_CHILDREN = 7  # On average. Beyond that, a level is put between subjects and leaves.


def without_twins(mixture: Mixture) -> Tensor:
    """Each document's group, once the splits that do not earn their price are undone."""
    price = SPLIT_PRICE_WITH_VECTORS if mixture.sample.has_vectors else SPLIT_PRICE
    sizes, device = mixture.groups.sizes.cpu(), mixture.sample.device

    def worth(members: list[int]) -> float:
        size = float(sizes[members].sum())
        likelihood = mixture.likelihood(torch.tensor(members, device=device))
        return likelihood + price * size * math.log(size)

    members = [[group] for group in range(len(sizes))]
    best, labels = list(map(worth, members)), torch.arange(len(sizes))
    for kept, joined in agglomerate(mixture.groups, ward).merges:
        members[kept] += members[joined]
        best[kept] += best[joined]
        if (together := worth(members[kept])) > best[kept]:
            best[kept], labels[members[kept]] = together, kept
    return renumbered(labels).to(device)[mixture.labels]


def natural_count(leaves: Dendrogram) -> int | None:
    """The number of subjects below which merging gets much dearer, if there is one."""
    heights = np.log(np.sort(leaves.costs)[::-1].clip(1e-9))  # Of leaving 1, 2, … groups.
    n_leaves = len(heights) + 1
    if n_leaves < FEWEST_LEAVES:
        return None

    def slope(n: int) -> float:
        width = max(1, round(0.15 * n))
        fewer, more = np.arange(n - width, n), np.arange(n, n + width)
        return (heights[fewer - 1] - heights[more - 1]).mean() / np.log(more / fewer).mean()

    best = max(range(int(n_leaves**0.5), int(min(0.7 * n_leaves, 4.5 * n_leaves**0.5))), key=slope)
    return best if slope(best) > SHARP else None


def usual_count(n_leaves: int) -> int:
    """The number of subjects where none stands out.

    >>> usual_count(12), usual_count(40), usual_count(150)
    (12, 13, 33)
    """
    return n_leaves if n_leaves < FEWEST_LEAVES else round(n_leaves**0.7)


def is_worth_more(many: Mixture, few: Mixture) -> bool:
    """Whether more subjects explain enough more. If not, they are only parts of the few."""
    more = (len(many.masses) / len(few.masses)) ** WORTHWHILE
    return bool(many.scores().amax(1).mean() > more * few.scores().amax(1).mean())


def levels(subject_of: Tensor, leaves: Dendrogram) -> tuple[int, ...]:
    """No root joins unrelated subjects, and a level has clearly fewer topics than the next."""
    n_leaves, n_subjects = len(subject_of), int(subject_of.max()) + 1
    n_roots = leaves.n_unrelated
    if n_subjects < n_leaves:
        n_roots = max(n_roots, round(0.9 * math.sqrt(n_roots * n_subjects)))
    sizes = [n_leaves]
    for size in (n_subjects, n_roots):
        if 2 <= size <= 0.75 * sizes[0]:
            sizes.insert(0, size)
    if len(sizes) == 2 and n_leaves > MOST_CHILDREN * sizes[0]:
        sizes.insert(1, round(math.sqrt(sizes[0] * n_leaves)))
    return tuple(sizes)
