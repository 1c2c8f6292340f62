"""A run keeps one checkpoint, which is always whole."""

import math
from io import BytesIO
from pathlib import Path
from time import monotonic
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import Checkpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from topicstrata.errors import InputError
from topicstrata.support.files import atomic


class LastCheckpoint(Checkpoint):
    """Saves after the first epoch, then every so often, and at the end.

    Lightning runs a `Checkpoint` after the module's own hooks, so a failed epoch is never saved.
    """

    def __init__(self, path: Path, seconds: float) -> None:
        self.path, self.seconds, self.saved_at = path, seconds, -math.inf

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


def resumable(checkpoint: Path | None) -> Path | None:
    if checkpoint is None or not checkpoint.exists():
        return None
    try:
        with ZipFile(checkpoint) as archive:
            if archive.testzip() is None:
                return checkpoint
    except BadZipFile:
        pass
    raise InputError(f"{checkpoint} is damaged. Delete it to train from the start.")
