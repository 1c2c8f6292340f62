"""The hierarchical Dirichlet process (Teh, Jordan, Beal and Blei, 2006). Its topics are flat."""

from dataclasses import dataclass
from typing import Any

import torch

from topicstrata.models.core.gibbs import GibbsModel, GibbsOptions


@dataclass
class HdpOptions(GibbsOptions):
    epochs: int | None = 500
    eta: float = 0.2  # At 0.01 most topics are a few documents' rare words.
    gamma: float = 0.1
    initial_topics: int = 50  # From a few, the sampler seldom splits them.
    burn_in: int = 100  # Sweeps before α and γ are re-estimated.


class Hdp(GibbsModel):
    options_type = HdpOptions
    default_sizes = ()

    def sampler(self, tomotopy: Any, **common: Any) -> Any:
        options = self.options
        sampler = tomotopy.HDPModel(initial_k=options.initial_topics, gamma=options.gamma, **common)
        sampler.burn_in = options.burn_in
        return sampler

    def read(self, sampler: Any) -> None:
        live = [topic for topic in range(sampler.k) if sampler.is_live_topic(topic)]
        self.keep(self.words_of(sampler, live), [0] * len(live), [-1] * len(live))
        tokens = torch.tensor(sampler.get_count_by_topics())[live].float()
        self.prior[:] = sampler.alpha * tokens / tokens.sum()


MODEL = Hdp
