"""TraCo (Wu et al., 2024): transport plans between levels, and a context-aware decoder."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Shape, arrays
from topicstrata.models.core.gaussian import dirichlet_like, draw_gaussian, gaussian_mean
from topicstrata.models.core.layers import fast_products, linear, softplus_encoder
from topicstrata.models.core.neural import NeuralModel, NeuralOptions
from topicstrata.models.core.sparse import softmax_log_likelihood
from topicstrata.models.core.transport import transport_plan

TEMPERATURE, SHARPNESS = 0.1, 20.0
CONTEXT_WORDS, CONTEXT_WEIGHT = 20, 5.0


@dataclass
class TracoOptions(NeuralOptions):
    epochs: int | None = 200
    batch_size: int | None = 200
    learning_rate: float = 2e-3
    hidden: int = 300
    width: int = 200
    # The released code pays for the lowest plan alone; its configuration says 20 × their mean.
    configured_transport: bool = False


def context(topic_word: list[Tensor]) -> list[Tensor]:
    """Per level, (n_words,): how strongly the levels above and below it list each word."""
    listed = []
    for level in topic_word:
        weights, words = level.detach().topk(min(CONTEXT_WORDS, level.shape[1]), sorted=False)
        listed.append(level.new_zeros(level.shape[1]).index_add(0, words.ravel(), weights.ravel()))
    padded = [torch.zeros_like(listed[0]), *listed, torch.zeros_like(listed[0])]
    return [above + below for above, below in zip(padded, padded[2:], strict=False)]


class Traco(NeuralModel):
    options_type = TracoOptions
    has_one_graph = False  # Sinkhorn's loop runs until it converges.
    takes_word_vectors = False

    def __init__(self, options: TracoOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.encoder = softplus_encoder(shape.n_words, options.hidden, shape.sizes[-1])
        self.words, self.topics = (
            nn.Parameter(normalize(torch.randn(n, options.width)))
            for n in (shape.n_words, sum(shape.sizes))
        )
        self.word_biases = linear(shape.n_words, len(shape.sizes), bias=False).weight
        self.norms = nn.ModuleList(nn.BatchNorm1d(shape.n_words, affine=False) for _ in shape.sizes)

    def topic_word(self) -> list[Tensor]:
        """Per level, a softmax over the topics of −‖T − E‖², in which ‖E‖² cancels."""
        with fast_products(self):
            products = (2 / TEMPERATURE * self.topics) @ self.words.T
        logits = products - self.topics.square().sum(1, keepdim=True) / TEMPERATURE
        return [level.softmax(0) for level in logits.split(self.shape.sizes)]

    def dependencies(self) -> tuple[list[Tensor], list[Tensor]]:
        """Per step down, each child's distribution over parents, and the plan's cost."""
        weights, costs = [], []
        for parents, children in pairwise(self.topics.split(self.shape.sizes)):
            distances = torch.cdist(parents, children).square()
            plan = transport_plan(distances, SHARPNESS)
            weights.append(len(children) * plan)
            costs.append((plan * distances).sum())
        return weights, costs

    def shares(self, latent: Tensor, dependencies: list[Tensor]) -> list[Tensor]:
        shares = [latent.softmax(1)]
        for weights in reversed(dependencies):
            shares.insert(0, shares[0] @ weights.T)
        return shares

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        posterior = self.encoder(batch)
        latent, divergence = draw_gaussian(posterior, dirichlet_like(posterior))
        (dependencies, costs), topic_word = self.dependencies(), self.topic_word()
        fits = []
        levels = zip(
            self.shares(latent, dependencies), topic_word, context(topic_word), strict=True
        )
        for level, (shares, topics, nearby) in enumerate(levels):
            bias = (CONTEXT_WEIGHT * nearby).where(nearby > 0, self.word_biases[level])
            fits.append(softmax_log_likelihood(batch, self.norms[level](shares @ topics) + bias))
        terms = {"reconstruction": -torch.stack(fits).mean(), "kl": divergence}
        if costs:
            cost = (
                20 * torch.stack(costs).mean() if self.options.configured_transport else costs[-1]
            )
            terms["transport"] = len(batch) * cost
        return terms

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return self.shares(gaussian_mean(self.encoder(batch)), self.dependencies()[0])

    def hierarchy(self) -> Hierarchy:
        topic_word = [normalize(level + 1e-30, p=1, eps=0) for level in self.topic_word()]
        return Hierarchy(arrays(topic_word), arrays(self.dependencies()[0]))


MODEL = Traco
