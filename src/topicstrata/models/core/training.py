"""Lightning's Trainer, set up for thousands of short epochs."""

import ctypes
import logging
import platform
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning import Callback, LightningDataModule, LightningModule, Trainer
from lightning.pytorch.utilities.warnings import PossibleUserWarning
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from topicstrata.errors import InputError, TrainingError
from topicstrata.models.core.base import Job
from topicstrata.models.core.checkpoints import AtomicWriter, LastCheckpoint, resumable


def train(module: LightningModule, data: LightningDataModule, n_epochs: int, job: Job) -> None:
    """Fit `module`, from the job's checkpoint if there is one, and leave it on the CPU."""
    callbacks: list[Callback] = [EpochProgress()] if job.verbose else []
    if job.checkpoint is not None:
        callbacks.append(LastCheckpoint(job.checkpoint, job.checkpoint_seconds))
    _keep_freed_memory()
    on_interrupt = signal.getsignal(signal.SIGINT)
    with _quiet_lightning(), _flushing_denormals():
        trainer = Trainer(
            max_epochs=n_epochs,
            accelerator=_accelerator(job),
            devices=job.devices,
            num_nodes=job.num_nodes,
            strategy="ddp_find_unused_parameters_true" if job.n_processes > 1 else "auto",
            logger=job.logger or False,  # type: ignore[arg-type]
            callbacks=callbacks,
            plugins=[AtomicWriter()],
            enable_checkpointing=job.checkpoint is not None,
            enable_progress_bar=False,
            enable_model_summary=False,
            use_distributed_sampler=False,
        )
        try:
            trainer.fit(module, data, ckpt_path=resumable(job.checkpoint), weights_only=True)
        except SystemExit as error:  # Lightning turns Ctrl-C into an exit, and then ignores it.
            if isinstance(error.__context__, KeyboardInterrupt):
                signal.signal(signal.SIGINT, on_interrupt)
                raise KeyboardInterrupt from None
            raise SystemExit(error.code or 1) from None  # A terminated run has not succeeded.
        except TrainingError as error:
            if job.checkpoint is None or not job.checkpoint.exists():
                raise
            raise TrainingError(f"{error}\nThe last good checkpoint is {job.checkpoint}") from None
    module.zero_grad()
    module.trainer = None  # It holds the corpus and the optimiser.


class EpochProgress(Callback):
    """One bar for the whole run, where Lightning's would start again with each epoch."""

    def __init__(self) -> None:
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        self.progress = Progress(*columns, console=Console(stderr=True), refresh_per_second=2)

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.task = self.progress.add_task("Training", total=trainer.max_epochs)
        if trainer.is_global_zero:
            self.progress.start()

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        self.progress.update(self.task, completed=trainer.current_epoch + 1)

    def on_train_end(self, *_: Any) -> None:
        self.progress.stop()

    def on_exception(self, *_: Any) -> None:
        self.progress.stop()


def _accelerator(job: Job) -> str:
    if job.accelerator not in ("auto", "cpu", "cuda", "gpu"):
        raise InputError(f"accelerator is {job.accelerator!r}; choose from auto, cpu, cuda.")
    if job.accelerator == "cpu" or (job.accelerator == "auto" and not torch.cuda.is_available()):
        return "cpu"
    if job.devices > (n_gpus := torch.cuda.device_count()):
        raise InputError(f"This run asks for {job.devices} CUDA devices, and there are {n_gpus}.")
    return "cuda"


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    logger = logging.getLogger("lightning.pytorch")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PossibleUserWarning)
            warnings.filterwarnings("ignore", ".*LeafSpec")
            yield
    finally:
        logger.setLevel(level)


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _keep_freed_memory() -> None:
    """Stop glibc from returning each step's buffers, which the next step would fault in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # malloc.h
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 256 << 20)
        mallopt(mmap_threshold, 32 << 20)
