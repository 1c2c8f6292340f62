"""The base of the neural models: each names its loss terms, and this class minimises their sum."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from time import perf_counter
from typing import Any, ClassVar

import numpy as np
import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from scipy import sparse
from torch import Tensor

from topicstrata.data.batch import Batch
from topicstrata.data.datamodule import CountsDataModule
from topicstrata.errors import InputError, TrainingError
from topicstrata.models.core.base import Model, logged_names
from topicstrata.models.core.base import NeuralOptions as NeuralOptions
from topicstrata.models.core.best import BestWeights
from topicstrata.models.core.divergence import REMEDY, refuse_collapse, refuse_divergence
from topicstrata.models.core.job import Job
from topicstrata.models.core.training import train

VALIDATION_SHARE, MIN_VALIDATION, MAX_VALIDATION = 0.05, 50, 2000
SETTLING_STEPS = 200  # Even at a model's own learning rate, its first steps can overshoot.


@cache
def _graphed(loss_terms: Callable[..., dict[str, Tensor]]) -> Callable[..., dict[str, Tensor]]:
    return torch.compile(loss_terms, mode="reduce-overhead", dynamic=False)


class NeuralModel(Model, LightningModule):
    # Whether every step runs the same operations, whatever the batch, the weights and the epoch.
    has_one_graph: ClassVar[bool] = True
    _untrained_loss: Any  # Per token: a tensor in the first epoch, and then a number.

    @abstractmethod
    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        """The named parts of the loss, each a scalar summed over the batch."""

    def validation_terms(self, batch: Batch) -> dict[str, Tensor]:
        """The terms that add up to the validation loss. Epochs must be comparable by them."""
        return self.loss_terms(batch)

    def merit(self) -> float | None:
        """After an epoch, how good the weights are. The fit keeps the best, or else the last."""
        is_judged = self.options.patience and self._validated
        return -self._validated["validation_loss"] if is_judged else None

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        """Set the weights whose start depends on the data."""

    @property
    def n_epochs(self) -> int:
        return self.options.epochs

    @property
    def batch_size(self) -> int:
        return min(self.options.batch_size, self.shape.n_documents)

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        self.seed, self._has_stopped, self.best = job.seed, False, BestWeights()
        self._is_watched = job.logger is not None or bool(job.callbacks)
        with torch.no_grad():
            self.initialize(counts, None if word_vectors is None else torch.tensor(word_vectors))
        validation = None
        if n_held := self._n_held_out(counts.shape[0], job):
            order = np.random.default_rng(job.seed).permutation(counts.shape[0])
            validation, counts = counts[order[:n_held]], counts[order[n_held:]]
            job = replace(job, identity={**job.identity, "validation": n_held})
        batch_size = min(self.batch_size, counts.shape[0])
        if batch_size < 2 * job.n_processes:
            raise InputError(f"A batch of {batch_size} documents is too small for these devices.")
        self._wants_graphs = job.cuda_graphs and self.has_one_graph
        data = CountsDataModule(counts, batch_size, job.seed, validation, self._wants_graphs)
        train(self, data, self.n_epochs, job)
        self.best.hand_back(self)
        mean_length = counts.sum(dtype=np.float64) / counts.shape[0]
        has_settled = len(self.history) * (counts.shape[0] // batch_size) >= SETTLING_STEPS
        if has_settled or self.options.learning_rate > type(self.options).learning_rate:
            refuse_divergence(self._untrained_loss, self.history[-1]["loss"] / mean_length)
        with torch.no_grad():
            refuse_collapse(self.eval().hierarchy().topic_word[-1], counts)

    def _n_held_out(self, n_documents: int, job: Job) -> int:
        """Documents are set aside for validation only if `patience` or a callback reads it."""
        n_held = min(int(VALIDATION_SHARE * n_documents), MAX_VALIDATION)
        if any(str(getattr(x, "monitor", "")).startswith("val") for x in job.callbacks):
            return max(n_held, min(MIN_VALIDATION, n_documents // 5), 1)
        return n_held if self.options.patience and n_held >= MIN_VALIDATION else 0

    def configure_optimizers(self) -> OptimizerLRScheduler:
        return torch.optim.Adam(self.parameters(), self.options.learning_rate, fused=True)

    def on_train_epoch_start(self) -> None:
        # Each epoch draws from a stream of its own, so a resumed run repeats an unbroken one.
        stream = np.random.SeedSequence([self.seed, self.current_epoch, self.global_rank])
        self._reseed(int(stream.generate_state(1)[0]))
        self._steps: list[Tensor] = []
        self._n_documents = 0
        self._validated: dict[str, float] = {}
        self._start = perf_counter()

    def training_step(self, batch: Batch, batch_index: int) -> Tensor:
        is_graphed = self._wants_graphs and not batch.counts.is_cpu
        named = (
            _graphed(type(self).loss_terms)(self, batch) if is_graphed else self.loss_terms(batch)
        )
        terms = torch.stack(list(named.values()))
        if self.global_step == 0:
            self._untrained_loss = terms.detach().sum() / batch.counts.sum()
        # `self.log` costs as much as a small model's step, so terms are logged once an epoch.
        self._names = list(named)
        self._steps.append(terms.detach())
        self._n_documents += len(batch)
        return terms.sum() * self.trainer.world_size  # DDP averages what should add up.

    def on_validation_start(self) -> None:
        self._seconds = perf_counter() - self._start
        self._reseed(self.seed)  # The same draws each time, so that epochs compare.

    def validation_step(self, batch: Batch, batch_index: int) -> None:
        """All the validation documents are one batch."""
        named = self.validation_terms(batch)
        terms = self._per_document(list(named), torch.stack(list(named.values())), len(batch))
        self._validated = {f"validation_{name}": value for name, value in terms.items()}
        self._report(self._validated)

    def on_train_epoch_end(self) -> None:
        self._untrained_loss = float(self._untrained_loss)  # In a step, a GPU would be waited for.
        terms = self._per_document(self._names, torch.stack(self._steps).sum(0), self._n_documents)
        self.refuse_non_finite([name for name in self._names if not math.isfinite(terms[name])])
        seconds = self._seconds if self._validated else perf_counter() - self._start
        self._report(terms | {"seconds": seconds})
        self.history.append(terms | {"seconds": seconds} | self._validated)
        self.best.offer(self, self.merit())
        self.trainer.should_stop |= self.has_stalled()

    def _per_document(self, names: list[str], sums: Tensor, n_documents: int) -> dict[str, float]:
        means = self.trainer.strategy.reduce(sums / n_documents).tolist()
        return {"loss": sum(means), **dict(zip(names, means, strict=True))}

    def _report(self, record: dict[str, float]) -> None:
        if self._is_watched:
            self.log_dict(logged_names(record), batch_size=1, logger=self.logger is not None)

    def on_train_start(self) -> None:
        self.trainer.should_stop = self._has_stopped
        if self.logger is not None:  # The logger of a resumed run gets the whole curve.
            for epoch, record in enumerate(self.history):
                last_step = (epoch + 1) * int(self.trainer.num_training_batches) - 1
                self.logger.log_metrics(logged_names(record) | {"epoch": epoch}, last_step)

    def _reseed(self, seed: int) -> None:
        # `torch.manual_seed` takes a millisecond over the devices that are not in use.
        (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(seed)

    def has_stalled(self) -> bool:
        if not (self.options.patience and self._validated):
            return False
        best = int(np.argmin([epoch["validation_loss"] for epoch in self.history]))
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
                f"{', '.join(culprits[:5])}. {REMEDY}"
            )

    def on_train_end(self) -> None:
        self.check_weights()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.check_weights()
        checkpoint["history"], checkpoint["has_stopped"] = self.history, self.trainer.should_stop
        checkpoint["untrained_loss"], checkpoint["best"] = self._untrained_loss, vars(self.best)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history, self._has_stopped = checkpoint["history"], checkpoint["has_stopped"]
        self._untrained_loss = checkpoint["untrained_loss"]
        self.best = BestWeights(*checkpoint.get("best", {}).values())
