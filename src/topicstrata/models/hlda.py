"""Hierarchical LDA (Blei et al., 2003): each document takes one path through a growing tree."""

from dataclasses import dataclass
from typing import Any

import torch

from topicstrata.models.core.gibbs import GibbsModel, GibbsOptions


@dataclass
class HldaOptions(GibbsOptions):
    epochs: int | None = 200
    eta: float = 0.1
    gamma: float = 1.0  # At 0.1, tomotopy keeps a tree of a handful of topics.
    depth: int = 3


class Hlda(GibbsModel):
    options_type = HldaOptions
    default_sizes = ()

    def sampler(self, tomotopy: Any, **common: Any) -> Any:
        return tomotopy.HLDAModel(depth=self.options.depth, gamma=self.options.gamma, **common)

    def read(self, sampler: Any) -> None:
        live = sorted(filter(sampler.is_live_topic, range(sampler.k)), key=sampler.level)
        parents = [live.index(sampler.parent_topic(topic)) if topic else -1 for topic in live]
        levels = [sampler.level(topic) for topic in live]
        self.keep(self.words_of(sampler, live), levels, parents)
        documents = torch.tensor([sampler.num_docs_of_topic(topic) for topic in live])
        self.prior[:] = torch.tensor(sampler.alpha)[levels] * documents / self.shape.n_documents


MODEL = Hlda
