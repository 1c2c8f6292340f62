"""The base of the neural models: each names its loss terms, and this class minimises their sum."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from scipy import sparse
from torch import Tensor

from topicstrata.data.batch import Batch
from topicstrata.data.datamodule import CountsDataModule
from topicstrata.errors import InputError, TrainingError
from topicstrata.models.core.base import Job, Model, Options
from topicstrata.models.core.training import train


@dataclass
class NeuralOptions(Options):
    batch_size: int = 512
    learning_rate: float = 5e-3

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch_size < 2:
            raise InputError("batch_size must be at least 2.")


class NeuralModel(Model, LightningModule):
    @abstractmethod
    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        """The named parts of the loss, each a scalar summed over the batch."""

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        """Set the weights whose start depends on the data."""

    @property
    def n_epochs(self) -> int:
        return self.options.epochs

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        self.seed = job.seed
        with torch.no_grad():
            self.initialize(counts, None if word_vectors is None else torch.tensor(word_vectors))
        train(self, CountsDataModule(counts, self.options.batch_size, job.seed), self.n_epochs, job)

    def on_train_epoch_start(self) -> None:
        # Each epoch draws from a stream of its own, so a resumed run repeats an unbroken one.
        stream = np.random.SeedSequence([self.seed, self.current_epoch, self.global_rank])
        torch.manual_seed(int(stream.generate_state(1)[0]))
        self._steps: list[Tensor] = []
        self._n_documents = 0
        self._start = perf_counter()

    def training_step(self, batch: Batch, batch_index: int) -> Tensor:
        named = self.loss_terms(batch)
        terms = torch.stack(list(named.values()))
        # `self.log` costs as much as a small model's step, so terms are logged once an epoch.
        self._names = list(named)
        self._steps.append(terms.detach())
        self._n_documents += len(batch)
        return terms.sum()

    def on_train_epoch_end(self) -> None:
        means = self.trainer.strategy.reduce(torch.stack(self._steps).sum(0) / self._n_documents)
        terms = dict(zip(self._names, means.tolist(), strict=True))
        self.refuse_non_finite([name for name, value in terms.items() if not math.isfinite(value)])
        record = {"loss": sum(terms.values()), **terms, "seconds": perf_counter() - self._start}
        self.history.append(record)
        if self.logger is not None:
            metrics = {f"train/{name}": value for name, value in record.items()}
            self.logger.log_metrics(metrics | {"epoch": self.current_epoch}, self.global_step)

    def check_weights(self) -> None:
        weights = self.state_dict().items()
        self.refuse_non_finite([name for name, value in weights if not value.isfinite().all()])

    def refuse_non_finite(self, culprits: list[str]) -> None:
        if culprits:
            raise TrainingError(
                f"Training stopped in epoch {self.current_epoch}, because these are not finite: "
                f"{', '.join(culprits[:5])}. A lower learning_rate may help."
            )

    def on_train_end(self) -> None:
        self.check_weights()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.check_weights()
        checkpoint["history"] = self.history

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history = checkpoint["history"]
