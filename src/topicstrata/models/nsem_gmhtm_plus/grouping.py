"""Ways to split documents into groups, and to merge groups. None of them is random.

Both make one small decision after another, so they run on the host whatever the device.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from torch import Tensor

from topicstrata.models.nsem_gmhtm_plus.sample import Groups

LATE = 1e7  # Added to a merge's cost for each turn that it must wait.


def renumbered(labels: Tensor) -> Tensor:
    """The same groups in the same order, numbered without gaps."""
    return (labels.bincount().sign().cumsum(0) - 1)[labels]


def bisect(points: Tensor, labels: Tensor, n_groups: int, n_fixed: int = 0) -> Tensor:
    """Halve the widest group until there are `n_groups`, sparing the first `n_fixed` if it can."""
    device, order = labels.device, count()
    points, labels = points.cpu(), labels.to("cpu", copy=True)

    def entry(rows: Tensor, spared: bool = False) -> tuple[bool, bool, float, int, Tensor]:
        chosen = points[rows]
        spread = float(chosen.square().sum() - chosen.sum(0).square().sum() / len(rows))
        return len(rows) < 2, spared, -spread, next(order), rows

    members = labels.argsort(stable=True).split(labels.bincount().tolist())
    if len(members) >= n_groups:
        return labels.to(device)
    heap = sorted(entry(rows, group < n_fixed) for group, rows in enumerate(members))
    for group in range(len(members), n_groups):
        rows = heapq.heappop(heap)[-1]
        moves = _far_side(points[rows])
        labels[rows[moves]] = group
        heapq.heappush(heap, entry(rows[moves]))
        heapq.heappush(heap, entry(rows[~moves]))
    return labels.to(device)


def _far_side(points: Tensor) -> Tensor:
    """2-means from the main axis: the mask of the half that lacks the first point."""
    points = points - points.mean(0)
    axis = points[points.square().sum(1).argmax()]
    for _ in range(6):
        axis = (points @ axis) @ points
        axis /= axis.norm() + 1e-20
    side = points @ axis > 0
    for _ in range(3):
        total = side.float() @ points  # The other side's is its negative.
        first, second = total / side.sum(), -total / (~side).sum()
        side = points @ (first - second) > (first + second) @ (first - second) / 2
    side = side != side[0]
    return side if side.any() else torch.arange(len(points)) >= len(points) / 2


def ward(products: np.ndarray, squares: np.ndarray, sizes: np.ndarray, one: int) -> np.ndarray:
    """The variance that each merge would add. Its costs jump at a natural number of groups."""
    together = (squares + squares[one] + 2 * products) / (sizes + sizes[one])
    return squares / sizes + squares[one] / sizes[one] - together


def kinship(products: np.ndarray, squares: np.ndarray, sizes: np.ndarray, one: int) -> np.ndarray:
    """Cosine distance, more for large groups. Ward's would gather all loose groups in one."""
    cosines = products / np.sqrt((squares * squares[one]).clip(1e-12))
    return (1 - cosines) * (sizes * sizes[one] / (sizes + sizes[one])) ** 0.5


Linkage = Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]


@dataclass
class Dendrogram:
    """Groups merged two at a time. A merged group goes by its first member."""

    merges: list[tuple[int, int]]
    costs: np.ndarray
    n_unrelated: int  # So many groups are left when no two are more alike than most.
    device: torch.device  # That of the groups.

    def cut(self, n_groups: int) -> Tensor:
        """Which of `n_groups` each original group is in."""
        labels = np.arange(len(self.merges) + 1)
        for kept, joined in self.merges[: max(len(labels) - n_groups, 0)]:
            labels[labels == joined] = kept
        return renumbered(torch.from_numpy(labels)).to(self.device)


def agglomerate(
    groups: Groups, linkage: Linkage, families: Tensor | None = None, n_apart: int = 0
) -> Dendrogram:
    """Merge the cheapest pair, again and again, in four turns.

    First come pairs within one of the `families`, then those more alike than most, then the
    unrelated, and last any two of the first `n_apart` groups.
    """
    sums = groups.profiles() * groups.sizes[:, None]
    products, sizes = (x.double().numpy(force=True) for x in (sums @ sums.T, groups.sizes))
    n = len(sizes)
    family = np.zeros(n) if families is None else families.numpy(force=True)
    is_apart = np.arange(n) < n_apart

    def costs_with(one: int) -> np.ndarray:
        is_kin = (family == family[one]) & (families is not None)
        waits = np.where(is_kin, 0, 1 + (products[one] <= 0)) + 3 * (is_apart & is_apart[one])
        row = linkage(products[one], products.diagonal(), sizes, one) + LATE * waits
        return np.where(is_live & (np.arange(n) != one), row, np.inf)

    is_live = np.ones(n, bool)
    table = np.stack([costs_with(one) for one in range(n)])
    merges, costs = [], np.zeros(n - 1)
    for step in range(n - 1):
        kept, joined = sorted(divmod(int(table.argmin()), n))
        merges.append((kept, joined))
        costs[step] = table[kept, joined]
        products[kept] += products[joined]
        products[:, kept] += products[:, joined]
        sizes[kept] += sizes[joined]
        is_live[joined] = False
        table[kept] = table[:, kept] = costs_with(kept)
        table[joined] = table[:, joined] = np.inf
    waits = (costs / LATE).round()
    return Dendrogram(merges, costs - LATE * waits, 1 + int((waits >= 2).sum()), sums.device)
