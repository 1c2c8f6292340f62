"""Every score of a hierarchy's word lists."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from topicstrata.hierarchy import Hierarchy, strongest
from topicstrata.metrics import diversity
from topicstrata.metrics.coherence import N_TOP, Coherence, CrossCoherence, ParentChildCoherence

N_RELATIONS = 100

ByTopic = dict[str, np.ndarray]  # What `Coherence.measure` gives for the topics of all levels.


def list_scores(
    levels: list[np.ndarray], reference: sparse.csr_array, coherence: ByTopic | None = None
) -> dict[str, Any]:
    """Coherence and uniqueness of each level's (n_topics, n_top) word ids."""
    lists = np.concatenate(levels)
    coherence = coherence or Coherence(lists).measure(reference)
    by_level = np.split(coherence["npmi"], np.cumsum([len(level) for level in levels])[:-1])
    return {
        "npmi": float(coherence["npmi"].mean()),
        "npmi_strict": float(coherence["npmi_strict"].mean()),
        "npmi_by_level": [float(level.mean()) for level in by_level],
        "c_v": float(coherence["c_v"].mean()),
        "tu": diversity.uniqueness(lists),
        "diversity": diversity.diversity(lists),
    }


def topic_scores(
    hierarchy: Hierarchy, reference: sparse.csr_array, coherence: ByTopic | None = None
) -> dict[str, Any]:
    """The scores that apply to this hierarchy; the others are absent.

    A caller that has measured each topic's coherence hands it in, so that pairs are counted once.
    """
    tops = hierarchy.top_words(N_TOP)
    scores = list_scores(tops, reference, coherence)
    if len(tops) > 1:
        scores |= _tree_scores(hierarchy, tops, reference)
        scores |= _traco_scores(hierarchy, tops, reference)
    if hierarchy.relations is not None and len(tops[-1]) > 1:
        first, second = hierarchy.strongest_relations(-1, N_RELATIONS)
        related = CrossCoherence(tops[-1][first], tops[-1][second])
        scores["relation_npmi"] = related.measure(reference)["defined"]
    return scores


def _tree_scores(
    hierarchy: Hierarchy, tops: list[np.ndarray], reference: sparse.csr_array
) -> dict[str, float]:
    parents = np.concatenate([tops[step][p] for step, p in enumerate(hierarchy.parents)])
    tree = CrossCoherence(parents, np.concatenate(tops[1:]))
    scores = {"tree_npmi": tree.measure(reference)["defined"]}
    best_two = [
        (tops[step][parent], tops[step + 1][child])
        for step, weights in enumerate(hierarchy.parent_weights)
        for parent, children in enumerate(strongest(weights, 2))
        for child in children
        if weights[parent, child] > 0
    ]
    if best_two:
        parents, children = np.stack(best_two, 1)
        clnpmi = CrossCoherence(parents, children).measure(reference)
        scores["clnpmi"], scores["clnpmi_published"] = clnpmi["defined"], clnpmi["published"]
        scores["overlap"] = diversity.overlap(parents, children)
    return scores


def _traco_scores(
    hierarchy: Hierarchy, tops: list[np.ndarray], reference: sparse.csr_array
) -> dict[str, float]:
    by_level: dict[str, list[Any]] = {"pcc": [], "pcd": [], "pncd": []}
    by_level["sd"] = [diversity.sibling_diversity(tops[0])]
    for step, (parents, children) in enumerate(_traco_tree(hierarchy)):
        upper, lower = tops[step][parents], tops[step + 1]
        pairs = upper.repeat(children.shape[1], 0), lower[children.ravel()]
        by_level["pcc"].append(ParentChildCoherence(*pairs).measure(reference)["pcc"])
        by_level["pcd"].append(1 - diversity.shared(*pairs).mean())
        by_level["sd"].append(np.mean([diversity.sibling_diversity(lower[c]) for c in children]))
        if children.shape[1] < len(lower):
            others = [
                diversity.shared(parent, np.delete(lower, own, 0))
                for parent, own in zip(upper, children, strict=True)
            ]
            by_level["pncd"].append(1 - np.mean(others))
    return {name: float(np.mean(values)) for name, values in by_level.items() if values}


def _traco_tree(hierarchy: Hierarchy) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Per step down, parents and their (n_parents, n) children. A topic may recur or be missed."""
    parents = np.arange(hierarchy.sizes[0])
    for weights in hierarchy.parent_weights:
        children = strongest(weights[parents], max(1, round(weights.shape[1] / len(weights))))
        yield parents, children
        parents = children.ravel()
