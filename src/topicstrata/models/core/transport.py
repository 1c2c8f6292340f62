"""Entropic optimal transport between two uniform distributions."""

import numpy as np
import torch
from torch import Tensor

MAX_ITERATIONS, CHECK_EVERY, TOLERANCE = 1000, 10, 0.005


def transport_plan(costs: Tensor, sharpness: float) -> Tensor:
    """Sinkhorn's (n_rows, n_columns) plan, whose entries sum to 1.

    The gradient is that of the fixed point, so the iterations are not kept for the backward pass.
    """
    n_rows, n_columns = costs.shape
    scores = -sharpness * costs
    scores = scores + costs.new_tensor(_row_potentials(scores.numpy(force=True)))[:, None]
    plan = scores.softmax(0) / n_columns
    rows = plan.sum(1)
    with torch.no_grad():  # How the row sums move with the potentials. The ridge keeps it regular.
        slopes = (rows + 0.01 / n_rows).diag() - n_columns * plan @ plan.T
    correction = torch.linalg.solve_ex(slopes, rows - rows.detach()).result
    return (scores - correction[:, None]).softmax(0) / n_columns


@np.errstate(all="ignore")  # A diverged run is stopped by its loss.
def _row_potentials(scores: np.ndarray) -> np.ndarray:
    # With a 1 in each row and column, double precision needs no logarithms in the loop.
    shift = scores.max(1).astype(np.float64)
    centred = scores - shift[:, None]
    kernel = np.exp(centred - centred.max(0))
    (n_rows, n_columns), u = kernel.shape, np.ones(len(kernel))
    for iteration in range(MAX_ITERATIONS):
        reached = kernel @ (1 / (u @ kernel)) * (n_rows / n_columns)
        if iteration % CHECK_EVERY == 0 and np.abs(u * reached - 1).mean() <= TOLERANCE:
            break
        u = 1 / reached
    return np.log(u) - shift
