"""The best weights that a fit has seen, to which it goes back at its end."""

import math
from copy import deepcopy
from dataclasses import dataclass

from lightning import LightningModule
from torch import Tensor


@dataclass
class BestWeights:
    """Its fields are plain values, which a checkpoint can hold."""

    merit: float = -math.inf
    step: int = 0
    weights: dict[str, Tensor] | None = None

    def offer(self, module: LightningModule, merit: float | None) -> None:
        if merit is not None and merit >= self.merit:
            self.merit, self.step = merit, module.global_step
            self.weights = deepcopy(module.state_dict())

    def hand_back(self, module: LightningModule) -> None:
        if self.weights is not None:
            module.load_state_dict(self.weights)
            self.weights = None
