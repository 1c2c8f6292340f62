"""Training batches, sliced whole from the sparse counts on the device that trains."""

from collections.abc import Iterator

import numpy as np
import torch
from lightning import LightningDataModule, Trainer
from scipy import sparse
from torch import Tensor
from torch.nn.functional import pad
from torch.utils.data import DataLoader

from topicstrata.data.batch import Batch


class Batches:
    """One device's share of each full batch, in an order that the seed and the epoch fix."""

    def __init__(self, data: "CountsDataModule", trainer: Trainer) -> None:
        self.counts, self.size, self.seed = data.counts, data.batch_size, data.seed
        self.trainer = trainer

    def __len__(self) -> int:
        return self.counts.shape[0] // self.size

    def __iter__(self) -> Iterator[Batch]:
        # A generator reads the epoch late: on resuming, Lightning calls iter() before it is set.
        random = np.random.default_rng([self.seed, self.trainer.current_epoch])
        order = random.permutation(self.counts.shape[0])[: len(self) * self.size]
        share = slice(self.trainer.global_rank, None, self.trainer.world_size)
        yield from self.slices(order.reshape(-1, self.size)[:, share])

    def slices(self, steps: np.ndarray) -> Iterator[Batch]:
        """A batch for each row of (n_steps, n_documents) document numbers."""
        return (Batch.of(self.counts[rows]) for rows in steps)


class DeviceBatches(Batches):
    """The corpus stays on a GPU. The host knows each batch's size, and so never has to ask."""

    def __init__(self, data: "CountsDataModule", trainer: Trainer) -> None:
        super().__init__(data, trainer)
        self.corpus = Batch.of(self.counts).to(trainer.strategy.root_device)
        self.lengths = np.diff(self.counts.indptr)
        self.least_entries = np.sort(self.lengths)[-self.size :].sum() if data.same_shapes else 0

    def slices(self, steps: np.ndarray) -> Iterator[Batch]:
        sizes = self.lengths[steps].sum(1).clip(min=self.least_entries).tolist()
        on_device = torch.from_numpy(steps).to(self.corpus.offsets)
        return (gathered(self.corpus, *step) for step in zip(on_device, sizes, strict=True))


def gathered(corpus: Batch, rows: Tensor, n_entries: int) -> Batch:
    """Those rows. Entries of count 0 follow each one's own, to make up `n_entries` in all."""
    starts = corpus.offsets[rows]
    lengths = corpus.offsets[1:][rows] - starts
    offsets = pad(lengths.cumsum(0), (1, 0))
    ranks = torch.arange(len(offsets), device=rows.device)
    offsets += (n_entries - offsets[-1]) * ranks // len(rows)
    documents = torch.repeat_interleave(offsets.diff(), output_size=n_entries)
    places = torch.arange(n_entries, device=rows.device) - offsets[documents]
    entries = (starts[documents] + places) % len(corpus.words)
    counts = corpus.counts[entries] * (places < lengths[documents])
    return Batch(offsets, corpus.words[entries], counts, corpus.n_words)


class CountsDataModule(LightningDataModule):
    """Serves training documents only. Scores are computed after training, in one process."""

    def __init__(
        self,
        counts: sparse.csr_array,
        batch_size: int,
        seed: int,
        validation: sparse.csr_array | None = None,
        same_shapes: bool = False,  # Of all training batches on a GPU, as CUDA graphs need.
    ) -> None:
        super().__init__()
        self.counts, self.batch_size, self.seed = counts, batch_size, seed
        self.validation, self.same_shapes = validation, same_shapes

    def train_dataloader(self) -> Batches:
        assert self.trainer is not None
        if self.trainer.strategy.root_device.type == "cpu":
            return Batches(self, self.trainer)
        return DeviceBatches(self, self.trainer)

    def val_dataloader(self) -> DataLoader:
        assert self.validation is not None and self.trainer is not None
        batch = Batch.of(self.validation).to(self.trainer.strategy.root_device)
        return DataLoader([batch], batch_size=None)  # type: ignore[arg-type]
