"""Each baseline's own mathematics, against published values or a slow, plain computation."""

import math
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import torch
from scipy import optimize, sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from torch.distributions import Beta, Kumaraswamy, Normal, kl_divergence
from torch.testing import assert_close

from topicstrata import TopicModel
from topicstrata.data.batch import Batch
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.models import (
    cluhtm,
    ecrtm,
    hitm_vae,
    hlda,
    hyperminer,
    nb_ntm,
    prodlda,
    sawetm,
    traco,
    tsntm,
)
from topicstrata.models.core.base import Shape
from topicstrata.models.core.experts import experts_log_likelihood
from topicstrata.models.core.job import Job
from topicstrata.models.core.layers import ShiftNorm
from topicstrata.models.core.sticks import break_sticks, draw_breaks
from topicstrata.models.core.transport import transport_plan

MANY = 200_000


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def tensors(*values):
    return [torch.tensor(value, dtype=torch.float32) for value in values]


@pytest.mark.parametrize(("a", "b", "alpha", "exact"), [(2, 3, 10, 4.2058), (1, 20, 20, 0)])
def test_kumaraswamy_divergence(a, b, alpha, exact):
    posterior = Kumaraswamy(*(x.expand(MANY) for x in tensors(a, b)))
    breaks, divergence = draw_breaks(posterior, alpha)
    # Draws leave out 1% of each tail, which lowers the estimate a little.
    assert divergence.item() / MANY == pytest.approx(exact, rel=0.03, abs=0.04)
    assert breaks.mean().item() == pytest.approx(posterior.mean[0].item(), abs=0.003)


def test_sticks_sum_to_one():
    assert_close(break_sticks(torch.tensor([0.2, 0.5])), torch.tensor([0.2, 0.4, 0.4]))
    assert_close(break_sticks(torch.rand(5, 199)).sum(1), torch.ones(5))


def test_gamma_divergence():
    assert nb_ntm.gamma_divergence(*tensors(1.4, 0.7), False) == pytest.approx(0.4294, abs=1e-4)
    assert nb_ntm.gamma_divergence(*tensors(2, 0.5), True) == pytest.approx(0, abs=1e-6)


def test_gamma_then_poisson_is_negative_binomial():
    shape, scale = (x.expand(MANY) for x in tensors(3, 2))
    counts = nb_ntm.draw_poisson(nb_ntm.draw_gamma(shape, scale))
    assert_close(counts, counts.round(), atol=1e-4, rtol=0)
    assert (counts.mean(), counts.var()) == pytest.approx((6, 6 * (1 + 2)), rel=0.02)


def test_gnb_adds_its_shape_to_a_count_of_mean_shape_times_dispersion(corpus):
    module = TopicModel("gnb_ntm", n_topics=2, max_epochs=1).fit(corpus).fitted_.module
    hidden = torch.zeros(1, 256)
    counts = module.activations(torch.full((MANY, 1), 0.5), hidden).double().logit() - 0.5
    dispersion = torch.nn.functional.softplus(module.dispersion(hidden)).item()
    assert counts.mean().item() == pytest.approx(0.5 * dispersion, rel=0.03)


def test_hitm_corpus_weights():
    posterior = hitm_vae.corpus_posterior(torch.tensor([5.0, 3, 2]), 20)
    assert posterior.concentration1.tolist() == [6, 4]
    assert posterior.concentration0.tolist() == [25, 22]
    breaks = Beta(*tensors([6, 4], [25, 22])).sample((MANY,))
    sampled = break_sticks(breaks).log().mean(0)
    assert_close(hitm_vae.expected_log_weights(posterior), sampled, atol=0.01, rtol=0)


def test_itm_keeps_only_topics_that_win_documents(corpus):
    model = TopicModel("itm_vae", max_epochs=5).fit(corpus)
    wins = np.bincount(model.transform(corpus.train).argmax(1), minlength=len(model.topic_word_[0]))
    assert len(wins) < 200
    assert wins.min() > 0.005 * len(corpus.train)


def test_weibull_divergence_and_draws():
    shape, mean, prior = tensors(1.7, 0.8 * math.gamma(1 + 1 / 1.7), 2.3)
    posterior = sawetm.Weibull(1 / shape.view(1, 1), mean)
    assert posterior.divergence(prior).item() == pytest.approx(1.1156, abs=1e-4)
    assert posterior.average(MANY).item() == pytest.approx(mean.item(), rel=0.01)


def test_a_documents_weibull_draws_are_independent_and_have_the_right_slope():
    def draws(power):
        torch.manual_seed(0)
        return sawetm.Weibull(power, torch.ones_like(power)).average(3)

    covariance = draws(torch.ones(20_000, 3)).T.cov()  # Of the means of three exponentials.
    assert_close(covariance, torch.eye(3) / 3, atol=0.02, rtol=0)
    assert torch.autograd.gradcheck(draws, torch.rand(4, 3).double().requires_grad_())


