"""What the platform asks of a model. Only training needs Lightning, so this does not import it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import Corpus
from topicstrata.errors import InputError
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.familiarity import explained_share
from topicstrata.models.core.settings import Settings

if TYPE_CHECKING:
    from topicstrata.data.vectors import Embeddings
    from topicstrata.models.core.job import Job, Task

WordVectors = tuple[np.ndarray | None, str]  # (n_words, width), and their source.
NO_VECTORS: WordVectors = None, "none"


@dataclass
class Options(Settings):
    """A model's settings. Each model's dataclass extends this one and holds its defaults."""

    epochs: int | None = None  # None leaves the length of training to the model.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.epochs == 0:
            raise InputError("Training needs at least one epoch.")


@dataclass
class NeuralOptions(Options):
    batch_size: int | None = 512
    learning_rate: float = 5e-3
    patience: int = 0  # Stop after so many epochs without a better validation loss; 0 never does.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch_size is not None and self.batch_size < 2:
            raise InputError("batch_size must be at least 2.")


@dataclass(frozen=True)
class Shape:
    """With its options, all that is needed to build a model and load its weights."""

    n_documents: int
    n_words: int
    sizes: tuple[int, ...]  # Topics per level, coarse to fine.
    vector_width: int  # 0 for a model that takes no word vectors.
    document_width: int = 0  # Of the document vectors, if it was fitted with any.


class FittedModel(nn.Module, ABC):
    """What answers about topics and documents. Its state is its `state_dict`."""

    options_type: ClassVar[type[Options]]
    answers_on = torch.device("cpu")  # Where its batches must be.
    has_likelihood: ClassVar[bool] = True  # Words are drawn from the topics, so perplexity applies.

    def __init__(self, options: Any, shape: Shape) -> None:
        super().__init__()
        self.options, self.shape = options, shape
        self.history: list[dict[str, float]] = []  # Per epoch: "seconds" and the loss terms.

    @classmethod
    def restore(
        cls, options: Mapping[str, Any], shape: Shape, weights: dict[str, Tensor], version: int
    ) -> "FittedModel":
        """From what was saved in that version of the format."""
        model = cls(cls.options_type.of(cls.__name__, options), shape)
        model.load_state_dict({name: weights[name] for name in model.state_dict()})
        return model

    def offer(self, device: torch.device) -> None:
        """Move there and set `answers_on`, if that device would answer faster."""

    @abstractmethod
    def hierarchy(self) -> Hierarchy: ...

    @abstractmethod
    def doc_topic(self, batch: Batch) -> list[Tensor]:
        """Per level, (n_documents, n_topics) shares whose rows sum to 1. Never random."""

    @property
    def has_clusters(self) -> bool:
        return False

    def clusters(self, batch: Batch) -> Tensor:
        """(n_documents, n_clusters) probabilities, if it `has_clusters`."""
        raise NotImplementedError

    def familiarity(self, batch: Batch, leaf_shares: Tensor, unknown: Tensor) -> Tensor:
        """(n_documents,) how well it knows documents like these, from 0 to 1.

        `unknown` counts each document's words that the vocabulary lacks.
        """
        leaves = torch.from_numpy(self.hierarchy().topic_word[-1]).to(leaf_shares)
        return explained_share(batch, leaves, leaf_shares, unknown)

    def n_parameters(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())


class Model(FittedModel):
    """A topic model that can learn too."""

    default_sizes: ClassVar[tuple[int, ...]] = (8, 32, 128)  # Empty if the model finds its own.
    can_merge: ClassVar[bool] = False  # The topics that it finds, down to a given number.
    is_flat: ClassVar[bool] = False
    takes_word_vectors: ClassVar[bool] = True
    takes_document_vectors: ClassVar[bool] = False
    takes_themes: ClassVar[bool] = False

    @classmethod
    def learn(cls, task: "Task", job: "Job") -> tuple["Model", str]:
        """A fitted model, and the source of its word vectors."""
        counts = task.train.counts
        vectors, source = cls.word_vectors(task.options, task.embeddings, task.train, job.seed)
        sizes = cls.choose_sizes(task.sizes, counts)
        width = 0 if vectors is None else vectors.shape[1]
        model = cls(task.options, Shape(counts.shape[0], counts.shape[1], sizes, width))
        model.fit(counts, vectors, job)
        return model, source

    @classmethod
    def choose_sizes(
        cls, requested: tuple[int, ...] | None, counts: sparse.csr_array
    ) -> tuple[int, ...]:
        """The topics per level, unless the model cannot have those that are asked for."""
        if requested and not (cls.default_sizes or cls.can_merge):
            raise InputError("This model finds its own number of topics: leave `topics` unset.")
        if requested and cls.is_flat and len(requested) > 1:
            raise InputError(f"This model has one level: `topics` cannot be {list(requested)}.")
        return requested or cls.default_sizes

    @classmethod
    def word_vectors(
        cls, options: Any, embeddings: "Embeddings", train: Corpus, seed: int
    ) -> WordVectors:
        """The vectors to start from."""
        if cls.takes_word_vectors:
            return embeddings.vectors(train, seed), embeddings.source(train)
        if embeddings.kind in ("file", "transformer"):
            raise InputError(
                f"This model takes no word vectors: drop embeddings={embeddings.kind}."
            )
        return NO_VECTORS

    @abstractmethod
    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: "Job") -> None:
        """Learn from training documents, none of them empty."""


def logged_names(record: Mapping[str, float]) -> dict[str, float]:
    """An epoch's record, under the names that loggers and callbacks see.

    >>> logged_names({"loss": 2.0, "validation_loss": 3.0})
    {'train/loss': 2.0, 'val/loss': 3.0}
    """
    return {f"train/{x}".replace("train/validation_", "val/"): y for x, y in record.items()}


def arrays(tensors: Iterable[Tensor]) -> list[np.ndarray]:
    return [np.array(tensor.numpy(force=True), order="C") for tensor in tensors]
