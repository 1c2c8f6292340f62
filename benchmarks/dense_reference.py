"""NSEM-GMHTM's arithmetic in plain dense float32, on the weights of the real model.

It is what the sparse path is timed against, and what the tests compare it with.
"""

from time import perf_counter

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.distributions import Categorical, Normal, kl_divergence
from torch.nn.functional import gumbel_softmax

from topicstrata.models.nsem_gmhtm import NsemGmhtm


def dense_shares(model: NsemGmhtm, counts: Tensor) -> tuple[list[Tensor], Tensor]:
    """Each level's topic shares, and the KL terms."""
    systems = [torch.eye(len(w)) - w for w in model.relation_weights()]
    hidden = counts
    for level, (layer, squash) in enumerate(model.encoder):
        hidden = squash(layer(hidden) if level else hidden @ layer.weight) @ systems[level]
    logits = torch.nn.Sequential(*model.component)(hidden)
    component = gumbel_softmax(logits, 0.5) if model.training else logits.softmax(1)
    posterior = _normal(torch.nn.Sequential(*model.posterior)(torch.cat([hidden, component], 1)))
    divergence = kl_divergence(posterior, _normal(model.prior(component))).mean(1)
    divergence = divergence + np.log(logits.shape[1]) - Categorical(logits=logits).entropy()

    state, shares = posterior.rsample() if model.training else posterior.mean, []
    for level in reversed(range(len(systems))):
        if shares:
            state = model.upward[level](state @ model.parent_weights[level].T)
        state = state @ systems[level].inverse()
        shares.append(model.heads[level](state).softmax(1))
    return shares[::-1], divergence.sum()


def dense_seconds_per_epoch(model: NsemGmhtm, counts: sparse.csr_array, n_epochs: int) -> float:
    rest = [p for name, p in model.named_parameters() if not name.startswith("relations")]
    optimizers = [torch.optim.RMSprop(rest, 5e-3)]
    optimizers += 2 * [torch.optim.RMSprop(model.relations.parameters(), 1e-3)]
    size, start = model.batch_size, perf_counter()
    for epoch in range(n_epochs):
        order = np.random.default_rng(epoch).permutation(counts.shape[0])
        for rows in order[: len(order) // size * size].reshape(-1, size):
            batch = torch.from_numpy(counts[rows].toarray())
            shares, divergence = dense_shares(model, batch)
            topic_word = (model.topics.topics @ model.topics.words.T).softmax(1)
            probabilities = torch.cat(shares, 1) @ topic_word / len(shares)
            sparsity = sum(w.mean() for w in model.relation_weights())
            model.zero_grad()
            (divergence + sparsity - (batch * probabilities.log()).sum()).backward()
            optimizers[epoch % 3].step()
            model.on_train_batch_end()
    return (perf_counter() - start) / n_epochs


def _normal(halves: Tensor) -> Normal:
    mean, log_variance = halves.chunk(2, 1)
    return Normal(mean, (log_variance / 2).exp(), validate_args=False)