def test_sawetm_starts_from_the_principal_components_of_the_word_vectors(corpus):
    vectors = np.random.default_rng(0).normal(size=(80, 6)).astype("f4")
    train, options = replace(corpus, word_vectors=vectors), sawetm.SawEtmOptions(width=2)
    cut, _ = sawetm.SawEtm.word_vectors(options, Embeddings(), train, 0)
    expected = PCA(2).fit_transform(vectors)
    assert np.allclose(cut @ cut.T, expected @ expected.T, atol=1e-3)


def test_hyperminer_keeps_its_most_coherent_weights(corpus, monkeypatch):
    monkeypatch.setattr(hyperminer, "EPOCHS_PER_CHECK", 1)
    second = TopicModel("hyperminer", n_topics=(2, 5), max_epochs=2)
    fourth = clone(second).set_params(max_epochs=4)
    scores = iter([0.1, 0.2, 0.1, 0.4, 0.3, 0.2])
    monkeypatch.setattr(hyperminer, "coherence", lambda *_: next(scores))
    assert np.array_equal(*(x.fit(corpus).topic_word_[-1] for x in (second, fourth)))


def test_sawetm_parents_are_mixtures_of_their_children(corpus):
    model = TopicModel("sawetm", n_topics=(2, 5), max_epochs=2).fit(corpus)
    parents, children = model.topic_word_
    assert np.allclose(model.parent_weights_[0] @ children, parents, atol=1e-6)


def test_poincare_distance():
    points = tensors([[1, -2, 0.5]], [[3, 0.2, -1]])
    before_the_map = (x * (0.1 * x.norm()).atanh() / (0.1 * x.norm()) for x in points)
    distance = hyperminer.poincare_distance(*before_the_map)
    assert distance.item() == pytest.approx(7.0662, abs=1e-3)
    ends = [torch.randn(n, 3).double().requires_grad_() for n in (4, 2)]
    assert torch.autograd.gradcheck(hyperminer.poincare_distance, ends)


def test_transport_plan_and_gradient_equal_unrolled_sinkhorn():
    costs, upstream = (0.3 * torch.rand(4, 9)).requires_grad_(), torch.randn(4, 9)
    kernel, u = (-20 * costs).exp(), torch.ones(4)
    for _ in range(300):
        v = 1 / 9 / (u @ kernel)
        u = 1 / 4 / (kernel @ v)
    plans = transport_plan(costs, 20), u[:, None] * kernel * v
    assert_close(*plans, atol=1e-3, rtol=0)
    assert_close(*(torch.autograd.grad(x, costs, upstream) for x in plans), atol=0.02, rtol=0)


def test_transport_survives_costs_that_underflow():
    plan = transport_plan(10 * torch.rand(4, 8) + 50, 20)
    assert_close(plan.sum(1), torch.full((4,), 0.25), atol=0.01, rtol=0)


def product_of_experts_terms(model, batch, experts):
    """The negative ELBO as Srivastava and Sutton write it, for the draw that seed 1 gives."""
    mean, log_variance = model.encoder(batch).chunk(2, 1)
    posterior, k = Normal(mean, (log_variance / 2).exp()), len(experts)
    prior = Normal(0, math.sqrt((1 - 2 / k) + k / k**2))  # Laplace's, with each α at 1.
    torch.manual_seed(1)
    shares = (mean + posterior.scale * torch.randn(mean.shape)).softmax(1)
    words = model.norm(shares @ experts).softmax(1)
    torch.manual_seed(1)
    reconstruction = -(batch.dense * words.log()).sum()
    return {"reconstruction": reconstruction, "kl": kl_divergence(posterior, prior).sum()}


def test_experts_have_the_slopes_and_statistics_of_batch_normalisation(corpus):
    batch, norms = Batch.of(corpus.counts[:9]), [ShiftNorm(80), ShiftNorm(80)]
    shares, experts = torch.rand(9, 5, requires_grad=True), torch.randn(5, 80, requires_grad=True)
    fits = (
        experts_log_likelihood(batch, shares, experts, norms[0]),
        (batch.dense * norms[1](shares @ experts).log_softmax(1)).sum(),
    )
    found, expected = (
        [*torch.autograd.grad(fit, [shares, experts, x.bias]), x.running_mean, x.running_var]
        for fit, x in zip(fits, norms, strict=True)
    )
    assert_close(found, expected, rtol=1e-3, atol=1e-3)


def test_prodlda_loss_is_the_papers(corpus):
    model = prodlda.ProdLda(prodlda.ProdLdaOptions(dropout=0), Shape(9, 80, (5,), 0))
    batch = Batch.of(corpus.counts[:9])
    expected = product_of_experts_terms(model, batch, model.experts.weight.T)
    assert_close(model.loss_terms(batch), expected, rtol=1e-4, atol=0)


