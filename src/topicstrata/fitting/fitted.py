"""A trained model with all that is needed to use it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import chunks
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Model, arrays


class Assignments(NamedTuple):
    """Each document's strongest topics."""

    topics: np.ndarray  # (n_documents, n_levels)
    shares: np.ndarray  # (n_documents, n_levels)
    clusters: np.ndarray | None  # (n_documents,)


@dataclass
class Fitted:
    name: str
    module: Model
    hierarchy: Hierarchy
    vocabulary: list[str]
    tokenizer: Tokenizer
    embeddings: str  # The source of word vectors that was really used, or "none".
    seconds: float = 0
    prevalence: list[np.ndarray] = field(default_factory=list)  # Mean shares in training.
    names: dict[str, str] = field(default_factory=dict)  # The user's, by topic id.

    @torch.no_grad()
    def share_chunks(self, counts: sparse.csr_array) -> Iterator[list[np.ndarray]]:
        """Each level's topic shares, a run of documents at a time; uniform for an empty one."""
        for chunk in chunks(counts):
            has_words = np.diff(chunk.indptr) > 0
            levels = [np.full((len(has_words), k), 1 / k, "f4") for k in self.hierarchy.sizes]
            if has_words.any():
                inferred = arrays(self.module.doc_topic(Batch.of(chunk[has_words])))
                for level, shares in zip(levels, inferred, strict=True):
                    level[has_words] = shares
            yield levels

    def shares(self, counts: sparse.csr_array, level: int) -> np.ndarray:
        return np.concatenate([levels[level] for levels in self.share_chunks(counts)])

    def mean_shares(self, counts: sparse.csr_array) -> list[np.ndarray]:
        sums = [[x.sum(0, dtype="f8") for x in levels] for levels in self.share_chunks(counts)]
        return [np.sum(level, 0) / counts.shape[0] for level in zip(*sums, strict=True)]

    @torch.no_grad()
    def assign(self, counts: sparse.csr_array) -> Assignments:
        topics, shares = [], []
        for levels in self.share_chunks(counts):
            topics.append(np.stack([level.argmax(1) for level in levels], 1))
            shares.append(np.stack([level.max(1) for level in levels], 1))
        found = (self.module.clusters(Batch.of(chunk)) for chunk in chunks(counts))
        clusters = [chunk.argmax(1).numpy() for chunk in found if chunk is not None]
        return Assignments(
            np.concatenate(topics),
            np.concatenate(shares),
            np.concatenate(clusters) if clusters else None,
        )
