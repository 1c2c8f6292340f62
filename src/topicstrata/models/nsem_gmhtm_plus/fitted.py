"""A fitted NSEM-GMHTM+: its topics, and any document's place and shares."""

from collections.abc import Mapping
from typing import Any, Self, cast

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import FittedModel, Shape
from topicstrata.models.core.layers import over_words
from topicstrata.models.nsem_gmhtm_plus.familiarity import Familiarity
from topicstrata.models.nsem_gmhtm_plus.format_1 import Format1
from topicstrata.models.nsem_gmhtm_plus.options import PlusOptions
from topicstrata.models.nsem_gmhtm_plus.placement import Placement
from topicstrata.models.nsem_gmhtm_plus.structure import Structure, refined
from topicstrata.models.nsem_gmhtm_plus.topics import Topics


class FittedPlus(FittedModel):
    options_type = PlusOptions
    cluster_of: Tensor  # (n_leaves,)
    leaf_words: Tensor | None  # (n_words, n_leaves) φ, kept once it can no longer change.

    def __init__(self, options: PlusOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.placement = Placement(options, shape)
        self.structure = Structure(shape.sizes)
        self.topics = Topics(sum(shape.sizes), shape.n_words, shape.vector_width)
        self.familiar = Familiarity(shape)
        self.register_buffer("cluster_of", torch.zeros(shape.sizes[-1], dtype=torch.long))
        self.register_buffer("leaf_words", None, persistent=False)

    @classmethod
    def restore(
        cls, options: Mapping[str, Any], shape: Shape, weights: dict[str, Tensor], version: int
    ) -> FittedModel:
        if version == 1:
            return Format1(options, shape, weights)
        model = cast(Self, super().restore(options, shape, weights, version))
        model.leaf_words = model._leaf_words()
        return model

    def offer(self, device: torch.device) -> None:
        self.to(device)
        self.answers_on = device

    @torch.no_grad()
    def _leaf_words(self) -> Tensor:
        return over_words(self.topics.logits()[:, self.structure.leaves])

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        logits, options = self.placement(batch), self.options
        guess = self.structure.spread(logits.softmax(1))
        words = self._leaf_words() if self.leaf_words is None else self.leaf_words
        shares = refined(batch, guess, words, options.refinements, options.mixture_tokens)
        # The leaf in which the mixture places a document keeps its largest share.
        placed = logits.max(1, keepdim=True).indices
        shares.scatter_(1, placed, shares.amax(1, keepdim=True) + 1e-4)
        return self.structure.add_up(shares.div_(shares.sum(1, keepdim=True)))

    @property
    def has_clusters(self) -> bool:
        return self.options.gmm

    def clusters(self, batch: Batch) -> Tensor:
        return self.placement(batch).softmax(1) @ one_hot(self.cluster_of).float()

    def familiarity(self, batch: Batch, leaf_shares: Tensor, unknown: Tensor) -> Tensor:
        return self.familiar(batch, self.placement.centred(batch), leaf_shares.argmax(1), unknown)

    def hierarchy(self) -> Hierarchy:
        return self.structure.hierarchy(self.topics.logits(), self.options.nsem)
