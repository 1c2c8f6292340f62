"""The base of the models that a library fits, and that are kept as tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np
import torch
from lightning.fabric.loggers import Logger
from scipy import sparse
from torch import Tensor, nn

from topicstrata.errors import InputError
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Model, Shape, arrays, logged_names
from topicstrata.models.core.job import Job, Task


def as_tokens(counts: sparse.csr_array) -> Iterator[list[str]]:
    """Each document's words, as often as it has them, for a library that counts for itself.

    They are spelled so that no cleaning changes them. `columns_of` reads them back.

    >>> list(as_tokens(sparse.csr_array([[0, 2, 1]])))
    [['w1', 'w1', 'w2']]
    """
    if (counts.data % 1).any():
        raise InputError("This model reads tokens, so it needs whole counts.")
    names = np.array([f"w{word}" for word in range(counts.shape[1])], object)
    for start, stop in pairwise(counts.indptr):
        yield names[counts.indices[start:stop].repeat(counts.data[start:stop].astype(int))].tolist()


def columns_of(tokens: Iterable[str]) -> list[int]:
    return [int(token[1:]) for token in tokens]


class TabularModel(Model):
    """A tree of topics, numbered through all levels, coarse to fine."""

    topic_word: Tensor  # (n_topics, n_words)
    tree: Tensor  # (n_topics, n_topics): 1 where the row is the column's parent.

    def __init__(self, options: Any, shape: Shape) -> None:
        super().__init__(options, shape)
        self.allocate(sum(shape.sizes))

    def allocate(self, n_topics: int) -> None:
        self.register_buffer("topic_word", torch.zeros(n_topics, self.shape.n_words))
        self.register_buffer("tree", torch.zeros(n_topics, n_topics))

    def keep(self, topic_word: np.ndarray, levels: list[int], parents: list[int]) -> None:
        """Hold topics that are sorted by level. A top topic's parent is −1."""
        self.shape = replace(self.shape, sizes=tuple(np.bincount(levels).tolist()))
        self.allocate(len(topic_word))
        self.topic_word[:] = nn.functional.normalize(torch.as_tensor(topic_word) + 1e-12, p=1)
        self.tree[:] = torch.arange(len(parents))[:, None] == torch.tensor(parents)

    @classmethod
    def learn(cls, task: Task, job: Job) -> tuple[Model, str]:
        if job.n_processes > 1 or job.accelerator not in ("auto", "cpu"):
            raise InputError("This model runs on one CPU: drop `devices` and `accelerator`.")
        if job.callbacks or job.profiler:
            raise InputError(
                "Lightning does not train this model: drop `callbacks` and `profiler`."
            )
        learned = cls.learn_tables(task, job)
        if job.logger is not None:
            job.logger.finalize("success")
        return learned

    @classmethod
    def learn_tables(cls, task: Task, job: Job) -> tuple[Model, str]:
        return super().learn(task, job)

    def record_epoch(self, record: dict[str, float], logger: Logger | None) -> None:
        epoch = len(self.history)
        if logger is not None:
            logger.log_metrics(logged_names(record) | {"epoch": epoch}, epoch)
        self.history.append(record)

    def record_epochs(self, n_epochs: int, start: float, logger: Logger | None) -> None:
        """For a library that does not time its own: equal parts of the time since `start`."""
        seconds = (perf_counter() - start) / n_epochs
        for _ in range(n_epochs):
            self.record_epoch({"seconds": seconds}, logger)

    def steps(self) -> list[Tensor]:
        """Per step down, the tree's (n_parents, n_children) block."""
        levels = torch.arange(len(self.tree)).split(self.shape.sizes)
        return [self.tree[parents][:, children] for parents, children in pairwise(levels)]

    def hierarchy(self) -> Hierarchy:
        return Hierarchy(arrays(self.topic_word.split(self.shape.sizes)), arrays(self.steps()))

    def n_parameters(self) -> int:
        return self.topic_word.numel()
