"""The k-means steps that start the topics and the mixture, and arrange the leaves in a tree."""

import warnings

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor
from torch.nn.functional import normalize, one_hot

MIN_CHILDREN = 2  # An only child would be a copy of its parent.


def directions(vectors: Tensor) -> Tensor:
    """Unit rows, with what they all have in common taken out."""
    unit = normalize(vectors)
    return normalize(unit - unit.mean(0))


def k_means(points: Tensor, k: int, weights: Tensor | None = None, tries: int = 1) -> Tensor:
    """(k, width) centres. With fewer distinct points than that, some centres are the same."""
    seed, n_clusters = int(torch.randint(2**31, ())), min(k, len(points))
    clusters = KMeans(n_clusters, n_init=tries, max_iter=20, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters.fit(points.cpu(), sample_weight=None if weights is None else weights.cpu())
    return points.new_tensor(clusters.cluster_centers_[np.arange(k) % n_clusters])


def membership(groups: Tensor, n_groups: int) -> Tensor:
    """(n_groups, len(groups)) of ones and zeros."""
    return one_hot(groups, n_groups).T.float()


def group_means(points: Tensor, values: Tensor, k: int) -> Tensor:
    """(k, width): the mean of `values` over each k-means cluster of `points`."""
    groups = torch.cdist(points, k_means(points, k)).argmin(1)
    return normalize(membership(groups, k), p=1) @ values


def group_leaves(shares: Tensor, sizes: tuple[int, ...]) -> list[Tensor]:
    """Per step down, each child's parent. Leaves that share documents come together."""
    alike = torch.corrcoef(shares.sqrt().T).reshape(sizes[-1], -1).nan_to_num().fill_diagonal_(0)
    points = normalize(alike + alike.amax(1).diag())
    weights = shares.square().mean(0)  # A leaf that dominates no document should not shape a group.
    parents: list[Tensor] = []
    for size in reversed(sizes[:-1]):
        costs = torch.cdist(points, k_means(points, size, weights, tries=10)).square()
        parents.insert(0, _assign(costs * weights[:, None]))
        members = membership(parents[0], size) * weights
        points, weights = normalize(members @ points), members.sum(1)
    return parents


def _assign(costs: Tensor) -> Tensor:
    """Each row's cheapest column, after the cheapest way of giving every column its minimum."""
    least, parents = costs.cpu().min(1)
    seats = min(MIN_CHILDREN, len(costs) // costs.shape[1])
    regret = (costs.cpu() - least[:, None]).repeat_interleave(seats, 1)
    children, taken = linear_sum_assignment(regret)
    parents[children] = torch.from_numpy(taken // seats)
    return parents.to(costs.device)
