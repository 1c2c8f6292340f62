"""A trained model as plain data. Only inference needs torch, so only inference imports it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.hierarchy import Hierarchy

if TYPE_CHECKING:
    from topicstrata.models.core.base import FittedModel

FORMAT_VERSION = 2


@dataclass(eq=False, repr=False)
class Fitted:
    """What a fit leaves. Nothing in it changes afterwards.

    Attributes
    ----------
    parameters, identity
        Those of the `Plan` that it was fitted by.
    options, shape, weights
        What the model's class is restored from.
    version
        The format that those three are in. Saving an older model again does not change it.
    embeddings
        The source of word vectors that was really used, or "none".
    prevalence
        Per level, the topics' mean shares in the training documents.
    ranked
        `Places.ranked` of the fit's documents, from which an edited tree counts them.
    """

    name: str
    parameters: dict[str, Any]
    identity: dict[str, Any]
    options: dict[str, Any]
    shape: dict[str, Any]
    weights: dict[str, np.ndarray]
    hierarchy: Hierarchy
    vocabulary: list[str]
    tokenizer: Tokenizer
    embeddings: str
    history: list[dict[str, float]]
    seconds: float
    version: int = FORMAT_VERSION
    prevalence: list[np.ndarray] = field(default_factory=list)
    ranked: np.ndarray | None = None

    @property
    def document_width(self) -> int:
        return self.shape.get("document_width", 0)

    @cached_property
    def module(self) -> "FittedModel":
        import torch

        from topicstrata.models import fitted_class
        from topicstrata.models.core.base import Shape
        from topicstrata.models.core.generator import borrowed_generator

        shape = replace(Shape(**self.shape), sizes=tuple(self.shape["sizes"]))
        weights = {name: torch.tensor(value) for name, value in self.weights.items()}
        with borrowed_generator(0):  # A module draws its first weights.
            module = fitted_class(self.name).restore(self.options, shape, weights, self.version)
        module.history = self.history
        return module.eval()
