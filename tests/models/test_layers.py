import pytest
import torch
from scipy import stats
from torch.testing import assert_close

from topicstrata.models.core.gaussian import draw_category, draw_gaussian, plain_draw
from topicstrata.models.core.optimizers import fused_rmsprop
from topicstrata.models.core.relations import Relations, propagate, residual


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def test_fused_gaussian_equals_torch_distributions():
    posterior, prior = (torch.randn(7, 10, requires_grad=True) for _ in range(2))
    upstream = torch.randn(7, 5), torch.tensor(0.3)
    torch.manual_seed(1)
    ours = draw_gaussian(posterior, prior)
    torch.manual_seed(1)
    theirs = plain_draw(posterior, prior, torch.randn(7, 5))
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(x, (posterior, prior), upstream) for x in (ours, theirs)))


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
