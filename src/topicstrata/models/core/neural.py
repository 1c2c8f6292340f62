"""The base of the neural models: each names its loss terms, and this class minimises their sum."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from scipy import sparse
from torch import Tensor

from topicstrata.data.batch import Batch
from topicstrata.data.datamodule import CountsDataModule
from topicstrata.errors import InputError, TrainingError
from topicstrata.models.core.base import Job, Model, Options
from topicstrata.models.core.training import train

VALIDATION_SHARE, MIN_VALIDATION, MAX_VALIDATION = 0.05, 50, 2000


@dataclass
class NeuralOptions(Options):
    batch_size: int | None = 512
    learning_rate: float = 5e-3
    patience: int = 0  # Stop after so many epochs without a better validation loss; 0 never does.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch_size is not None and self.batch_size < 2:
            raise InputError("batch_size must be at least 2.")


class NeuralModel(Model, LightningModule):
    _validation: Batch | None

    @abstractmethod
    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        """The named parts of the loss, each a scalar summed over the batch."""

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        """Set the weights whose start depends on the data."""

    @property
    def n_epochs(self) -> int:
        return self.options.epochs

    @property
    def batch_size(self) -> int:
        return min(self.options.batch_size, self.shape.n_documents)

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        self.seed, self._validation = job.seed, None
        with torch.no_grad():
            self.initialize(counts, None if word_vectors is None else torch.tensor(word_vectors))
        n_held = min(int(VALIDATION_SHARE * counts.shape[0]), MAX_VALIDATION)
        if self.options.patience and n_held >= MIN_VALIDATION:
            order = np.random.default_rng(job.seed).permutation(counts.shape[0])
            self._validation, counts = Batch.of(counts[order[:n_held]]), counts[order[n_held:]]
        batch_size = min(self.batch_size, counts.shape[0])
        if batch_size < 2 * job.n_processes:
            raise InputError(f"A batch of {batch_size} documents is too small for these devices.")
        train(self, CountsDataModule(counts, batch_size, job.seed), self.n_epochs, job)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        return torch.optim.Adam(self.parameters(), self.options.learning_rate, fused=True)

    def on_train_epoch_start(self) -> None:
        # Each epoch draws from a stream of its own, so a resumed run repeats an unbroken one.
        stream = np.random.SeedSequence([self.seed, self.current_epoch, self.global_rank])
        self._reseed(int(stream.generate_state(1)[0]))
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
        return terms.sum() * self.trainer.world_size  # DDP averages what should add up.

    def on_train_epoch_end(self) -> None:
        means = self.trainer.strategy.reduce(torch.stack(self._steps).sum(0) / self._n_documents)
        terms = dict(zip(self._names, means.tolist(), strict=True))
        self.refuse_non_finite([name for name, value in terms.items() if not math.isfinite(value)])
        record = {"loss": sum(terms.values()), **terms, "seconds": perf_counter() - self._start}
        if self._validation is not None:
            record["validation_loss"] = self._validation_loss(self._validation.to(self.device))
        self.record_epoch(record, self.logger)
        self.trainer.should_stop = self.has_stalled()

    def on_train_start(self) -> None:
        earlier, self.history = self.history, []
        for record in earlier:  # The logger of a resumed run gets the whole curve.
            self.record_epoch(record, self.logger)
        self.trainer.should_stop = self.has_stalled()  # It may resume a run that had stopped.

    @torch.no_grad()
    def _validation_loss(self, batch: Batch) -> float:
        self._reseed(self.seed)  # The same draws each time, so that epochs compare.
        loss = torch.stack(list(self.eval().loss_terms(batch).values())).sum() / len(batch)
        self.train()
        return float(self.trainer.strategy.reduce(loss))

    def _reseed(self, seed: int) -> None:
        # `torch.manual_seed` takes a millisecond over the devices that are not in use.
        (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(seed)

    def has_stalled(self) -> bool:
        if self._validation is None or not self.history:
            return False
        best = np.argmin([epoch["validation_loss"] for epoch in self.history])
        return len(self.history) - best > self.options.patience

    def summed_over_devices(self, tensor: Tensor) -> Tensor:
        return self.trainer.strategy.reduce(tensor, reduce_op="sum")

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
