"""Where topics go on the map."""

import warnings
from typing import Any

import numpy as np

from topicstrata.errors import optional_import

MIN_MAP_TOPICS = 5


def topic_map(topic_word: np.ndarray, umap: bool) -> dict[str, Any] | None:
    """Points in the unit square, such that topics lie near those with similar words."""
    if len(topic_word) < MIN_MAP_TOPICS:
        return None
    roots = np.sqrt(topic_word)
    distances = np.sqrt((1 - roots @ roots.T).clip(min=0))  # Hellinger
    np.fill_diagonal(distances, 0)
    neighbours = min(15, (len(roots) + 1) // 3)
    common = {"metric": "precomputed", "init": "random", "random_state": 0}
    if umap:
        method = optional_import("umap", extra="umap").UMAP(neighbours, min_dist=0.5, **common)
    else:
        from sklearn.manifold import TSNE  # An edit keeps the map, and so does without it.

        method = TSNE(perplexity=neighbours, max_iter=500, angle=0.8, **common)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="umap")  # They are about our settings.
        points = method.fit_transform(distances).astype(float)
    points = (points - points.min(0)) / np.ptp(points, axis=0).clip(min=1e-9)
    return {"method": "UMAP" if umap else "t-SNE", "points": points.round(4).tolist()}
