"""FASTopic (Wu et al., 2024), by its own package: documents are transported to topics, to words."""

from dataclasses import dataclass
from types import ModuleType, SimpleNamespace

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from topicstrata.errors import InputError
from topicstrata.models.core.base import Options
from topicstrata.models.core.peers import Found, PeerModel

MAX_CELLS = 250_000_000  # A step holds several dense copies of its documents × words.


@dataclass
class FasTopicOptions(Options):
    """FASTopic's defaults."""

    epochs: int | None = 200
    learning_rate: float = 2e-3
    batch_size: int | None = None  # None takes all the documents at each step.
    document_alpha: float = 3.0  # Sinkhorn's, between documents and topics.
    word_alpha: float = 2.0  # Between topics and words.
    temperature: float = 1.0


class FasTopic(PeerModel):
    options_type = FasTopicOptions
    package = "fastopic"
    default_sizes = (50,)

    def find(
        self, package: ModuleType, counts: sparse.csr_array, vectors: np.ndarray, seed: int
    ) -> Found:
        options, (n_documents, n_words) = self.options, counts.shape
        if min(options.batch_size or n_documents, n_documents) * n_words > MAX_CELLS:
            raise InputError(f"Give FASTopic a batch_size of {MAX_CELLS // n_words:,} at most.")
        counted = {"train_bow": counts, "vocab": list(map(str, range(n_words)))}
        model = package.FASTopic(
            self.shape.sizes[0],
            preprocess=SimpleNamespace(preprocess=lambda _: counted),
            doc_embed_model=None,
            device="cpu",
            DT_alpha=options.document_alpha,
            TW_alpha=options.word_alpha,
            low_memory=options.batch_size is not None,
            low_memory_batch_size=options.batch_size,
        )
        np.random.seed(seed)  # It shuffles with NumPy's global generator, which a fit gives back.
        model.fit([""] * n_documents, options.epochs, options.learning_rate, vectors)
        # Its shares are exp(−|x − t|² / τ) over their sum on the training documents, normalised.
        topics, tau = model.topic_embeddings, options.temperature
        totals = logsumexp(-cdist(vectors, topics, "sqeuclidean") / tau, 0)
        return Found(model.beta, 2 * topics / tau, -(topics**2).sum(1) / tau - totals)


MODEL = FasTopic
