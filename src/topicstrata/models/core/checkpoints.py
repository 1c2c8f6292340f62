"""A run keeps one checkpoint, which is always whole and says whose it is."""

import json
import math
from io import BytesIO
from pathlib import Path
from pickle import UnpicklingError
from time import monotonic
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import Checkpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from topicstrata.errors import InputError
from topicstrata.models.core.job import Job
from topicstrata.support.files import atomic


class LastCheckpoint(Checkpoint):
    """Saves after the first epoch, then every so often, and at the end.

    Lightning runs a `Checkpoint` after the module's own hooks, so a failed epoch is never saved.
    """

    def __init__(self, path: Path, job: Job) -> None:
        self.path, self.seconds, self.saved_at = path, job.checkpoint_seconds, -math.inf
        self.identity = _identity(job)

    def on_save_checkpoint(
        self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        checkpoint["identity"] = self.identity

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        is_last = trainer.current_epoch + 1 == trainer.max_epochs or trainer.should_stop
        if trainer.strategy.broadcast(is_last or monotonic() - self.saved_at >= self.seconds):
            trainer.save_checkpoint(self.path, weights_only=False)
            self.saved_at = monotonic()


class AtomicWriter(TorchCheckpointIO):
    """Lightning's own writer goes through the system's temporary folder, and then copies."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        torch.save(checkpoint, data := BytesIO())  # Into a file, it would hide a full disk's error.
        with atomic(Path(path)) as draft:
            draft.write_bytes(data.getbuffer())


def resumable(job: Job) -> Path | None:
    """The job's checkpoint, if there is one. Another fit's is neither resumed nor replaced."""
    if job.checkpoint is None or not job.checkpoint.exists():
        return None
    remedy = "Choose another path, or delete it to train from the start."
    if (saved := _read(job.checkpoint)) is None:
        raise InputError(f"{job.checkpoint} is damaged, or is not a checkpoint. {remedy}")
    ours, theirs = _identity(job), saved.get("identity", {})
    if changed := [key for key in ours | theirs if ours.get(key) != theirs.get(key)]:
        raise InputError(
            f"{job.checkpoint} belongs to a fit that differs in {', '.join(changed)}. {remedy}"
        )
    return job.checkpoint


def _identity(job: Job) -> dict[str, Any]:
    """In plain values, which load without pickle."""
    identity = {"seed": job.seed, "devices": job.n_processes, **job.identity}
    return json.loads(json.dumps(identity, default=str))


def _read(path: Path) -> dict[str, Any] | None:
    try:
        with ZipFile(path) as archive:
            is_whole = archive.testzip() is None  # torch does not check the contents.
        saved = torch.load(path, "cpu", weights_only=True) if is_whole else None
    except (BadZipFile, IsADirectoryError, RuntimeError, UnpicklingError):
        return None
    return saved if isinstance(saved, dict) else None
