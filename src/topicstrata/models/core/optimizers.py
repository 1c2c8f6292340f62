"""Optimisers that make one pass over memory."""

import torch
from torch.optim.optimizer import ParamsT


def fused_rmsprop(parameters: ParamsT, learning_rate: float) -> torch.optim.Optimizer:
    """`torch.optim.RMSprop`'s update, on the fused kernel that torch has only for Adam.

    Adam without momentum is RMSprop once its bias correction has decayed, so it starts there.
    """
    optimizer = torch.optim.Adam(parameters, learning_rate, betas=(0.0, 0.99), fused=True)
    for group in optimizer.param_groups:
        for weight in group["params"]:
            optimizer.state[weight] = {
                "step": torch.tensor(1e5, device=weight.device),
                "exp_avg": torch.zeros_like(weight),
                "exp_avg_sq": torch.zeros_like(weight),
            }
    return optimizer
