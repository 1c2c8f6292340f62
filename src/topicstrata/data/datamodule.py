"""Training batches, sliced whole from the sparse counts."""

from collections.abc import Iterator

import numpy as np
from lightning import LightningDataModule, Trainer
from scipy import sparse
from torch.utils.data import DataLoader

from topicstrata.data.batch import Batch


class Batches:
    """One device's share of each full batch, in an order that the seed and the epoch fix."""

    def __init__(self, counts: sparse.csr_array, size: int, seed: int, trainer: Trainer) -> None:
        self.counts, self.size, self.seed, self.trainer = counts, size, seed, trainer

    def __len__(self) -> int:
        return self.counts.shape[0] // self.size

    def __iter__(self) -> Iterator[Batch]:
        # A generator reads the epoch late: on resuming, Lightning calls iter() before it is set.
        random = np.random.default_rng([self.seed, self.trainer.current_epoch])
        order = random.permutation(self.counts.shape[0])[: len(self) * self.size]
        for rows in order.reshape(-1, self.size):
            yield Batch.of(self.counts[rows[self.trainer.global_rank :: self.trainer.world_size]])


class CountsDataModule(LightningDataModule):
    """Serves training documents only. Scores are computed after training, in one process."""

    def __init__(
        self,
        counts: sparse.csr_array,
        batch_size: int,
        seed: int,
        validation: sparse.csr_array | None = None,
    ) -> None:
        super().__init__()
        self.counts, self.batch_size, self.seed = counts, batch_size, seed
        self.validation = validation

    def train_dataloader(self) -> Batches:
        assert self.trainer is not None
        return Batches(self.counts, self.batch_size, self.seed, self.trainer)

    def val_dataloader(self) -> DataLoader:
        assert self.validation is not None
        return DataLoader([Batch.of(self.validation)], batch_size=None)  # type: ignore[arg-type]
