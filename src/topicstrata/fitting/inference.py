"""Documents through a fitted model, a chunk at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import Corpus
from topicstrata.fitting.fitted import Fitted
from topicstrata.fitting.places import NO_CLUSTERS, Places
from topicstrata.models.core.base import arrays
from topicstrata.support.arrays import at_most, joined
from topicstrata.support.progress import reported

MOST_CLASSIFIED = 200_000  # Documents. Each takes four bytes a leaf.


class Survey(NamedTuple):
    """All that one pass over a corpus finds."""

    places: Places
    prevalence: list[np.ndarray]  # Per level, the mean shares of the documents not held out.
    strongest: np.ndarray  # (n_documents, n_levels): each level's own best topic, path or no path.
    classified: np.ndarray  # (n_documents,) mask of those for a classifier to learn and be scored.
    leaf_shares: np.ndarray  # (n_classified, n_leaves)


def survey(fitted: Fitted, corpus: Corpus) -> Survey:
    n_kept, paths = Places.n_kept(len(corpus)), fitted.hierarchy.paths
    is_classified = corpus.labels is not None and corpus.held_out.any()
    classified = at_most(np.full(len(corpus), is_classified), MOST_CLASSIFIED)
    sums = [np.zeros(size) for size in fitted.hierarchy.sizes]

    def parts() -> Iterator[tuple[np.ndarray, ...]]:
        start = 0
        for chunk in reported(corpus.chunks(), "Placing", len(corpus)):
            known = chunk.is_readable
            levels, batch = _shares(fitted, chunk)
            clusters, fit = _verdicts(fitted, chunk, batch, levels[-1])
            strongest = np.stack([level.argmax(1) for level in levels], 1).astype(np.int16)
            # Models of format 1 promised each level's own best topic.
            path = strongest if fitted.version == 1 else paths[strongest[:, -1]]
            places = Places.of(levels, path, known, clusters, fit, n_kept)
            for total, level in zip(sums, levels, strict=True):
                total += _rows(level, known & ~chunk.held_out).sum(0, dtype=np.float64)
            leaves = levels[-1][classified[start : (start := start + len(chunk))]]
            yield strongest, leaves, *vars(places).values()

    strongest, leaves, *places = joined(parts())
    prevalence = [total / max(total.sum(), 1e-30) for total in sums]
    return Survey(Places(*places), prevalence, strongest, classified, leaves)


def share_chunks(fitted: Fitted, corpus: Corpus) -> Iterator[tuple[Corpus, list[np.ndarray]]]:
    """Runs of documents, each with its shares of every level's topics."""
    for chunk in corpus.chunks():
        yield chunk, _shares(fitted, chunk)[0]


@torch.no_grad()
def _shares(fitted: Fitted, chunk: Corpus) -> tuple[list[np.ndarray], Batch]:
    """Uniform for a document that cannot be read. The batch holds the others."""
    known = chunk.is_readable
    readable = chunk.select(known)
    batch = Batch.of(readable.counts, readable.document_vectors).to(fitted.module.answers_on)
    if len(batch) and known.all():
        return arrays(fitted.module.doc_topic(batch)), batch
    levels = [np.full((len(chunk), size), 1 / size, np.float32) for size in fitted.hierarchy.sizes]
    if len(batch):
        for level, shares in zip(levels, arrays(fitted.module.doc_topic(batch)), strict=True):
            level[known] = shares
    return levels, batch


@torch.no_grad()
def _verdicts(
    fitted: Fitted, chunk: Corpus, batch: Batch, leaf_shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each document's cluster, and its fit or NaN."""
    known = chunk.is_readable
    clusters, fit = np.full(len(chunk), -1, np.int16), np.full(len(chunk), np.nan, np.float32)
    if not fitted.module.has_clusters:
        clusters[:] = NO_CLUSTERS
    if len(batch):
        if fitted.module.has_clusters:
            clusters[known] = fitted.module.clusters(batch).argmax(1).numpy(force=True)
        unknown = np.zeros(len(batch)) if chunk.unknown is None else chunk.unknown[known]
        evidence = (
            torch.from_numpy(x).to(batch.counts) for x in (_rows(leaf_shares, known), unknown)
        )
        fit[known] = fitted.module.familiarity(batch, *evidence).numpy(force=True)
    return clusters, fit


def _rows(array: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return array if mask.all() else array[mask]