def test_ecrtm_loss_is_the_papers(corpus):
    model = ecrtm.Ecrtm(ecrtm.EcrtmOptions(), Shape(9, 80, (5,), 6))
    batch, costs = Batch.of(corpus.counts[:9]), torch.cdist(model.topics, model.words).square()
    kernel, u = (-20 * costs.double()).exp(), torch.ones(5).double()
    for _ in range(2000):
        v = 1 / 80 / (u @ kernel)
        u = 1 / 5 / (kernel @ v)
    expected = product_of_experts_terms(model, batch, (-costs / 0.2).softmax(0))
    expected["clustering"] = 9 * 100 * (u[:, None] * kernel * v * costs).sum().float()
    found = model.loss_terms(batch)
    assert_close(found, expected, rtol=3e-3, atol=0)
    decay = model.configure_optimizers().param_groups[1]["weight_decay"] * model.words
    ours, theirs = (torch.autograd.grad(x["clustering"], model.words)[0] for x in (found, expected))
    assert (ours + decay - theirs).norm() < 0.05 * theirs.norm()


def test_traco_context_comes_from_the_neighbouring_levels():
    levels = [torch.rand(k, 10) for k in (1, 2, 3)]
    top, middle, bottom = (level.sum(0) for level in levels)
    assert_close(traco.context(levels), [middle, top + bottom, middle])


def test_tsntm_tree_grows_and_is_pruned(corpus):
    assert tsntm.revise([1], torch.tensor([0.3, 0.3, 0.4]), 0.05) == [2, 1]
    assert tsntm.revise([2, 1], torch.tensor([0.01, 0.01, 0.01, 0.9, 0.04, 0.03]), 0.05) == [1]
    grown, pruned = (
        TopicModel("tsntm", max_epochs=2, options={"revise_every": 1, "threshold": x}).fit(corpus)
        for x in (0, 0.99)
    )
    assert grown.fitted_.hierarchy.sizes == [1, 4, 13]
    assert pruned.fitted_.hierarchy.sizes == [1, 1, 1]


def test_ntsntm_gives_every_branch_a_leaf(corpus):
    hierarchy = TopicModel("ntsntm", max_epochs=2).fit(corpus).fitted_.hierarchy
    assert set(hierarchy.parents[1]) == set(range(hierarchy.sizes[1]))
    assert hierarchy.sizes[2] < 200


def test_etm_keeps_its_word_vectors_and_ignores_length(corpus):
    first, later = (TopicModel("etm", n_topics=3, max_epochs=n).fit(corpus) for n in (1, 3))
    assert torch.equal(first.fitted_.module.topics.words, later.fitted_.module.topics.words)
    assert np.allclose(
        later.transform(corpus.counts), later.transform(3 * corpus.counts), atol=1e-5
    )


def test_cluwords_by_hand():
    similar = cluhtm.cluwords(np.array([[1, 0], [0.8, 0.6], [0, 1]], "f4"), 500, 0.7)
    assert np.allclose(similar.toarray(), [[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]])
    counts = sparse.csr_array(np.array([[2, 1, 0], [1, 0, 0], [0, 0, 1]], "f4"))
    assert np.allclose(cluhtm.cluword_idf(counts, similar), np.log10(3 / np.array([1.9, 1.7, 1])))


def test_cluhtm_shares_are_non_negative_least_squares(corpus):
    model = TopicModel("cluhtm", options={"depth": 1, "candidates": [2]}).fit(corpus)
    module = model.fitted_.module
    target = (corpus.counts[[0]] @ module.projection.numpy())[0]
    root = np.linalg.cholesky(module.gram.numpy())
    amounts, _ = optimize.nnls(root.T, np.linalg.solve(root, target))
    assert np.allclose(model.transform(corpus.counts[[0]]), amounts / amounts.sum(), atol=0.01)


def test_hlda_folds_in_with_the_alpha_that_it_estimated(corpus):
    module = hlda.Hlda(hlda.HldaOptions(epochs=30), Shape(*corpus.counts.shape, (), 0))
    with patch.object(module, "read", wraps=module.read) as read:
        module.fit(corpus.counts, None, Job())
    by_level = [level.sum() for level in module.prior.split(module.shape.sizes)]
    assert np.allclose(by_level, read.call_args.args[0].alpha)
    assert not np.allclose(by_level, module.options.alpha)


@pytest.mark.parametrize("name", ["lda", "hdp", "hlda"])
def test_fold_in_explains_a_document_made_from_one_topic(name, corpus):
    module = TopicModel(name, n_topics=4 if name == "lda" else None, max_epochs=50)
    module = module.fit(corpus).fitted_.module
    leaves = module.hierarchy().topic_word[-1]
    shares = module.doc_topic(Batch.of(sparse.csr_array(1000 * leaves)))[-1]
    assert shares.argmax(1).tolist() == list(range(len(leaves)))


@pytest.mark.parametrize(
    ("name", "settings", "job", "message"),
    [
        ("etm", {"n_topics": (2, 4)}, {}, "one level"),
        ("hdp", {"n_topics": 4}, {}, "own number of topics"),
        ("lda", {"embeddings": "file"}, {}, "no word vectors"),
        ("lda", {}, {"devices": 2}, "devices"),
    ],
)
def test_what_does_not_apply_is_refused(corpus, name, settings, job, message):
    with pytest.raises(InputError, match=message):
        TopicModel(name, **settings).fit(corpus, **job)
