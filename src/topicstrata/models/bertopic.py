"""BERTopic (Grootendorst, 2022), by its own package: UMAP, HDBSCAN and class-based TF-IDF."""

from dataclasses import dataclass
from types import ModuleType

import numpy as np
from scipy import sparse

from topicstrata.errors import InputError, optional_import
from topicstrata.models.core.base import Options
from topicstrata.models.core.peers import Found, PeerModel
from topicstrata.models.core.tabular import as_tokens, columns_of

OUTLIERS = -1
TEMPERATURE = 0.1  # Turns cosines into shares. It moves no document to another topic.


@dataclass
class BerTopicOptions(Options):
    """BERTopic's defaults. `epochs` are UMAP's."""

    n_neighbors: int = 15
    n_components: int = 5
    min_topic_size: int = 10


class BerTopic(PeerModel):
    options_type = BerTopicOptions
    package = "bertopic"
    default_sizes, has_likelihood = (), False
    can_merge = True

    def find(
        self, package: ModuleType, counts: sparse.csr_array, vectors: np.ndarray, seed: int
    ) -> Found:
        options, texts = self.options, list(map(" ".join, as_tokens(counts)))
        reducer = optional_import("umap", extra="peers").UMAP(
            options.n_neighbors,
            options.n_components,
            metric="cosine",
            min_dist=0.0,
            n_epochs=options.epochs,
            low_memory=False,
            random_state=seed,
        )
        model = package.BERTopic(min_topic_size=options.min_topic_size, umap_model=reducer)
        topics = set(model.fit(texts, vectors).topics_)
        if topics == {OUTLIERS}:
            raise InputError("BERTopic found no cluster. Give it a smaller min_topic_size.")
        first = int(OUTLIERS in topics)  # It counts the outliers as a topic, the first.
        if self.shape.sizes and first + self.shape.sizes[0] < len(topics):
            model.reduce_topics(texts, first + self.shape.sizes[0])
        centres = model.topic_embeddings_[first:]
        topic_word = np.zeros((len(centres), counts.shape[1]), np.float32)
        words = columns_of(model.vectorizer_model.get_feature_names_out())
        topic_word[:, words] = model.c_tf_idf_[first:].toarray()
        directions = centres / np.linalg.norm(centres, axis=1, keepdims=True) / TEMPERATURE
        return Found(topic_word, directions, np.zeros(len(centres)))


MODEL = BerTopic
