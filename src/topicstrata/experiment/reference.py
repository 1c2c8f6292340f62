"""Coherence on an outside corpus, which a model that trains on its own corpus's NPMI never saw."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.data.datasets.folder import read_folder
from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.data.text.preparation import counted
from topicstrata.errors import InputError
from topicstrata.hierarchy import Hierarchy
from topicstrata.metrics.coherence import N_TOP, Coherence


def read_reference(path: Path, corpus: Corpus) -> Corpus:
    """A prepared corpus's folder, or any texts, counted in the words of `corpus`."""
    if (path / "vocab.txt").exists():
        reference = _in_words(read_folder(path), corpus.vocabulary)
    else:
        reference = counted(Documents(Source([str(path)])), corpus.tokenizer, corpus.vocabulary)
    if not reference.counts.nnz:
        raise InputError(f"The reference corpus {path} has none of this corpus's words.")
    return replace(reference, name=path.resolve().stem)


def external_scores(hierarchy: Hierarchy, reference: Corpus) -> dict[str, float]:
    lists = np.concatenate(hierarchy.top_words(N_TOP))
    coherence = Coherence(lists).measure(reference.counts)
    scores = {f"external_{name}": float(by_topic.mean()) for name, by_topic in coherence.items()}
    return scores | {"external_coverage": float((reference.counts.sum(0)[lists] > 0).mean())}


def _in_words(corpus: Corpus, vocabulary: list[str]) -> Corpus:
    _, theirs, ours = np.intersect1d(corpus.vocabulary, vocabulary, return_indices=True)
    shape = len(corpus.vocabulary), len(vocabulary)
    renaming = sparse.csr_array((np.ones(len(ours), np.float32), (theirs, ours)), shape)
    return Corpus.of(corpus.counts @ renaming, vocabulary)
