"""What a model is asked to learn, and how that fit runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lightning import Callback
from lightning.fabric.loggers import Logger
from lightning.pytorch.profilers import Profiler
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.models.core.cluster import cluster_environment
from topicstrata.models.core.loggers import Forgiving
from topicstrata.models.core.settings import Settings

PROFILERS = "simple", "advanced", "pytorch"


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
    cuda_graphs: bool = False  # On a GPU, compile the loss and replay it as a CUDA graph.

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
