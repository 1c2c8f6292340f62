from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.distributions import Categorical, Independent, MixtureSameFamily, Normal

from tests.planted import WORDS_PER_TOPIC
from topicstrata import TopicModel
from topicstrata.metrics.documents import nmi
from topicstrata.models.nsem_gmhtm_plus.clustering import group_leaves
from topicstrata.models.nsem_gmhtm_plus.encoder import VARIANCE, MixturePrior
from topicstrata.models.nsem_gmhtm_plus.lists import WordLists
from topicstrata.models.nsem_gmhtm_plus.pairs import PairScores


def fit(corpus, epochs=30, **options):
    return TopicModel(n_topics=(2, 4), max_epochs=epochs, options=options).fit(corpus)


@pytest.fixture(scope="module")
def model(corpus):
    return fit(corpus, components=4)


def test_the_planted_tree_relations_and_clusters_are_found(model, corpus):
    subjects = model.topic_word_[1].argmax(1) // WORDS_PER_TOPIC // 2
    hierarchy = model.fitted_.hierarchy
    assert nmi(subjects, hierarchy.parents[0]) == 1
    first, second = hierarchy.strongest_relations(1, 2)
    assert (subjects[first] == subjects[second]).all()
    assert nmi(corpus.labels, model.document_topics(corpus)["cluster"].to_numpy(int)) > 0.95


def test_shares_add_up_the_tree_and_the_equations_have_a_solution(model, corpus):
    children = model.transform(corpus, 1) @ (model.parent_weights_[0] > 0).T
    assert np.allclose(model.transform(corpus, 0), children, atol=1e-6)
    assert all(np.abs(np.linalg.eigvals(w)).max() < 0.5 for w in model.relations_)


def test_word_pairs_come_from_training_documents_only(corpus):
    changed = corpus.counts.toarray()
    changed[corpus.held_out, ::7] += 5  # Pairs that training never saw.
    other = replace(corpus, counts=sparse.csr_array(changed))
    assert np.array_equal(fit(corpus, 4).topic_word_[1], fit(other, 4).topic_word_[1])


@pytest.mark.parametrize(
    "switch",
    [
        *("gmm", "nsem", "clustered_start", "word_dropout", "damping", "background"),
        *("refinements", "coherence", "uniqueness", "aboutness"),
    ],
)
def test_each_part_can_be_switched_off(corpus, switch):
    without = fit(corpus, 3, **{switch: 0}).transform(corpus)
    assert np.allclose(without.sum(1), 1)
    assert not np.array_equal(without, fit(corpus, 3).transform(corpus))


def test_the_mixture_term_is_its_log_density():
    prior, evidence = MixturePrior(3, 5), torch.randn(7, 5)
    prior.means.data.normal_()
    parts = Independent(Normal(prior.means, VARIANCE**0.5), 1)
    density = MixtureSameFamily(Categorical(torch.ones(3)), parts).log_prob(evidence).sum()
    constant = 35 * np.log(2 * np.pi * VARIANCE) / 2
    assert prior(evidence)[1].item() == pytest.approx(-density.item() - constant, rel=1e-4)


def test_pair_scores_do_not_depend_on_what_is_cached(corpus):
    small, whole = PairScores(corpus.counts, 6), PairScores(corpus.counts, 80)
    for seed in range(8):
        lists = torch.from_numpy(np.random.default_rng(seed).permutation(80)[:6]).reshape(2, 3)
        assert torch.equal(*(x.weighted_sums(lists, torch.ones(3)) for x in (small, whole)))


def test_the_reward_lifts_a_good_word_near_the_cut_and_lowers_a_bad_one():
    lists = WordLists(1, 20)
    lists.candidates[0] = torch.arange(20)
    lists.rewards[0, 15], lists.rewards[0, 4] = 1, -1
    logits = torch.linspace(0, -2, 20)[:, None].requires_grad_()
    lists(logits, softness=0.1).sum().backward()
    assert (logits.grad.argmax(), logits.grad.argmin()) == (15, 4)
    assert logits.grad.sum().item() == pytest.approx(0, abs=1e-6)


def test_every_parent_gets_two_children():
    torch.manual_seed(0)
    parents = group_leaves(torch.randn(50, 12).softmax(1), (3, 6, 12))
    assert [step.bincount().tolist() for step in parents] == [[2] * 3, [2] * 6]
