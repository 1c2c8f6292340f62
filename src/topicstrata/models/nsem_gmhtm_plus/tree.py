"""Find the tree of a corpus: its leaves, the subjects that they belong to, and the levels above."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from topicstrata.models.nsem_gmhtm_plus.grouping import (
    Dendrogram,
    agglomerate,
    bisect,
    kinship,
    renumbered,
    ward,
)
from topicstrata.models.nsem_gmhtm_plus.mixture import SEED_BONUS, Mixture
from topicstrata.models.nsem_gmhtm_plus.sample import Groups, Sample

SMALLEST = 0.125  # × √n_documents: a smaller group is dissolved.
SIZE_WEIGHT = 0.5
SUBJECT_POWER, ROOT_POWER = 0.7, 0.5
FIRST_GROUPS = 2.0  # × √n_documents: more than the leaves that will be left.
LEAF_ROUNDS, SUBJECT_ROUNDS, JOINT_ROUNDS = 10, 6, 5
SUBJECT_WEIGHT = 1.5  # Of a subject's score, in those of its leaves.
SPLIT_PRICE, SPLIT_PRICE_WITH_VECTORS = 0.6, 2.0  # × the entropy of a split, which it must earn.
SHARP = 2.5  # The slope of log cost on log groups, where a number of subjects stands out.
FEWEST_LEAVES = 20  # For subjects to be fitted to the documents, and to have a level above them.
SEEDED = 0.3  # A theme takes over a leaf if this share of its documents have a seed word.


@dataclass
class Tree:
    leaves: Tensor  # (n_documents,) the leaf of each document of the sample.
    dendrogram: Dendrogram  # Of the leaves. Every level is one of its cuts.
    sizes: tuple[int, ...]
    subjects: Tensor  # (n_leaves,)


def find_tree(sample: Sample, sizes: tuple[int, ...] | None, rounds: bool = True) -> Tree:
    """With the `sizes` that are given, or else with those that the documents show."""
    n_first = max(FIRST_GROUPS * len(sample) ** 0.5, 1.5 * sizes[-1] if sizes else 0)
    leaves = torch.zeros(len(sample), dtype=torch.long)
    leaves = bisect(sample.points, leaves, min(int(n_first), len(sample)))
    leaves = settle(sample, leaves, LEAF_ROUNDS * rounds)
    leaves = without_twins(Mixture(sample, leaves))
    if sample.n_themes:
        leaves = settle(sample, with_themes(sample, leaves), JOINT_ROUNDS * rounds, guided=True)

    subject_of = first_subjects(sample.groups(leaves), sizes[-2:][0] if sizes else None)
    if subject_of.max() + 1 < len(subject_of):
        subjects = settle(sample, subject_of[leaves], SUBJECT_ROUNDS * rounds)
        leaves, subject_of = nest(sample, leaves, subjects, JOINT_ROUNDS * rounds)

    if sizes:
        leaves, subject_of = resized(sample, leaves, subject_of, sizes[-1])
    dendrogram = agglomerate(sample.groups(leaves), kinship, subject_of)
    sizes = sizes or levels(len(subject_of), int(subject_of.max()) + 1, dendrogram.n_unrelated)
    return Tree(leaves, dendrogram, sizes, renumbered(subject_of))


def settle(sample: Sample, labels: Tensor, rounds: int, guided: bool = False) -> Tensor:
    """Move every document to its likeliest group. Groups that explain nothing die out."""
    for _ in range(rounds):
        mixture = Mixture(sample, labels)
        labels = renumbered(likeliest(mixture, mixture.scores(), guided))
    return labels


def likeliest(mixture: Mixture, scores: Tensor, guided: bool) -> Tensor:
    """Each document's next group. If `guided`, the first groups are the themes."""
    sample, sizes = mixture.sample, mixture.groups.sizes
    themes = torch.arange(sample.n_themes if guided else 0)
    is_dissolved = sizes < min(SMALLEST * len(sample) ** 0.5, sizes.median())
    is_dissolved[themes] = False
    scores += SIZE_WEIGHT * sizes.log().masked_fill(is_dissolved, -torch.inf)
    scores[:, themes] += SEED_BONUS * sample.hits[:, themes]
    labels = scores.max(1).indices
    labels[themes] = themes  # The document of a theme's seed words keeps it alive.
    return labels


def without_twins(mixture: Mixture) -> Tensor:
    """Undo each split that explains its documents too little better than one group would."""
    price = SPLIT_PRICE_WITH_VECTORS if mixture.sample.has_vectors else SPLIT_PRICE
    sizes = mixture.groups.sizes

    def worth(members: list[int]) -> float:
        size = float(sizes[members].sum())
        return mixture.likelihood(torch.tensor(members)) + price * size * np.log(size)

    members = [[group] for group in range(len(sizes))]
    best, labels = list(map(worth, members)), torch.arange(len(sizes))
    for kept, joined in agglomerate(mixture.groups, ward).merges:
        members[kept] += members[joined]
        best[kept] += best[joined]
        if (together := worth(members[kept])) > best[kept]:
            best[kept], labels[members[kept]] = together, kept
    return renumbered(labels)[mixture.labels]


