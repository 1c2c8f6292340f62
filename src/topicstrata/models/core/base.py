"""What the platform asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from lightning import Callback
from lightning.fabric.loggers import Logger
from lightning.pytorch.profilers import Profiler
from scipy import sparse
from torch import Tensor, nn

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import Corpus
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.cluster import cluster_environment
from topicstrata.models.core.familiarity import explained_share
from topicstrata.models.core.loggers import Forgiving
from topicstrata.models.core.settings import Settings

WordVectors = tuple[np.ndarray | None, str]  # (n_words, width), and their source.
NO_VECTORS: WordVectors = None, "none"
PROFILERS = "simple", "advanced", "pytorch"


@dataclass
class Options(Settings):
    """A model's settings. Each model's dataclass extends this one and holds its defaults."""

    epochs: int | None = None  # None leaves the length of training to the model.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.epochs == 0:
            raise InputError("Training needs at least one epoch.")


@dataclass(frozen=True)
class Shape:
    """With its options, all that is needed to build a model and load its weights."""

    n_documents: int
    n_words: int
    sizes: tuple[int, ...]  # Topics per level, coarse to fine.
    vector_width: int  # 0 for a model that takes no word vectors.
    document_width: int = 0  # Of the document vectors, if it was fitted with any.


@dataclass(frozen=True)
class Task:
    """What a model is asked to learn."""

    train: Corpus  # None of its documents is empty.
    options: Any
    sizes: tuple[int, ...] | None  # As the user gave them.
    embeddings: Embeddings
    themes: sparse.csr_array | None = None  # (n_themes, n_words). They become the first leaves.


@dataclass
class Hardware(Settings):
    accelerator: str = "auto"  # A CUDA device if there is one, else the CPU.
    devices: int = 1  # On each node. More than one trains with DDP.
    num_nodes: int = 1
    checkpoint_seconds: float = 10  # The least time between two checkpoints.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.accelerator not in ("auto", "cpu", "cuda", "gpu"):
            raise InputError(f"accelerator is {self.accelerator!r}; choose from auto, cpu, cuda.")
        if min(self.devices, self.num_nodes) < 1:
            raise InputError("devices and num_nodes must each be at least 1.")

    @property
    def n_processes(self) -> int:
        return self.devices * self.num_nodes

    @property
    def is_first_process(self) -> bool:
        """False in the further processes of a fit on several devices, which write nothing."""
        return cluster_environment(self.devices, self.num_nodes).global_rank() == 0


@dataclass
class Job(Hardware):
    """How one fit runs, and where it reports."""

    seed: int = 0
    verbose: bool = False
    logger: Logger | None = None
    callbacks: Sequence[Callback] = ()
    profiler: str | Profiler | None = None  # As Lightning's Trainer takes it, such as "simple".
    checkpoint: Path | None = None  # Resumed from if it exists.
    identity: Mapping[str, Any] = field(default_factory=dict)  # All that decides the fit.

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.profiler, str) and self.profiler not in PROFILERS:
            raise InputError(f"profiler is {self.profiler!r}; choose from {', '.join(PROFILERS)}.")
        if self.logger is not None and not isinstance(self.logger, Forgiving):
            self.logger = Forgiving(self.logger)


class Model(nn.Module, ABC):
    """A topic model whose fitted state is its `state_dict`."""

    options_type: ClassVar[type[Options]]
    default_sizes: ClassVar[tuple[int, ...]] = (8, 32, 128)  # Empty if the model finds its own.
    is_flat: ClassVar[bool] = False
    takes_word_vectors: ClassVar[bool] = True
    takes_document_vectors: ClassVar[bool] = False
    takes_themes: ClassVar[bool] = False

    def __init__(self, options: Any, shape: Shape) -> None:
        super().__init__()
        self.options, self.shape = options, shape
        self.history: list[dict[str, float]] = []  # Per epoch: "seconds" and the loss terms.

    @classmethod
    def learn(cls, task: Task, job: Job) -> tuple["Model", str]:
        """A fitted model, and the source of its word vectors."""
        counts = task.train.counts
        vectors, source = cls.word_vectors(task.options, task.embeddings, task.train, job.seed)
        sizes = cls.choose_sizes(task.sizes, counts)
        width = 0 if vectors is None else vectors.shape[1]
        model = cls(task.options, Shape(counts.shape[0], counts.shape[1], sizes, width))
        model.fit(counts, vectors, job)
        return model, source

    @classmethod
    def restore(
        cls, options: Mapping[str, Any], shape: Shape, weights: dict[str, Tensor], version: int
    ) -> "Model":
        """From what was saved in that version of the format."""
        model = cls(cls.options_type.of(cls.__name__, options), shape)
        model.load_state_dict(weights)
        return model

    @classmethod
    def choose_sizes(
        cls, requested: tuple[int, ...] | None, counts: sparse.csr_array
    ) -> tuple[int, ...]:
        """The topics per level, unless the model cannot have those that are asked for."""
        if requested and not cls.default_sizes:
            raise InputError("This model finds its own number of topics: leave `topics` unset.")
        if requested and cls.is_flat and len(requested) > 1:
            raise InputError(f"This model has one level: `topics` cannot be {list(requested)}.")
        return requested or cls.default_sizes

    @classmethod
    def word_vectors(
        cls, options: Any, embeddings: Embeddings, train: Corpus, seed: int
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
    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        """Learn from training documents, none of them empty."""

    @abstractmethod
    def hierarchy(self) -> Hierarchy: ...

    @abstractmethod
    def doc_topic(self, batch: Batch) -> list[Tensor]:
        """Per level, (n_documents, n_topics) shares whose rows sum to 1. Never random."""

    def clusters(self, batch: Batch) -> Tensor | None:
        """(n_documents, n_clusters) probabilities, if the model clusters documents."""
        return None

    def familiarity(self, batch: Batch, leaf_shares: Tensor, unknown: Tensor) -> Tensor:
        """(n_documents,) how well it knows documents like these, from 0 to 1.

        `unknown` counts each document's words that the vocabulary lacks.
        """
        leaves = torch.from_numpy(self.hierarchy().topic_word[-1]).to(leaf_shares)
        return explained_share(batch, leaves, leaf_shares, unknown)

    def n_parameters(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())


def logged_names(record: Mapping[str, float]) -> dict[str, float]:
    """An epoch's record, under the names that loggers and callbacks see.

    >>> logged_names({"loss": 2.0, "validation_loss": 3.0})
    {'train/loss': 2.0, 'val/loss': 3.0}
    """
    return {f"train/{x}".replace("train/validation_", "val/"): y for x, y in record.items()}


def arrays(tensors: Iterable[Tensor]) -> list[np.ndarray]:
    return [np.array(tensor.numpy(force=True), order="C") for tensor in tensors]
