"""Scores against plain loops over sets."""

import math
from itertools import combinations, product
from statistics import mean

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine
from torchmetrics.functional.classification import multiclass_f1_score
from torchmetrics.functional.clustering import adjusted_rand_score

from topicstrata.data.corpus import as_counts
from topicstrata.hierarchy import Hierarchy
from topicstrata.metrics import documents
from topicstrata.metrics.coherence import Coherence
from topicstrata.metrics.diversity import specialization
from topicstrata.metrics.topics import topic_scores

CUTS = (5, 10, 15)


def example(seed, n_documents=70):
    random = np.random.default_rng(seed)
    dense = random.poisson(0.2, (n_documents, 40))
    dense[:, :2] = 1  # A pair that is in every document.
    relations = [(x + x.T) * (1 - np.eye(len(x))) for x in (random.random((k, k)) for k in (2, 4))]
    levels = [random.integers(1, 9, (k, 40)).astype(float) for k in (2, 4)]  # With many ties.
    return dense, Hierarchy(levels, [random.random((2, 4))], relations)


def slow_npmi(dense, i, j, never=0):
    first, second = dense[:, i] > 0, dense[:, j] > 0
    joint = (first & second).mean()
    if joint in (0, 1):
        return 1 if joint else never
    return math.log(joint / (first.mean() * second.mean())) / -math.log(joint)


def top(row, n=15):
    return sorted(range(len(row)), key=lambda word: (-row[word], word))[:n]


def across(dense, a, b):
    return [slow_npmi(dense, i, j) for i, j in product(set(a) - set(b), set(b) - set(a))]


def cross(dense, pairs):
    return mean(mean(across(dense, a[:n], b[:n]) or [0]) for a, b in pairs for n in CUTS)


@given(st.integers(0, 10_000), st.integers(1, 140))
def test_coherence_and_uniqueness(seed, n_documents):
    dense, hierarchy = example(seed, n_documents)
    scores = topic_scores(Hierarchy(hierarchy.topic_word[1:]), as_counts(dense, 40))
    lists = [top(row) for row in hierarchy.topic_word[1]]
    for key, never in {"npmi": 0, "npmi_strict": -1}.items():
        by_cut = [combinations(words[:n], 2) for words in lists for n in CUTS]
        expected = mean(mean(slow_npmi(dense, *pair, never) for pair in cut) for cut in by_cut)
        assert scores[key] == pytest.approx(expected, abs=1e-9)
    shares = [
        mean(1 / sum(word in other[:n] for other in lists) for own in lists for word in own[:n])
        for n in CUTS
    ]
    assert scores["tu"] == pytest.approx(mean(shares))
    assert set(scores) == {"npmi", "npmi_strict", "npmi_by_level", "c_v", "tu", "diversity"}


@pytest.mark.parametrize("seed", range(3))
def test_tree_and_relation_scores(seed):
    dense, hierarchy = example(seed)
    scores = topic_scores(hierarchy, as_counts(dense, 40))
    parents, children = ([top(row) for row in level] for level in hierarchy.topic_word)
    weights = hierarchy.parent_weights[0]
    best = [(parents[p], children[c]) for p in range(2) for c in top(weights[p], 2)]
    others = [(parents[p], children[c]) for p in range(2) for c in top(weights[p])[2:]]
    tree = [(parents[weights[:, c].argmax()], children[c]) for c in range(4)]
    published = []
    for a, b in best:
        blocks = [across(dense, a[:n], b[:n]) for n in CUTS]
        published += [sum(blocks[i]) / max(sum(map(len, blocks[: i + 1])), 1) for i in range(3)]
    groups = [[best[0][1], best[1][1]], [best[2][1], best[3][1]]]
    once = [len(set(a) ^ set(b)) / 30 for a, b in [parents, *groups]]
    expected = {
        "clnpmi": cross(dense, best),
        "clnpmi_published": mean(published),
        "tree_npmi": cross(dense, tree),
        "relation_npmi": cross(dense, combinations(children, 2)),
        "overlap": mean(len(set(a[:n]) & set(b[:n])) / n for a, b in best for n in CUTS),
        "pcd": mean(1 - len(set(a) & set(b)) / 15 for a, b in best),
        "pncd": mean(1 - len(set(a) & set(b)) / 15 for a, b in others),
        "sd": mean([once[0], mean(once[1:])]),
    }
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


