"""The default model's arithmetic, against slower and independent answers."""

import numpy as np
import pytest
import torch
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.metrics import adjusted_rand_score

from topicstrata.models.nsem_gmhtm_plus import mixture
from topicstrata.models.nsem_gmhtm_plus.grouping import agglomerate, ward
from topicstrata.models.nsem_gmhtm_plus.lists import WordLists
from topicstrata.models.nsem_gmhtm_plus.mixture import Mixture
from topicstrata.models.nsem_gmhtm_plus.pairs import PairScores
from topicstrata.models.nsem_gmhtm_plus.sample import Groups, Sample


def test_a_documents_scores_are_those_of_a_mixture_fitted_without_it(corpus):
    vectors = np.random.default_rng(0).normal(size=(30, 4)).astype("f4")
    few = type(corpus).of(corpus.counts[:30], corpus.vocabulary, document_vectors=vectors)
    sample, labels = Sample.of(few, None, 30), torch.arange(30) % 3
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


def test_pair_scores_do_not_depend_on_what_is_cached(corpus):
    small, whole = PairScores(corpus.counts, 6), PairScores(corpus.counts, 80)
    for seed in range(8):
        lists = torch.from_numpy(np.random.default_rng(seed).permutation(80)[:6]).reshape(2, 3)
        assert torch.equal(*(x.weighted_sums(lists, torch.ones(3)) for x in (small, whole)))


def test_the_reward_lifts_a_good_word_near_the_cut_and_lowers_a_bad_one():
    lists = WordLists(1, 20)
    lists.candidates[0] = torch.arange(20)
    lists.rewards[0, 0, 15], lists.rewards[0, 0, 4] = 1, -1
    logits = torch.linspace(0, -2, 20)[:, None].requires_grad_()
    lists(logits, softness=0.1).sum().backward()
    assert (logits.grad.argmax(), logits.grad.argmin()) == (15, 4)
    assert logits.grad.sum().item() == pytest.approx(0, abs=1e-6)
