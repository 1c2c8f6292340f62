"""The base of the models that another package fits to document vectors."""

import warnings
from abc import abstractmethod
from contextlib import redirect_stderr
from io import StringIO
from time import perf_counter
from types import ModuleType
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.errors import optional_import
from topicstrata.models.core.base import NO_VECTORS, Model, Shape
from topicstrata.models.core.job import Job, Task
from topicstrata.models.core.sparse import sparse_product
from topicstrata.models.core.tabular import TabularModel
from topicstrata.support.arrays import document_frequency
from topicstrata.support.terminal import say


class Found(NamedTuple):
    """A document's shares are softmax(vector · directionsᵀ + offsets)."""

    topic_word: np.ndarray  # (n_topics, n_words)
    directions: np.ndarray  # (n_topics, width)
    offsets: np.ndarray  # (n_topics,)


class PeerModel(TabularModel):
    """Only arrays are kept, so a saved model opens without the package."""

    is_flat = takes_document_vectors = True
    package: ClassVar[str]
    directions: Tensor
    offsets: Tensor
    word_vectors_to_add: Tensor  # (n_words, width), of no width if documents bring their vectors.

    @abstractmethod
    def find(
        self, package: ModuleType, counts: sparse.csr_array, vectors: np.ndarray, seed: int
    ) -> Found: ...

    def __init__(self, options: object, shape: Shape) -> None:
        super().__init__(options, shape)
        self.register_buffer("word_vectors_to_add", torch.zeros(shape.n_words, shape.vector_width))

    def allocate(self, n_topics: int) -> None:
        super().allocate(n_topics)
        width = self.shape.document_width or self.shape.vector_width
        self.register_buffer("directions", torch.zeros(n_topics, width))
        self.register_buffer("offsets", torch.zeros(n_topics))

    @classmethod
    def learn_tables(cls, task: Task, job: Job) -> tuple[Model, str]:
        train, given = task.train, task.train.document_vectors
        words, source = NO_VECTORS
        if given is None:
            if job.verbose:
                say("With no encoder, a document's vector is the mean of its words' vectors.")
            words, source = cls.word_vectors(task.options, task.embeddings, train, job.seed)
        widths = (0 if x is None else x.shape[1] for x in (words, given))
        sizes = cls.choose_sizes(task.sizes, train.counts)
        model = cls(task.options, Shape(len(train), len(train.vocabulary), sizes, *widths))
        model.fit(train.counts, words, job, given)
        return model, source

    def fit(
        self,
        counts: sparse.csr_array,
        word_vectors: np.ndarray | None,
        job: Job,
        document_vectors: np.ndarray | None = None,
    ) -> None:
        if word_vectors is not None:
            self.word_vectors_to_add[:] = torch.from_numpy(_weighted(word_vectors, counts))
        vectors = self._vectors(Batch.of(counts, document_vectors)).numpy()
        # Both packages draw progress bars, and BERTopic's import switches warnings off for good.
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
            package, start = optional_import(self.package, extra="peers"), perf_counter()
            found = self.find(package, counts, vectors, job.seed)
        self.record_epochs(self.options.epochs or 1, start, job.logger)
        n_topics = len(found.topic_word)
        self.keep(found.topic_word, [0] * n_topics, [-1] * n_topics)
        self.directions[:], self.offsets[:] = map(torch.as_tensor, found[1:])

    def _vectors(self, batch: Batch) -> Tensor:
        if batch.vectors is not None:
            return batch.vectors
        return normalize(sparse_product(batch, self.word_vectors_to_add))

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return [(self._vectors(batch) @ self.directions.T + self.offsets).softmax(1)]


def _weighted(word_vectors: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    """Centred and weighted by IDF, or the common words would make all documents alike."""
    weights = np.log((1 + counts.shape[0]) / (1 + document_frequency(counts))) + 1
    weights *= word_vectors.any(1)
    centre = np.average(word_vectors, 0, weights * counts.sum(0) + 1e-12)
    return weights[:, None] * (word_vectors - centre)
