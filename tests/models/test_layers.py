import pytest
import torch
from scipy import stats
from torch.distributions import Normal, kl_divergence
from torch.testing import assert_close

from topicstrata.models.core.gaussian import draw_category, draw_gaussian, plain_draw
from topicstrata.models.core.layers import over_words
from topicstrata.models.core.optimizers import fused_rmsprop
from topicstrata.models.core.relations import Relations, propagate, residual
from topicstrata.models.core.squash import Squash


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("draw", [draw_gaussian, lambda q, p: plain_draw(q, p, torch.randn(7, 5))])
def test_a_gaussian_equals_torch_distributions(draw):
    posterior, prior = (torch.randn(7, 10, requires_grad=True) for _ in range(2))
    upstream = torch.randn(7, 5), torch.tensor(0.3)
    torch.manual_seed(1)
    ours = draw(posterior, prior)
    torch.manual_seed(1)
    q, p = (Normal(x[:, :5], (x[:, 5:] / 2).exp()) for x in (posterior, prior))
    theirs = q.rsample(), kl_divergence(q, p).sum()
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(x, (posterior, prior), upstream) for x in (ours, theirs)))


@pytest.mark.parametrize("shape", [(512, 64), (251, 301), (3, 11_000)])
def test_fused_squash_equals_batch_normalisation_and_tanh(shape):
    ours, theirs = Squash(shape[1]), torch.nn.BatchNorm1d(shape[1], dtype=torch.float64)
    ours.weight.data.normal_(std=4), ours.bias.data.normal_()
    theirs.load_state_dict(ours.state_dict())
    x, upstream = torch.randn(shape).add(50).requires_grad_(), torch.randn(shape)
    y, expected = ours(x), theirs(x.double()).tanh().float()
    assert y.grad_fn.name() == "_FusedBackward"
    gradients = (
        torch.autograd.grad(out, (x, layer.weight, layer.bias), upstream)
        for out, layer in [(y, ours), (expected, theirs)]
    )
    for own, exact in zip(
        (y, ours.running_mean, ours.running_var, *next(gradients)),
        (expected, theirs.running_mean, theirs.running_var, *next(gradients)),
        strict=True,
    ):
        assert (own - exact).norm() < 1e-3 * exact.norm()


def test_fused_squash_saturates_as_tanh_does_and_keeps_a_nan():
    x = torch.linspace(-1, 1, 40_000)[:, None].repeat(1, 2)
    x[7, 1] = torch.nan
    layer = Squash(2)
    layer.weight.data[:] = 8
    exact = (8 * x[:, 0].double() / (x[:, 0].double().var(correction=0) + 1e-5).sqrt()).tanh()
    assert_close(layer(x)[:, 0], exact.float(), atol=2e-5, rtol=0)
    assert layer(x)[:, 1].isnan().all()


def test_softmax_over_words_equals_torchs():
    logits, upstream = (30 * torch.randn(40, 5)).requires_grad_(), torch.randn(40, 5)
    ours, theirs = over_words(logits), logits.softmax(0)
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(x, logits, upstream) for x in (ours, theirs)))


def test_categories_are_drawn_with_their_probabilities():
    p = torch.tensor([0.7, 0.2, 0.1])
    draws, divergence = draw_category(p.log().expand(20_000, 3), temperature=0.5)
    assert_close(draws.argmax(1).bincount() / 20_000, p, atol=0.01, rtol=0)
    assert divergence / 20_000 == pytest.approx(stats.entropy(p, [1 / 3] * 3), rel=1e-3)


def test_propagation_solves_the_structural_equations():
    causes = torch.randn(6, 4, requires_grad=True)
    weights = (0.2 * torch.rand(4, 4)).requires_grad_()
    ours, theirs = propagate(causes, weights), causes @ (torch.eye(4) - weights).inverse()
    assert_close(residual(ours, weights), causes)
    gradients = (torch.autograd.grad(x.sin().sum(), (causes, weights)) for x in (ours, theirs))
    assert_close(*gradients)


def test_relations_are_symmetric_non_negative_and_hollow():
    layer = Relations(5)
    layer.weight.data.normal_()
    weights = layer()
    assert_close(weights, weights.T)
    assert (weights >= 0).all()
    assert not weights.diag().any()


def test_fused_rmsprop_follows_torch_rmsprop():
    ours, theirs = (torch.linspace(-1, 2, 9, requires_grad=True) for _ in range(2))
    optimizers = fused_rmsprop([ours], 5e-3), torch.optim.RMSprop([theirs], 5e-3)
    for weight, optimizer in zip((ours, theirs), optimizers, strict=True):
        for _ in range(30):
            optimizer.zero_grad()
            weight.sin().sum().backward()
            optimizer.step()
    assert_close(ours, theirs)
