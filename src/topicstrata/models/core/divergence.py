"""Training can go wrong with every number still finite."""

import numpy as np
from scipy import sparse

from topicstrata.errors import TrainingError

MAX_GROWTH = 3  # Of the loss. A healthy first epoch can end above its first step, by far less.
MAX_TOP_WORD = 0.9  # The mean probability of a leaf's first word.
REMEDY = "A lower learning_rate may help."


def refuse_divergence(untrained_loss: float, last_loss: float) -> None:
    """Both are per token."""
    if last_loss > MAX_GROWTH * abs(untrained_loss):
        raise TrainingError(
            f"Training diverged: the loss per token rose from {untrained_loss:.3g} "
            f"to {last_loss:.3g}. {REMEDY}"
        )


def refuse_collapse(topic_word: np.ndarray, counts: sparse.csr_array) -> None:
    """Topics of one word are right only if there are few words, or few in a document."""
    (n_documents, n_words), n_topics = counts.shape, len(topic_word)
    needs_more = n_words > 2 * n_topics and counts.nnz > 3 * n_documents
    if needs_more and topic_word.max(1).mean() > MAX_TOP_WORD:
        raise TrainingError(f"Training collapsed: the topics have one word each. {REMEDY}")
