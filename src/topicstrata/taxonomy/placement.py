"""Documents' places in an edited tree, from their places among the model's own topics."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.fitting.places import Places
from topicstrata.hierarchy import topic_index
from topicstrata.support.arrays import joined, spans, tally
from topicstrata.taxonomy.edits import Edit
from topicstrata.taxonomy.tree import Taxonomy

ROUNDING = 1e-5  # Of a sum of float32 shares.
Sides = Mapping[str, np.ndarray]  # By a split's second id: (n_documents,) True for that side.


class Placement(NamedTuple):
    topics: np.ndarray  # (n_documents, n_levels) numbers in `Taxonomy.topics`, or −1.
    shares: np.ndarray  # (n_documents, n_levels)

    def counts(self, n_topics: int) -> np.ndarray:
        return tally(self.topics[self.topics >= 0], n_topics)

    def of_rows(self, rows: slice) -> "Placement":
        return Placement(self.topics[rows], self.shares[rows])


def place(taxonomy: Taxonomy, places: Places, sides: Sides) -> Placement:
    """A document is at its best leaf that has not been dropped, and at that leaf's ancestors."""
    if not taxonomy.is_reshaped:
        starts = np.cumsum([0, *taxonomy.fitted.hierarchy.sizes[:-1]], dtype=np.int32)
        return Placement(np.where(places.path < 0, -1, places.path + starts), places.path_shares)
    parts = (_in_new_shape(taxonomy, places[x], sides_in(sides, x)) for x in spans(len(places)))
    return Placement(*joined(parts))


def sides_in(sides: Sides, rows: slice | list[int] | np.ndarray) -> Sides:
    return {split: side[rows] for split, side in sides.items()}


def _in_new_shape(taxonomy: Taxonomy, places: Places, sides: Sides) -> Placement:
    candidates = route(taxonomy, places.ranked, sides)
    rows, first = np.arange(len(places)), (candidates >= 0).argmax(1)
    kept = np.where(candidates >= 0, places.shares, 0)
    unlisted = 1 - places.shares.sum(1)
    remaining = kept.sum(1) + np.where(unlisted > ROUNDING, unlisted, 1e-30)
    topics: list[np.ndarray] = []
    shares: list[np.ndarray] = []
    for _ in range(taxonomy.n_levels):
        topics.insert(0, candidates[rows, first])
        shares.insert(0, (kept * (candidates == topics[0][:, None])).sum(1) / remaining)
        candidates = _up(taxonomy, candidates)
    return Placement(np.stack(topics, 1), np.stack(shares, 1))


def route(taxonomy: Taxonomy, leaves: np.ndarray, sides: Sides) -> np.ndarray:
    """What (n_documents, n) of the model's leaves have become: topics' numbers, or −1."""
    n_ids = topic_index(taxonomy.new_ids(taxonomy.n_levels - 1, 1)[0])
    unchanged = np.append(np.arange(n_ids), -1).astype(np.int16)
    becomes = unchanged.copy()
    for turn in taxonomy.turns:
        if turn.split:
            leaves, becomes = becomes[leaves], unchanged.copy()
            leaves[(leaves == turn.leaf) & sides[turn.split][:, None]] = turn.to
        else:
            becomes[becomes == turn.leaf] = turn.to
    numbers = np.full(n_ids + 1, -1, np.int16)
    for leaf in taxonomy.level(-1):
        numbers[topic_index(leaf.id)] = taxonomy.numbers[leaf.id]
    return numbers[becomes][leaves]


def level_shares(
    taxonomy: Taxonomy, corpus: Corpus, levels: list[np.ndarray], level: int
) -> np.ndarray:
    """(n_documents, n_topics) of one level. Once reshaped, a parent has its children's sum."""
    if not taxonomy.is_reshaped:
        return levels[level]
    leaves, topics, sides = levels[-1], taxonomy.level(level), sides_of(taxonomy, corpus.counts)
    columns = route(taxonomy, np.broadcast_to(np.arange(leaves.shape[1]), leaves.shape), sides)
    for _ in range(taxonomy.n_levels - 1 - topics[0].level):
        columns = _up(taxonomy, columns)
    rows, sources = np.nonzero((columns >= 0) & corpus.is_readable[:, None])
    entries = rows, columns[rows, sources] - taxonomy.numbers[topics[0].id]
    summed = sparse.coo_array((leaves[rows, sources], entries), (len(leaves), len(topics)))
    shares = summed.toarray() + np.float32(1e-30)
    return shares / shares.sum(1, keepdims=True)


def sides_of(taxonomy: Taxonomy, counts: sparse.csr_array) -> dict[str, np.ndarray]:
    return {split: side_of(edit["rule"], counts) for split, edit in leaf_splits(taxonomy).items()}


def side_of(rule: Mapping[str, list[float]], counts: sparse.csr_array) -> np.ndarray:
    """Σ weight · log(1 + count) > 0, over the rule's words."""
    words, weights = rule["words"], np.array(rule["weights"])
    parts = (counts[rows][:, words].log1p() @ weights > 0 for rows in spans(counts.shape[0]))
    return np.concatenate(list(parts))


def leaf_splits(taxonomy: Taxonomy) -> dict[str, Edit]:
    return {edit["parts"][1]["id"]: edit for edit in taxonomy.edits if "rule" in edit}


def census(taxonomy: Taxonomy) -> np.ndarray | None:
    """(n_topics,) how many of the fit's documents each topic has, if the model recorded them."""
    if (ranked := taxonomy.fitted.ranked) is None:
        return None
    sides = {
        split: np.unpackbits(np.frombuffer(b64decode(edit["census"]), np.uint8))[: len(ranked)] > 0
        for split, edit in leaf_splits(taxonomy).items()
    }
    counts = np.zeros(len(taxonomy.topics), np.int64)
    for rows in spans(len(ranked)):
        candidates = route(taxonomy, ranked[rows], sides_in(sides, rows))
        topics = candidates[np.arange(len(candidates)), (candidates >= 0).argmax(1)]
        for _ in range(taxonomy.n_levels):
            counts += np.bincount(topics[topics >= 0], minlength=len(counts))
            topics = _up(taxonomy, topics)
    return counts


def packed(side: np.ndarray) -> str:
    return b64encode(np.packbits(side).tobytes()).decode()


def _up(taxonomy: Taxonomy, topics: np.ndarray) -> np.ndarray:
    return np.append(taxonomy.parents, -1).astype(np.int16)[topics]
