"""The base of the models that tomotopy samples.

Only arrays are kept: tomotopy's own files are pickles, and its inference is random.
"""

from abc import abstractmethod
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.models.core.base import Options
from topicstrata.models.core.job import Job
from topicstrata.models.core.sparse import expected_counts
from topicstrata.models.core.tabular import TabularModel, as_tokens, columns_of

FOLD_IN_STEPS = 30
SWEEPS_PER_SCORE = 20


@dataclass
class GibbsOptions(Options):
    epochs: int | None = 1000  # Sweeps.
    alpha: float = 0.1
    eta: float = 0.01
    workers: int = 1  # With more, a seed no longer repeats its result.


class GibbsModel(TabularModel):
    takes_word_vectors = False
    prior: Tensor  # (n_topics,) a document's pseudo-counts.

    @abstractmethod
    def sampler(self, tomotopy: Any, **common: Any) -> Any: ...

    @abstractmethod
    def read(self, sampler: Any) -> None:
        """Keep the sampler's topics, and set `prior`."""

    def allocate(self, n_topics: int) -> None:
        super().allocate(n_topics)
        self.register_buffer("prior", torch.zeros(n_topics))

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        import tomotopy

        sampler = self.sampler(
            tomotopy, alpha=self.options.alpha, eta=self.options.eta, seed=job.seed
        )
        for tokens in as_tokens(counts):
            sampler.add_doc(tokens)
        sweeps = range(self.options.epochs)
        for sweep in track(
            sweeps, "Sampling", console=Console(stderr=True), disable=not job.verbose
        ):
            start = perf_counter()
            sampler.train(1, workers=self.options.workers)
            record = {"seconds": perf_counter() - start}
            if sweep % SWEEPS_PER_SCORE == 0:
                record["loss"] = -sampler.ll_per_word * sampler.num_words / counts.shape[0]
            self.record_epoch(record, job.logger)
        self.read(sampler)

    def words_of(self, sampler: Any, topics: list[int]) -> np.ndarray:
        """(n_topics, n_words) in our order. The sampler sorts words, and lacks the unseen ones."""
        sampled = np.array([sampler.get_topic_word_dist(topic) for topic in topics])
        topic_word = sampled.min(1, keepdims=True).repeat(self.shape.n_words, 1)
        topic_word[:, columns_of(sampler.used_vocabs)] = sampled
        return topic_word

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        """EM with the topics fixed. An upper topic's share includes those below it."""
        word_topic = self.topic_word.T.contiguous()
        shares = torch.ones(len(batch), len(self.prior))
        for _ in range(FOLD_IN_STEPS):
            shares = expected_counts(batch, shares, word_topic) + self.prior
        levels = list(shares.split(self.shape.sizes, 1))
        for level, step in reversed(list(enumerate(self.steps()))):
            levels[level] = levels[level] + levels[level + 1] @ step.T
        return [normalize(level, p=1) for level in levels]
