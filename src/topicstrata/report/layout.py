"""Where topics and words go in two dimensions."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.manifold import TSNE

from topicstrata.errors import optional_import

MAP_WORDS = 5
MIN_MAP_TOPICS = 5


def network(edges: pd.DataFrame) -> dict[str, Any]:
    """One level's relations. Each Louvain community is a ring, so that its labels have room."""
    graph = nx.from_pandas_edgelist(edges, "id", "other", "weight")
    found = nx.community.louvain_communities(graph, seed=0)
    communities = sorted(map(sorted, found), key=len, reverse=True)
    radii = [0.45 + len(members) / 7 for members in communities]
    row_width = max(2 * radii[0], np.sqrt(1.6 * sum((2 * r + 1.4) ** 2 for r in radii)))
    nodes, left, top, row_radius = [], 0.0, 0.0, radii[0]
    for number, (members, radius) in enumerate(zip(communities, radii, strict=True)):
        if left and left + 2 * radius > row_width:
            left, top, row_radius = 0, top + 2 * row_radius + 0.9, radius
        centre = complex(left + radius, -top - row_radius)
        order = list(nx.dfs_preorder_nodes(graph.subgraph(members), sort_neighbors=sorted))
        for topic, place in zip(order, centre + radius * _ring(len(members)), strict=True):
            nodes.append({"id": topic, "x": place.real, "y": place.imag, "community": number})
        left += 2 * radius + 1.4
    level = int(edges["level"].iloc[0])
    return {"level": level, "nodes": nodes, "edges": edges.to_dict("records")}


def topic_map(
    topic_word: np.ndarray, tops: np.ndarray, vocabulary: Sequence[str], umap: bool
) -> dict[str, Any] | None:
    """Topics lie near those with similar words. A word lies beside the topic that uses it most."""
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
        method = TSNE(perplexity=neighbours, max_iter=500, **common)
    points = method.fit_transform(distances).astype(float)
    points = (points - points.min(0)) / np.ptp(points, axis=0).clip(min=1e-9)
    words: dict[int, dict[str, Any]] = {}
    around = 0.2 / np.sqrt(len(points)) * _ring(MAP_WORDS)
    for topic, (centre, listed) in enumerate(zip(points @ [1, 1j], tops, strict=True)):
        for word, place in zip(listed, centre + around, strict=False):
            if (
                word not in words
                or topic_word[topic, word] > topic_word[words[word]["topic"], word]
            ):
                x, y = round(place.real, 4), round(place.imag, 4)
                words[word] = {"word": vocabulary[word], "topic": topic, "x": x, "y": y}
    return {
        "method": "UMAP" if umap else "t-SNE",
        "topics": points.round(4).tolist(),
        "words": list(words.values()),
    }


def _ring(n: int) -> np.ndarray:
    return 1j * np.exp(2j * np.pi * (np.arange(n) + 0.25) / n)
