"""NSEM-GMHTM's equations in plain dense float32, on the weights of the real model.

It is what the sparse path is timed against, and what the tests compare it with.
"""

from time import perf_counter

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.distributions import Categorical, Normal, kl_divergence

from topicstrata.models.nsem_gmhtm import NsemGmhtm


def dense_shares(
    model: NsemGmhtm, counts: Tensor, temperature: float = 1.0
) -> tuple[list[Tensor], Tensor]:
    """Each level's topic shares, and the KL terms."""
    systems = [torch.eye(len(w), device=w.device) - w for w in _relations(model)]
    hidden = counts
    for level, (layer, norm) in enumerate(model.encoder):
        hidden = _squash(norm, layer(hidden) if level else hidden @ layer.weight) @ systems[level]
    logits = _perceptron(model.component, hidden)
    component = _gumbel_softmax(logits, temperature) if model.training else logits.softmax(1)
    posterior = _normal(_perceptron(model.posterior, torch.cat([hidden, component], 1)))
    divergence = kl_divergence(posterior, _normal(model.prior(component))).mean(1)
    entropy = Categorical(logits=logits, validate_args=False).entropy()

    state, shares = posterior.rsample() if model.training else posterior.mean, []
    for level in reversed(range(len(systems))):
        if shares:
            state = _squash(model.upward[level], state @ model.parent_weights[level].T)
        state = state @ systems[level].inverse()
        shares.append(_squash(model.heads[level], state).softmax(1))
    return shares[::-1], (divergence + np.log(logits.shape[1]) - entropy).sum()


def dense_loss(model: NsemGmhtm, counts: Tensor, epoch: int) -> Tensor:
    shares, divergence = dense_shares(model, counts, max(0.95**epoch, 0.5))
    levels = zip(shares, model.topics.topics.split(model.shape.sizes), strict=True)
    mixtures = [theta @ (topics @ model.topics.words.T).softmax(1) for theta, topics in levels]
    fit = (counts * (sum(mixtures) / len(mixtures)).log()).sum()
    return divergence - fit + sum(w.mean() for w in _relations(model))


def dense_seconds_per_epoch(model: NsemGmhtm, counts: sparse.csr_array, n_epochs: int) -> float:
    """On the model's device."""
    rest = [p for name, p in model.named_parameters() if not name.startswith("relations")]
    optimizers = [torch.optim.RMSprop(rest, 5e-3)]
    optimizers += 2 * [torch.optim.RMSprop(model.relations.parameters(), 1e-3)]
    size, start = min(model.batch_size, counts.shape[0]), perf_counter()
    for epoch in range(n_epochs):
        order = np.random.default_rng(epoch).permutation(counts.shape[0])
        for rows in order[: len(order) // size * size].reshape(-1, size):
            batch = torch.from_numpy(counts[rows].toarray()).to(model.device)
            model.zero_grad()
            dense_loss(model, batch, epoch).backward()
            optimizers[epoch % 3].step()
            for weights in model.parent_weights:
                weights.data.clamp_(min=0)
    rest[0].cpu()  # Waits for a GPU to finish.
    return (perf_counter() - start) / n_epochs


def _relations(model: NsemGmhtm) -> list[Tensor]:
    return [level() for level in model.relations]


def _squash(norm: nn.BatchNorm1d, state: Tensor) -> Tensor:
    return nn.BatchNorm1d.forward(norm, state).tanh()


def _perceptron(layers: nn.Sequential, state: Tensor) -> Tensor:
    first, norm, last = layers
    return last(_squash(norm, first(state)))


def _gumbel_softmax(logits: Tensor, temperature: float) -> Tensor:
    uniform = torch.rand(logits.T.shape, device=logits.device).T  # As the model orders its draws.
    return ((logits - (-uniform.log()).log()) / temperature).softmax(1)


def _normal(halves: Tensor) -> Normal:
    mean, log_variance = halves.chunk(2, 1)
    return Normal(mean, (log_variance / 2).exp(), validate_args=False)