def with_themes(sample: Sample, leaves: Tensor) -> Tensor:
    """Make the themes the first leaves, of the documents and leaves that have their seed words."""
    seeded = torch.zeros(int(leaves.max()) + 1, sample.n_themes)
    seeded.index_add_(0, leaves, sample.hits.sign())
    shares, themes = (seeded / leaves.bincount()[:, None]).max(1)
    leaves = torch.where(shares[leaves] >= SEEDED, themes[leaves], leaves + sample.n_themes)
    n_hits, themes = sample.hits.max(1)
    leaves = torch.where(n_hits > 0, themes, leaves)
    leaves[: sample.n_themes] = torch.arange(sample.n_themes)
    return renumbered(leaves)


def first_subjects(leaves: Groups, n_subjects: int | None) -> Tensor:
    """Each leaf's subject. Where no number of them stands out, there are n_leaves^0.7."""
    n_leaves = len(leaves.sizes)
    if n_subjects is None and n_leaves < FEWEST_LEAVES:
        return torch.arange(n_leaves)
    merged = agglomerate(leaves, ward)
    natural = None if n_subjects else natural_count(merged.costs)
    if natural is None:
        merged = agglomerate(leaves, kinship)
    return merged.cut(
        n_subjects or max(natural or round(n_leaves**SUBJECT_POWER), merged.n_unrelated)
    )


def natural_count(costs: np.ndarray) -> int | None:
    """The number of groups below which merging gets much dearer, if there is one."""
    heights = np.log(np.sort(costs)[::-1].clip(1e-9))  # Of leaving 1, 2, … groups.
    n_leaves = len(costs) + 1

    def slope(n: int) -> float:
        width = max(1, round(0.15 * n))
        fewer, more = np.arange(n - width, n), np.arange(n, n + width)
        return (heights[fewer - 1] - heights[more - 1]).mean() / np.log(more / fewer).mean()

    best = max(range(int(n_leaves**0.5), int(min(0.7 * n_leaves, 4.5 * n_leaves**0.5))), key=slope)
    return best if slope(best) > SHARP else None


def nest(sample: Sample, leaves: Tensor, subjects: Tensor, rounds: int) -> tuple[Tensor, Tensor]:
    """Leaves that each lie within one subject, and the subject of each."""
    shape = int(leaves.max()) + 1, int(subjects.max()) + 1
    table = (leaves * shape[1] + subjects).bincount(minlength=shape[0] * shape[1]).view(shape)
    # A leaf stays in its main subject. Its larger parts in other subjects become new leaves.
    main = table.argmax(1)
    is_new = (table >= SMALLEST * len(sample) ** 0.5) | (table == table.amax(0))
    is_new[torch.arange(shape[0]), main] = is_new[: sample.n_themes] = False
    numbers = shape[0] - 1 + is_new.ravel().cumsum(0).view(shape)
    leaves = torch.where(is_new[leaves, subjects], numbers[leaves, subjects], leaves)
    subject_of = renumbered(torch.cat([main, is_new.nonzero()[:, 1]]))
    for _ in range(rounds):
        fine, coarse = Mixture(sample, leaves), Mixture(sample, subject_of[leaves])
        scores = fine.scores().add_(coarse.scores()[:, subject_of], alpha=SUBJECT_WEIGHT)
        left, leaves = likeliest(fine, scores, guided=True).unique(return_inverse=True)
        subject_of = renumbered(subject_of[left])
    return leaves, subject_of


def resized(
    sample: Sample, leaves: Tensor, subject_of: Tensor, n_leaves: int
) -> tuple[Tensor, Tensor]:
    """Exactly `n_leaves` leaves, by halving the widest or merging the closest."""
    subjects = subject_of[leaves]
    leaves = bisect(sample.points, leaves, n_leaves, sample.n_themes)
    if len(subject_of) > n_leaves:
        merged = agglomerate(sample.groups(leaves), ward, subject_of, sample.n_themes)
        leaves = merged.cut(n_leaves)[leaves]
    return leaves, subjects.new_zeros(n_leaves).scatter_reduce(0, leaves, subjects, "amax")


def levels(n_leaves: int, n_subjects: int, n_unrelated: int) -> tuple[int, ...]:
    """A level is kept only if it has clearly fewer topics than the one below."""
    sizes = [n_leaves]
    for size in (n_subjects, max(round(n_leaves**ROOT_POWER), n_unrelated)):
        if 2 <= size <= 0.7 * sizes[0]:
            sizes.insert(0, size)
    return tuple(sizes)
