"""Latent Dirichlet allocation (Blei, Ng and Jordan, 2003), by collapsed Gibbs sampling."""

from typing import Any

import torch

from topicstrata.models.core.gibbs import GibbsModel, GibbsOptions


class Lda(GibbsModel):
    options_type = GibbsOptions
    default_sizes, is_flat = (128,), True

    def sampler(self, tomotopy: Any, **common: Any) -> Any:
        return tomotopy.LDAModel(k=self.shape.sizes[0], **common)

    def read(self, sampler: Any) -> None:
        self.keep(self.words_of(sampler, list(range(sampler.k))), [0] * sampler.k, [-1] * sampler.k)
        self.prior[:] = torch.tensor(sampler.alpha)


MODEL = Lda
