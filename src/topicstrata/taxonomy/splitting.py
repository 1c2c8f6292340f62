"""Dividing a topic in two: a leaf by its documents' words, and a parent by its children's."""

from typing import Any

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.errors import InputError
from topicstrata.fitting.places import Places
from topicstrata.support.arrays import document_frequency, unit_rows
from topicstrata.taxonomy.edits import Edit
from topicstrata.taxonomy.names import name_topics
from topicstrata.taxonomy.placement import packed, place, side_of, sides_of
from topicstrata.taxonomy.tree import Taxonomy

MIN_DOCUMENTS = 4
N_POWERS, N_REFINEMENTS = 100, 10
RULE_WORDS, PART_WORDS = 500, 100


def split(taxonomy: Taxonomy, topic_id: str, corpus: Corpus, places: Places) -> Edit:
    """The edit, with all that it takes to repeat it without the documents."""
    topic = taxonomy[topic_id]
    members = place(taxonomy, places, sides_of(taxonomy, corpus.counts)).topics
    idf = np.log((1 + len(corpus)) / (1 + document_frequency(corpus.counts))) + 1
    if topic.level == taxonomy.n_levels - 1:
        inside = members[:, -1] == taxonomy.numbers[topic.id]
        edit = _leaf(topic.id, corpus.counts[inside], idf)
        edit["census"] = _census(taxonomy, edit, corpus, places)
    else:
        edit = _parent(taxonomy, topic.id, corpus.counts, idf, members[:, topic.level + 1])
    for part, new_id in zip(edit["parts"], taxonomy.new_ids(topic.level, 2), strict=True):
        part |= {"id": new_id, "name": ""}
    draft = taxonomy.edited([edit])
    members = place(draft, places, sides_of(draft, corpus.counts)).topics
    names = name_topics(corpus, members, draft.parents, draft.top_words(15))
    for part in edit["parts"]:
        part["name"] = names[draft.numbers[part["id"]]]
    return edit


def _weighted(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    return unit_rows(counts.log1p() * idf).tocsr()


def _leaf(topic: str, counts: sparse.csr_array, idf: np.ndarray) -> dict[str, Any]:
    """Two-means on TF-IDF. The nearer centre is the sign of a weighted sum of words."""
    if counts.shape[0] < MIN_DOCUMENTS:
        raise InputError(f"{topic} has {counts.shape[0]} of these documents: too few to split.")
    side = _halves(topic, weighted := _weighted(counts, idf))
    for _ in range(N_REFINEMENTS):
        side = (
            side if side.mean() <= 0.5 else ~side
        )  # A tie goes to the first, so it is the larger.
        centres = unit_rows(np.stack([weighted[~side].sum(0), weighted[side].sum(0)]))
        weights = (centres[1] - centres[0]) * idf
        words = np.argsort(-np.abs(weights), kind="stable")[:RULE_WORDS]
        words = words[weights[words] != 0]
        rule = {"words": words.tolist(), "weights": weights[words].round(6).tolist()}
        side = side_of(rule, counts)
        if side.all() or not side.any():
            raise InputError(f"{topic} cannot be split: its documents use the same words.")
    parts = []
    for own in (~side, side):
        mass = weighted[own].sum(0) + 1e-9
        top = np.argsort(-mass, kind="stable")[:PART_WORDS]
        parts.append({"share": own.mean(), "words": top.tolist(), "weights": mass[top].tolist()})
    return {"split": topic, "parts": parts, "rule": rule}


def _parent(
    taxonomy: Taxonomy, topic: str, counts: sparse.csr_array, idf: np.ndarray, members: np.ndarray
) -> dict[str, Any]:
    children = np.array([child.id for child in taxonomy.children(topic)])
    if len(children) < 2:
        raise InputError(f"{topic} cannot be split, as it has fewer than two children.")
    sums = [_weighted(counts[members == taxonomy.numbers[x]], idf).sum(0) for x in children]
    side = _halves(topic, unit_rows(np.stack(sums)))
    return {"split": topic, "parts": [{"children": children[x].tolist()} for x in (~side, side)]}


def _halves(topic: str, points: Any) -> np.ndarray:
    """The side of each point's mean on their first principal axis, by the power method."""
    places = np.random.default_rng(0).normal(size=points.shape[0])
    for _ in range(N_POWERS):
        places = points @ (points.T @ (places - places.mean()))
        if (spread := places.std()) < 1e-6:
            raise InputError(f"{topic} cannot be split: its documents use the same words.")
        places /= spread
    return places > places.mean()


def _census(taxonomy: Taxonomy, edit: Edit, corpus: Corpus, places: Places) -> str:
    """The sides of the fit's own documents. If these are others, only their proportion is known."""
    if places.agrees_with(taxonomy.fitted.ranked):
        return packed(side_of(edit["rule"], corpus.counts))
    n_documents = 0 if taxonomy.fitted.ranked is None else len(taxonomy.fitted.ranked)
    return packed(np.random.default_rng(0).random(n_documents) < edit["parts"][1]["share"])
