"""Questions that a reader asks of a taxonomy, answered as tables."""

import numpy as np
import pandas as pd
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.errors import InputError
from topicstrata.taxonomy.tables import topic_table
from topicstrata.taxonomy.tree import Taxonomy

TYPICAL_LENGTH = 20  # Distinct words. In a much shorter document a large share says little.


def top_words(taxonomy: Taxonomy, topic: str, n: int) -> pd.DataFrame:
    return pd.DataFrame(taxonomy.weighted_words(taxonomy[topic], n), columns=["word", "weight"])


def tree(taxonomy: Taxonomy) -> pd.DataFrame:
    topics = topic_table(taxonomy)
    return topics.iloc[list(taxonomy.depth_first(topics["size"]))].reset_index(drop=True)


def related(taxonomy: Taxonomy, topic: str, n: int) -> pd.DataFrame:
    own = taxonomy[topic]
    if (weights := taxonomy.relations(own.level)) is None:
        model = taxonomy.fitted.name
        raise InputError(f"{model}, as it was fitted, learns no relations between topics.")
    return _ranked(taxonomy, own.level, "weight", weights[taxonomy.level(own.level).index(own)], n)


def nearest(taxonomy: Taxonomy, counts: sparse.csr_array, level: int, n: int) -> pd.DataFrame:
    """By the chance that a word of the phrase came from each topic. Empty if no word is known."""
    topics = taxonomy.level(level)
    joint = np.stack([topic.size * topic.words[counts.indices] for topic in topics], 1)
    scores = counts.data @ (joint / joint.sum(1, keepdims=True).clip(min=1e-30))
    return _ranked(taxonomy, topics[0].level, "score", scores / max(counts.sum(), 1), n)


def typical_documents(corpus: Corpus, shares: np.ndarray, n: int) -> pd.DataFrame:
    """By their (n_documents,) shares of a topic, discounted in short documents."""
    lengths = np.diff(corpus.counts.indptr)
    rows = np.argsort(-shares * lengths / (lengths + TYPICAL_LENGTH), kind="stable")[:n]
    rows = rows[corpus.has_words[rows]]
    table = pd.DataFrame({"id": np.asarray(corpus.ids[rows]), "share": shares[rows]})
    if corpus.excerpts is None:
        return table
    return table.assign(excerpt=np.asarray(corpus.excerpts[rows]))


def _ranked(
    taxonomy: Taxonomy, level: int, column: str, values: np.ndarray, n: int
) -> pd.DataFrame:
    topics = topic_table(taxonomy).query(f"level == {level}")[["id", "name", "top_words"]]
    topics.insert(1, column, values)
    return topics[values > 0].nlargest(n, column).reset_index(drop=True)
