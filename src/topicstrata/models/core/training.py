"""Lightning's Trainer, set up for thousands of short epochs."""

import logging
import signal
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import Checkpoint, ProgressBar
from lightning.pytorch.utilities import rank_zero_only
from lightning.pytorch.utilities.seed import isolate_rng
from lightning.pytorch.utilities.warnings import PossibleUserWarning
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from topicstrata.data.datamodule import CountsDataModule
from topicstrata.errors import InputError, TrainingError
from topicstrata.models.core.checkpoints import AtomicWriter, LastCheckpoint, resumable
from topicstrata.models.core.cluster import cluster_environment
from topicstrata.models.core.generator import borrowed_generator
from topicstrata.models.core.job import Job

CHATTY_LOGGERS = "lightning.pytorch.utilities.rank_zero", "lightning.pytorch.accelerators.cuda"


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Lend the process's generators to one fit, and hand them back as they were."""
    with borrowed_generator(seed), isolate_rng(include_cuda=torch.cuda.is_initialized()):
        # Lightning silences loggers by a rank that it guessed from variables such as SLURM_PROCID.
        guessed, rank_zero_only.rank = rank_zero_only.rank, 0  # type: ignore[attr-defined]
        try:
            yield
        finally:
            rank_zero_only.rank = guessed  # type: ignore[attr-defined]


def train(module: LightningModule, data: CountsDataModule, n_epochs: int, job: Job) -> None:
    """Fit `module`, from the job's checkpoint if there is one, and leave it on the CPU."""
    on_interrupt = signal.getsignal(signal.SIGINT)
    with _quiet_lightning(), _flushing_denormals():
        trainer = _trainer(n_epochs, job, validates=data.validation is not None)
        try:
            trainer.fit(module, data, ckpt_path=resumable(job), weights_only=True)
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


def _trainer(n_epochs: int, job: Job, validates: bool) -> Trainer:
    callbacks = list(job.callbacks)
    has_own_bar = any(isinstance(callback, ProgressBar) for callback in callbacks)
    if job.verbose and not has_own_bar:
        callbacks.append(EpochProgress())
    if job.checkpoint is not None:
        callbacks.append(LastCheckpoint(job.checkpoint, job))
    return Trainer(
        max_epochs=n_epochs,
        accelerator=_accelerator(job),
        devices=job.devices,
        num_nodes=job.num_nodes,
        strategy="ddp_find_unused_parameters_true" if job.n_processes > 1 else "auto",
        logger=job.logger or False,  # type: ignore[arg-type]
        callbacks=callbacks,
        profiler=job.profiler,
        plugins=[AtomicWriter(), cluster_environment(job.devices, job.num_nodes)],
        # Under Slurm, Lightning resumes any hpc_ckpt file in this folder, so it is one of our own.
        default_root_dir=(job.checkpoint.parent if job.checkpoint else Path()) / "lightning_logs",
        enable_checkpointing=any(isinstance(callback, Checkpoint) for callback in callbacks),
        enable_progress_bar=has_own_bar,
        enable_model_summary=False,
        limit_val_batches=None if validates else 0,
        num_sanity_val_steps=0,
        use_distributed_sampler=False,
    )


class EpochProgress(Callback):
    """One bar for the whole run, where Lightning's would start again with each epoch."""

    def __init__(self) -> None:
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        self.progress = Progress(*columns, console=Console(stderr=True), refresh_per_second=2)

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.task = self.progress.add_task("Training", total=trainer.max_epochs)
        if trainer.is_global_zero:
            self.progress.start()

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        """By steps, as a million documents may take only one epoch."""
        self.progress.update(
            self.task, completed=trainer.global_step / trainer.num_training_batches
        )

    def on_train_end(self, *_: Any) -> None:
        self.progress.stop()

    def on_exception(self, *_: Any) -> None:
        self.progress.stop()


def own_device(job: Job) -> torch.device:
    """For the work before and after training. Several processes each do it all, on the CPU."""
    return torch.device(_accelerator(job) if job.n_processes == 1 else "cpu")


def _accelerator(job: Job) -> str:
    if job.accelerator == "cpu" or (job.accelerator == "auto" and not torch.cuda.is_available()):
        return "cpu"
    if job.devices > (n_gpus := torch.cuda.device_count()):
        raise InputError(f"This run asks for {job.devices} CUDA devices, and there are {n_gpus}.")
    return "cuda"


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Hide its tips and its list of devices. Callbacks and the profiler still speak."""
    with warnings.catch_warnings(), ExitStack() as levels:
        warnings.simplefilter("ignore", PossibleUserWarning)
        warnings.filterwarnings("ignore", ".*LeafSpec")
        for logger in map(logging.getLogger, CHATTY_LOGGERS):
            levels.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.WARNING)
        yield


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    was_flushing = (torch.tensor(1e-30) * 1e-10).item() == 0
    torch.ones(1 << 20).sum()  # Starts torch's threads, which would inherit the mode for good.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)
