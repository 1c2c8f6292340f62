"""From a corpus and settings to a fitted model."""

from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import Any

import numpy as np
import torch

from topicstrata.data.corpus import Corpus
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.fitting.fitted import Fitted
from topicstrata.models import model_class
from topicstrata.models.core.base import Job, Options, Task
from topicstrata.models.core.training import seeded

MAX_TOPICS, MAX_WORDS = 2000, 100_000


def fit(
    corpus: Corpus,
    name: str,
    n_topics: int | Sequence[int] | None,
    options: Mapping[str, Any],
    embeddings: Embeddings,
    job: Job,
) -> Fitted:
    """Fit to the documents that are not held out. The others never reach the model."""
    model, start = model_class(name), perf_counter()
    if not 0 <= job.seed < 2**32:
        raise InputError(f"The seed must be from 0 to {2**32 - 1}.")
    train, settings, _ = plan(corpus, name, n_topics, options)
    with seeded(job.seed):
        module, source = model.learn(Task(train, settings, as_sizes(n_topics), embeddings), job)
    with torch.no_grad():
        hierarchy = module.eval().hierarchy()
    fitted = Fitted(name, module, hierarchy, train.vocabulary, train.tokenizer, source)
    fitted.prevalence = fitted.mean_shares(corpus.for_fitting().counts)
    fitted.seconds = perf_counter() - start
    return fitted


def plan(
    corpus: Corpus, name: str, n_topics: int | Sequence[int] | None, options: Mapping[str, Any]
) -> tuple[Corpus, Options, tuple[int, ...]]:
    """The documents, options and sizes that a fit would use. It refuses those that cannot work."""
    model = model_class(name)
    settings = model.options_type.of(name, options)
    train = corpus.without_repeats().for_fitting()
    n_documents, n_words = train.counts.shape
    if min(n_documents, n_words) < 2:
        raise InputError("A model needs at least two documents and two words to learn from.")
    if n_words > MAX_WORDS:
        raise InputError(f"The vocabulary has {n_words:,} words; keep {MAX_WORDS:,} at most.")
    sizes = model.choose_sizes(as_sizes(n_topics), train.counts)
    if n_topics is not None and sizes[-1] > min(n_documents, n_words):
        raise InputError(
            f"{n_documents:,} documents with {n_words:,} words cannot fill {sizes[-1]} topics. "
            "Ask for fewer topics, or leave their number unset."
        )
    return train, settings, sizes


def as_sizes(n_topics: int | Sequence[int] | None) -> tuple[int, ...] | None:
    if n_topics is None:
        return None
    sizes = np.ravel(n_topics).tolist()
    if not sizes or not all(isinstance(k, int) and 1 <= k <= MAX_TOPICS for k in sizes):
        raise InputError(f"Each level needs from 1 to {MAX_TOPICS} topics, unlike {n_topics}.")
    if sizes != sorted(sizes):
        raise InputError(f"Levels run from coarse to fine: give {sorted(sizes)}, not {sizes}.")
    return tuple(sizes)