def test_pcc_charges_for_shared_words():
    dense = np.array([[1, 1, 1] + [0] * 13, [0, 0, 0] + [1] * 13])
    parent, child = np.ones((1, 16)), np.ones((1, 16))
    parent[0, 0] = child[0, 1] = 0  # They share 14 words, and the other two always go together.
    scores = topic_scores(Hierarchy([parent, child], [np.ones((1, 1))]), as_counts(dense, 16))
    assert scores["pcc"] == pytest.approx((1 - 14**2) / (1 + 14**2))


def test_updates_add_up():
    counts, lists = as_counts(example(0)[0], 40), np.arange(30).reshape(2, 15)
    whole, parts = Coherence(lists), Coherence(lists)
    whole.update(counts)
    parts.update(counts[:33])
    parts.update(counts[33:])
    assert np.array_equal(whole.compute()["npmi"], parts.compute()["npmi"])


@pytest.mark.parametrize("layout", [torch.Tensor.to_dense, torch.Tensor.to_sparse])
def test_a_metric_takes_tensors_and_moves_to_a_device(layout):
    dense, lists = example(0)[0], np.arange(30).reshape(2, 15)
    metric = Coherence(torch.tensor(lists))
    scores = metric(layout(torch.tensor(dense)))
    expected = Coherence(lists).measure(as_counts(dense, 40))
    torch.testing.assert_close(scores, {name: torch.tensor(x) for name, x in expected.items()})
    metric.to("meta").update(layout(torch.tensor(dense)))
    assert metric.joint.is_meta


def test_c_v_is_that_of_gensim_with_a_document_as_the_window():
    gensim = pytest.importorskip("gensim")
    dense, lists = example(0)[0][:, 2:], np.arange(30).reshape(2, 15)
    texts = [np.flatnonzero(row).astype(str).tolist() for row in dense]
    given = {"texts": texts, "dictionary": gensim.corpora.Dictionary(texts), "processes": 1}
    theirs = gensim.models.CoherenceModel(topics=lists.astype(str).tolist(), topn=15, **given)
    ours = Coherence(lists).measure(as_counts(dense, 38))["c_v"]
    assert ours == pytest.approx(theirs.get_coherence_per_topic(), abs=1e-6)


def test_c_v_counts_a_word_that_the_reference_lacks_as_zero():
    counts = as_counts(np.array([[1, 1, 0], [0, 0, 0]]), 3)
    assert Coherence(np.array([[0, 1, 2]])).measure(counts)["c_v"] == pytest.approx([2 / 3])


def test_ari_and_macro_f1_are_those_of_torchmetrics():
    random = np.random.default_rng(0)
    labels = random.choice(3, 90, p=[0.7, 0.2, 0.1])
    groups = np.where(random.random(90) < 0.3, random.choice(3, 90), labels)
    pair = torch.tensor(groups), torch.tensor(labels)
    assert documents.ari(labels, groups) == pytest.approx(float(adjusted_rand_score(*pair)))
    # Taught that each topic is a label, the classifier answers with the document's group.
    scores = documents.classification(np.eye(3), np.arange(3), np.eye(3)[groups], labels)
    assert scores["macro_f1"] == pytest.approx(float(multiclass_f1_score(*pair, 3)))
    assert scores["accuracy"] == np.mean(groups == labels)


def test_specialization_is_a_cosine_distance():
    dense, hierarchy = example(0)
    expected = mean(cosine(row, dense.sum(0)) for row in hierarchy.topic_word[1])
    assert specialization(hierarchy.topic_word[1], dense.sum(0)) == pytest.approx(expected)


def test_perplexity_takes_the_better_of_leaves_and_mixture():
    counts = as_counts(np.tile([9, 9, 0, 0], (5, 1)), 4)
    exact, flat = np.array([[0.5, 0.5, 0, 0]]), np.full((1, 4), 0.25)
    for levels, expected in [([flat, exact], 2), ([exact, flat], 8 / 3)]:
        metric = documents.CompletionPerplexity(levels, lambda seen: [np.ones((5, 1))] * 2)
        metric.update(counts)
        assert float(metric.compute()) == pytest.approx(expected)


def test_nmi_by_hand():
    # Four groups settle two labels: 1 bit of information, over the mean of 1 and 2 bits.
    assert documents.nmi(np.array(list("aabb")), np.arange(4)) == pytest.approx(1 / 1.5)
