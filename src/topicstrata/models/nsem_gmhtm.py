"""NSEM-GMHTM (Chen, Mao, Lu and Rao, ACL 2023). Equation numbers are the paper's."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from scipy import sparse
from torch import Tensor, nn

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import NO_VECTORS, Shape, WordVectors, arrays
from topicstrata.models.core.gaussian import draw_category, draw_gaussian, gaussian_mean
from topicstrata.models.core.layers import EmbeddedTopics, SparseLinear, fast_products, linear
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.optimizers import fused_rmsprop
from topicstrata.models.core.relations import Relations, inverse_of, propagate, residual
from topicstrata.models.core.sparse import log_likelihood
from topicstrata.models.core.squash import Perceptron, Squash

EPOCHS_PER_CYCLE = 3  # One for all weights but W, then two for W alone.
VECTOR_WIDTH = 300  # Of the word embeddings, when they start at random.


@dataclass
class NsemGmhtmOptions(NeuralOptions):
    epochs: int | None = 2000
    relation_learning_rate: float = 1e-3
    hidden: int = 300
    components: int = 10
    likelihood_per_level: bool = False  # Score each level alone (Eq. 19), not their mean (Eq. 17).
    gmm: bool = True  # The Gaussian-mixture prior.
    pwe: bool = True  # Pretrained word embeddings.
    nsem: bool = True  # The structural equations.


class NsemGmhtm(NeuralModel):
    options_type = NsemGmhtmOptions
    temperature: Tensor  # A number would be compiled into a graph as a constant.

    def __init__(self, options: NsemGmhtmOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        sizes, leaves = shape.sizes, shape.sizes[-1]
        components = options.components if options.gmm else 0
        first = SparseLinear(shape.n_words, sizes[0], bias=False)
        layers = [first, *(linear(*widths, bias=False) for widths in pairwise(sizes))]
        self.encoder = nn.ModuleList(map(nn.Sequential, layers, map(Squash, sizes)))
        self.posterior = Perceptron(leaves + components, options.hidden, 2 * leaves)  # Eq. 12
        if options.gmm:
            self.component = Perceptron(leaves, options.hidden, components)  # Eq. 11
            self.prior = linear(components, 2 * leaves)  # Eqs. 1–3
        self.relations = nn.ModuleList(Relations(size) for size in sizes if options.nsem)  # W
        self.parent_weights = nn.ParameterList(  # M
            torch.rand(parents, children) / math.sqrt(children)
            for parents, children in pairwise(sizes)
        )
        self.upward = nn.ModuleList(map(Squash, sizes[:-1]))
        self.heads = nn.ModuleList(map(Squash, sizes))
        self.topics = EmbeddedTopics(sum(sizes), shape.n_words, shape.vector_width or VECTOR_WIDTH)
        self.register_buffer("temperature", torch.ones(()), persistent=False)
        # What follows from the weights that an epoch leaves alone: φ, or each W and its A⁻¹.
        self._fixed_word_topic: Tensor | None = None
        self._fixed_relations: list[Tensor] = []
        self._fixed_inverses: list[Tensor] = []

    @classmethod
    def word_vectors(cls, options: NsemGmhtmOptions, *sources: Any) -> WordVectors:
        return super().word_vectors(options, *sources) if options.pwe else NO_VECTORS

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        if word_vectors is not None:
            self.topics.words.copy_(word_vectors)

    def encode(self, batch: Batch, relations: list[Tensor]) -> Tensor:
        """The finest level's hidden state h (Eqs. 8–10)."""
        hidden: Any = batch
        for level, layer in enumerate(self.encoder):
            hidden = layer(hidden)
            if relations:
                hidden = residual(hidden, relations[level])
        return hidden

    def decode(self, state: Tensor, relations: list[Tensor]) -> list[Tensor]:
        """Each level's topic shares θ, from z (Eqs. 13–15)."""
        shares: list[Tensor] = []
        inverses = self._fixed_inverses or [inverse_of(weights) for weights in relations]
        for level in reversed(range(len(self.heads))):
            if shares:
                state = self.upward[level](state @ self.parent_weights[level].T)
            if relations:
                state = propagate(state, relations[level], inverses[level])
            shares.insert(0, self.heads[level](state).softmax(1))
        return shares

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        relations = self.relation_weights()
        terms, prior = {}, None
        with fast_products(self):
            hidden = self.encode(batch, relations)
        if self.options.gmm:
            choice, terms["kl_component"] = draw_category(self.component(hidden), self.temperature)
            hidden = torch.cat([hidden, choice.to(hidden.dtype)], 1)
            prior = self.prior(choice)
        latent, divergence = draw_gaussian(self.posterior(hidden), prior)
        terms["kl_latent"] = divergence / latent.shape[1]
        terms["reconstruction"] = -self.fit_of(batch, self.decode(latent, relations))
        if relations:
            terms["relation_sparsity"] = torch.stack([w.mean() for w in relations]).sum()
        return terms

    def fit_of(self, batch: Batch, shares: list[Tensor]) -> Tensor:
        """The log-likelihood of the batch's words."""
        word_topic = self.topics() if self._fixed_word_topic is None else self._fixed_word_topic
        if self.options.likelihood_per_level:
            levels = zip(shares, word_topic.split(self.shape.sizes, 1), strict=True)
            return torch.stack([log_likelihood(batch, *level) for level in levels]).sum()
        return log_likelihood(batch, torch.cat(shares, 1) / len(shares), word_topic)

    def relation_weights(self) -> list[Tensor]:
        return self._fixed_relations or [level() for level in self.relations]

    @property
    def n_epochs(self) -> int:
        # Without W there are no epochs for it, and the other weights get as many updates as ever.
        return math.ceil(self.options.epochs / (1 if self.options.nsem else EPOCHS_PER_CYCLE))

    def configure_optimizers(self) -> torch.optim.Optimizer:
        rest = [p for name, p in self.named_parameters() if not name.startswith("relations")]
        for_relations = {
            "params": self.relations.parameters(),
            "lr": self.options.relation_learning_rate,
        }
        return fused_rmsprop([{"params": rest}, for_relations], self.options.learning_rate)

    def on_train_epoch_start(self) -> None:
        super().on_train_epoch_start()
        self.temperature.fill_(max(0.95**self.current_epoch, 0.5))
        relations_turn = self.options.nsem and self.current_epoch % EPOCHS_PER_CYCLE > 0
        if relations_turn and self._fixed_word_topic is not None:
            return
        self._forget_fixed()
        self.requires_grad_(not relations_turn)
        self.relations.requires_grad_(relations_turn)
        if relations_turn:
            self._fixed_word_topic = self.topics()
        else:
            self._fixed_relations = self.relation_weights()
            self._fixed_inverses = [inverse_of(weights) for weights in self._fixed_relations]

    def on_train_end(self) -> None:
        super().on_train_end()
        self._forget_fixed()

    def _forget_fixed(self) -> None:
        self._fixed_word_topic, self._fixed_relations, self._fixed_inverses = None, [], []

    def on_train_batch_end(self, *_: Any) -> None:
        if self._fixed_word_topic is None:
            for weights in self.parent_weights:
                weights.data.clamp_(min=0)

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        relations = self.relation_weights()
        hidden = self.encode(batch, relations)
        if self.options.gmm:
            hidden = torch.cat([hidden, self.component(hidden).softmax(1)], 1)
        return self.decode(gaussian_mean(self.posterior(hidden)), relations)

    @property
    def has_clusters(self) -> bool:
        return self.options.gmm

    def clusters(self, batch: Batch) -> Tensor:
        return self.component(self.encode(batch, self.relation_weights())).softmax(1)

    def hierarchy(self) -> Hierarchy:
        return Hierarchy(
            arrays(self.topics().T.split(self.shape.sizes)),
            arrays(self.parent_weights),
            arrays(self.relation_weights()) or None,
        )


MODEL = NsemGmhtm
