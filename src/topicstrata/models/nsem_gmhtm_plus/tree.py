"""Find the tree of a corpus: its leaves, the subjects that they belong to, and the other levels."""

from dataclasses import dataclass

import torch
from torch import Tensor

from topicstrata.models.nsem_gmhtm_plus import sizing
from topicstrata.models.nsem_gmhtm_plus.grouping import (
    Dendrogram,
    agglomerate,
    bisect,
    kinship,
    renumbered,
    ward,
)
from topicstrata.models.nsem_gmhtm_plus.mixture import SEED_BONUS, Mixture
from topicstrata.models.nsem_gmhtm_plus.sample import Sample

FIRST_GROUPS = 2.0  # × √n_documents: more than the leaves that will be left.
SMALLEST = 0.125  # × √n_documents: a smaller group is dissolved.
LEAF_ROUNDS, SUBJECT_ROUNDS, JOINT_ROUNDS = 10, 6, 5
SUBJECT_WEIGHT, SIZE_WEIGHT = 1.5, 0.5  # In a leaf's score: its subject's, and its log size.
SEEDED = 0.3  # A theme takes over a leaf if this share of its documents have a seed word.


@dataclass
class Tree:
    leaves: Tensor  # (n_documents,) the leaf of each document of the sample.
    subjects: Tensor  # (n_leaves,) the subject of each leaf.
    dendrogram: Dendrogram  # Of the leaves. Every level is one of its cuts.
    sizes: tuple[int, ...]


def find_tree(sample: Sample, sizes: tuple[int, ...] | None, fits: bool = True) -> Tree:
    """With the `sizes` that are given, or else with those that the documents show.

    Unless it `fits` the mixture, each document stays where the first halving put it.
    """
    n_first = max(FIRST_GROUPS * len(sample) ** 0.5, 1.5 * sizes[-1] if sizes else 0)
    leaves = torch.zeros(len(sample), dtype=torch.long, device=sample.device)
    leaves = bisect(sample.points, leaves, min(int(n_first), len(sample)))
    leaves = sizing.without_twins(settle(sample, leaves, fits * LEAF_ROUNDS))
    if sample.n_themes:
        seeded = with_themes(sample, leaves)
        leaves = settle(sample, seeded, fits * JOINT_ROUNDS, guided=True).labels

    subjects = find_subjects(sample, leaves, sizes[-2:][0] if sizes else None, fits)
    leaves, subject_of = nest(sample, leaves, subjects, fits * JOINT_ROUNDS)
    if sizes:
        leaves, subject_of = resized(sample, leaves, subject_of, sizes[-1])
    dendrogram = agglomerate(sample.groups(leaves), kinship, subject_of)
    sizes = sizes or sizing.levels(subject_of, dendrogram)
    return Tree(leaves, renumbered(subject_of), dendrogram, sizes)


def find_subjects(sample: Sample, leaves: Tensor, n_subjects: int | None, fits: bool) -> Tensor:
    """Each document's subject, which its leaf only suggests."""
    groups = sample.groups(leaves)
    by_variance, by_kinship = agglomerate(groups, ward), agglomerate(groups, kinship)

    def fitted(dendrogram: Dendrogram, n_groups: int) -> Mixture:
        return settle(sample, dendrogram.cut(n_groups)[leaves], fits * SUBJECT_ROUNDS)

    if n_subjects:
        return fitted(by_kinship, n_subjects).labels
    fewest, natural = by_kinship.n_unrelated, sizing.natural_count(by_variance)
    n_many = max(natural or sizing.usual_count(len(groups.sizes)), fewest)
    few, many = fitted(by_kinship, fewest), fitted(by_variance if natural else by_kinship, n_many)
    return (many if sizing.is_worth_more(many, few) else few).labels


def settle(sample: Sample, labels: Tensor, rounds: int, guided: bool = False) -> Mixture:
    """Move every document to its likeliest group. Groups that explain nothing die out."""
    mixture = Mixture(sample, labels)
    for _ in range(rounds):
        mixture = Mixture(sample, renumbered(likeliest(mixture, mixture.scores(), guided)))
    return mixture


def likeliest(mixture: Mixture, scores: Tensor, guided: bool) -> Tensor:
    """Each document's next group. If `guided`, the first groups are the themes."""
    sample, sizes = mixture.sample, mixture.groups.sizes
    themes = torch.arange(sample.n_themes if guided else 0, device=sample.device)
    is_dissolved = sizes < min(SMALLEST * len(sample) ** 0.5, sizes.median())
    is_dissolved[themes] = False
    scores += SIZE_WEIGHT * sizes.log().masked_fill(is_dissolved, -torch.inf)
    scores[:, themes] += SEED_BONUS * sample.hits[:, themes]
    labels = scores.max(1).indices
    labels[themes] = themes  # The document of a theme's seed words keeps it alive.
    return labels


def with_themes(sample: Sample, leaves: Tensor) -> Tensor:
    """Make the themes the first leaves, of the documents and leaves that have their seed words."""
    seeded = sample.hits.new_zeros(int(leaves.max()) + 1, sample.n_themes)
    seeded.index_add_(0, leaves, sample.hits.sign())
    shares, themes = (seeded / leaves.bincount()[:, None]).max(1)
    leaves = torch.where(shares[leaves] >= SEEDED, themes[leaves], leaves + sample.n_themes)
    n_hits, themes = sample.hits.max(1)
    leaves = torch.where(n_hits > 0, themes, leaves)
    leaves[: sample.n_themes] = torch.arange(sample.n_themes)
    return renumbered(leaves)


def nest(sample: Sample, leaves: Tensor, subjects: Tensor, rounds: int) -> tuple[Tensor, Tensor]:
    """Leaves that each lie within one subject, and the subject of each."""
    shape = int(leaves.max()) + 1, int(subjects.max()) + 1
    table = (leaves * shape[1] + subjects).bincount(minlength=shape[0] * shape[1]).view(shape)
    # A leaf stays in its main subject. Its larger parts in other subjects become new leaves.
    main = table.argmax(1)
    is_new = (table >= SMALLEST * len(sample) ** 0.5) | (table == table.amax(0))
    is_new.scatter_(1, main[:, None], False)[: sample.n_themes] = False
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
