"""The default model's arithmetic, against slower and independent answers."""

import numpy as np
import pytest
import torch
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.metrics import adjusted_rand_score
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.data.cooccurrence import SHRINKAGE
from topicstrata.metrics.coherence import npmi
from topicstrata.models.nsem_gmhtm_plus import mixture, pairs
from topicstrata.models.nsem_gmhtm_plus.grouping import agglomerate, ward
from topicstrata.models.nsem_gmhtm_plus.lists import WordLists
from topicstrata.models.nsem_gmhtm_plus.mixture import Mixture
from topicstrata.models.nsem_gmhtm_plus.sample import Groups, Sample, as_evidence, thinned
from topicstrata.models.nsem_gmhtm_plus.structure import SPECTRAL_RADIUS, Structure, refined


def test_a_documents_scores_are_those_of_a_mixture_fitted_without_it(corpus):
    vectors = np.random.default_rng(0).normal(size=(30, 4)).astype("f4")
    few = type(corpus).of(corpus.counts[:30], corpus.vocabulary, document_vectors=vectors)
    sample, labels = Sample.of(few, None, 30, torch.device("cpu")), torch.arange(30) % 3
    fitted, words = Mixture(sample, labels), sample.words.dense
    for document, group in [(0, 0), (0, 1), (17, 2)]:
        others = (labels == group) & (torch.arange(30) != document)
        counts, total = words[others].sum(0) + fitted.prior, sample.vectors[others].sum(0)
        lift = (counts / (fitted.weights @ counts)) / (
            fitted.prior / (fitted.weights @ fitted.prior)
        )
        expected = (fitted.weights * words[document]) @ lift.log()
        expected += mixture.CONCENTRATION * sample.vectors[document] @ total / (total.norm() + 1)
        assert fitted.scores()[document, group].item() == pytest.approx(expected.item(), abs=1e-3)


def test_wards_merges_are_scipys():
    random = torch.Generator().manual_seed(0)
    groups = Groups(torch.rand(9, 20, generator=random), torch.zeros(20, 0), torch.ones(20))
    ours = agglomerate(groups, ward, families=torch.zeros(20))
    theirs = linkage(groups.profiles(), "ward")
    assert np.allclose(ours.costs, theirs[:, 2] ** 2 / 2, atol=1e-5)
    assert adjusted_rand_score(ours.cut(4), cut_tree(theirs, 4)[:, 0]) == 1


def test_pair_scores_are_shrunken_npmi_less_a_risk_whatever_is_cached(corpus, monkeypatch):
    present = corpus.counts.sign().toarray().astype(float)
    shared, alone = present.T @ present, present.sum(0) / (len(corpus) + 1)
    scores = np.nan_to_num(npmi(shared / (len(corpus) + 1), alone[:, None], alone))
    scores = scores * shared / (shared + SHRINKAGE) - pairs.RISK * np.exp(
        -shared / pairs.RISK_SCALE
    )
    np.fill_diagonal(scores, 0)
    monkeypatch.setattr(pairs, "CACHED_CELLS", 0)
    small = pairs.PairScores(corpus.counts, 6)
    for seed in range(8):
        lists = np.random.default_rng(seed).permutation(80)[:6].reshape(2, 3)
        found = small.weighted_sums(torch.from_numpy(lists), torch.ones(3))
        assert found.numpy() == pytest.approx(scores[lists].sum(1), abs=2e-3)


@pytest.mark.parametrize("n_documents", [30, 500])  # Fewer and more than the words.
def test_the_main_axes_are_those_of_an_exact_svd(corpus, n_documents):
    sample = Sample.of(corpus.select(slice(n_documents)), None, 30, torch.device("cpu"))
    counts = sample.words.dense
    rows = normalize(counts * ((n_documents + 1) / counts.sign().sum(0).clamp(min=1)).log())
    assert torch.allclose(sample.axes.norm(dim=0), torch.linalg.svdvals(rows), atol=1e-3)
    assert torch.allclose(sample.axes @ sample.axes.T, rows @ rows.T, atol=1e-4)


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_dropping_entries_is_like_setting_them_to_zero(corpus, share):
    batch = Batch.of(corpus.counts[:9])
    is_kept = torch.from_numpy(np.random.default_rng(0).random(len(batch.counts)) < share)
    fewer = thinned(batch, is_kept)
    assert torch.equal(fewer.dense, batch.with_counts(batch.counts * is_kept).dense)
    assert torch.equal(as_evidence(fewer, 5).dense > 0, fewer.dense > 0)


@pytest.mark.parametrize("n_topics", [3, 8, 60])
def test_relations_have_their_spectral_radius(n_topics):
    structure = Structure((n_topics,))
    structure.relate(torch.rand(n_topics, n_topics, generator=torch.Generator().manual_seed(0)))
    radius = torch.linalg.eigvalsh(structure.relations).abs().max()
    assert radius.item() == pytest.approx(SPECTRAL_RADIUS, rel=0.01)


@pytest.mark.parametrize("steps", [0, 1, 8])
def test_refined_shares_are_those_of_dense_em(corpus, steps):
    batch, random = Batch.of(corpus.counts[:37]), torch.Generator().manual_seed(0)
    guess = torch.rand(37, 11, generator=random).softmax(1)
    words, expected = torch.randn(80, 11, generator=random).softmax(0), guess
    for _ in range(steps):
        explained = expected * ((batch.dense / (expected @ words.T)) @ words)
        expected = normalize(explained + 12 * guess, p=1)
    torch.testing.assert_close(refined(batch, guess, words, steps, 12), expected)


def test_the_reward_lifts_a_good_word_near_the_cut_and_lowers_a_bad_one():
    lists = WordLists(1, 20)
    lists.candidates[0] = torch.arange(20)
    lists.rewards[0, 0, 15], lists.rewards[0, 0, 4] = 1, -1
    logits = torch.linspace(0, -2, 20)[:, None].requires_grad_()
    lists(logits, softness=0.1).sum().backward()
    assert (logits.grad.argmax(), logits.grad.argmin()) == (15, 4)
    assert logits.grad.sum().item() == pytest.approx(0, abs=1e-6)
