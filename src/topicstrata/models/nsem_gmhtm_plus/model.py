"""NSEM-GMHTM+: the paper's generative idea, trained in seconds to topics that read well."""

import math
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import Corpus
from topicstrata.data.vectors import Embeddings
from topicstrata.hierarchy import Hierarchy
from topicstrata.metrics.coherence import N_TOP
from topicstrata.models.core import sparse as products
from topicstrata.models.core.base import Job, Shape, WordVectors, arrays
from topicstrata.models.core.layers import EmbeddedTopics
from topicstrata.models.core.neural import NeuralModel
from topicstrata.models.core.relations import propagate
from topicstrata.models.nsem_gmhtm_plus import scaling
from topicstrata.models.nsem_gmhtm_plus.clustering import directions, group_means, k_means
from topicstrata.models.nsem_gmhtm_plus.encoder import Encoder, MixturePrior
from topicstrata.models.nsem_gmhtm_plus.lists import WordLists
from topicstrata.models.nsem_gmhtm_plus.options import PlusOptions
from topicstrata.models.nsem_gmhtm_plus.pairs import PairScores
from topicstrata.models.nsem_gmhtm_plus.structure import Structure

SETTLING = 0.3  # The share of training after which the tree is built for good.
STEPS_PER_RATING = 4
FIRST_SOFTNESS, LAST_SOFTNESS = 0.8, 0.1  # Of the cut between listed and unlisted words, in nats.
SAMPLE_SIZE = 20_000  # Documents that k-means sees.
START_LENGTH = math.sqrt(8)  # Of the word and topic embeddings.
PRETRAINED_AXES, PRETRAINED_WEIGHT = 64, 0.5
SHARPNESS, NOISE, KL_WEIGHT = 2.0, 0.3, 0.2
ENCODER_TOKENS = 20  # In refinement, the encoder's shares count as this many tokens.


class NsemGmhtmPlus(NeuralModel):
    options_type = PlusOptions
    everyday: Tensor  # (n_words, 1): the corpus's own distribution of words.

    def __init__(self, options: PlusOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        n_topics, n_leaves = sum(shape.sizes), shape.sizes[-1]
        n_components = options.components or scaling.n_components(n_leaves)
        self.encoder = Encoder(shape.n_words, n_leaves, options.word_dropout)
        self.prior = MixturePrior(n_components if options.gmm else 1, n_leaves)
        self.prior.requires_grad_(bool(options.gmm))
        self.structure = Structure(shape.sizes)
        self.topics = EmbeddedTopics(n_topics, shape.n_words, shape.vector_width)
        self.word_bias = nn.Parameter(torch.zeros(shape.n_words, 1))
        self.register_buffer("everyday", torch.zeros(shape.n_words, 1))
        self.lists = WordLists(n_topics, shape.n_words)

    @classmethod
    def choose_sizes(
        cls, requested: tuple[int, ...] | None, counts: sparse.csr_array
    ) -> tuple[int, ...]:
        return requested or scaling.sizes(counts.shape[0], counts.shape[1], counts.nnz)

    @classmethod
    def word_vectors(
        cls, options: PlusOptions, embeddings: Embeddings, train: Corpus, seed: int
    ) -> WordVectors:
        """Those of the corpus, joined to the main axes of any others."""
        source = embeddings.source(train) if options.pwe else "corpus"
        others = None if source == "corpus" else embeddings.vectors(train, seed)
        learned = Embeddings("corpus", width=embeddings.width).vectors(train, seed)
        vectors = directions(torch.from_numpy(learned))
        if others is not None:
            unit = directions(torch.from_numpy(others))
            main = normalize(unit @ torch.linalg.eigh(unit.T @ unit)[1][:, -PRETRAINED_AXES:])
            vectors = normalize(torch.cat([vectors, PRETRAINED_WEIGHT * main], 1))
        return vectors.numpy(), source

    @property
    def batch_size(self) -> int:
        n_documents = self.shape.n_documents
        return min(n_documents, self.options.batch_size or scaling.batch_size(n_documents))

    @property
    def n_epochs(self) -> int:
        return self.options.epochs or scaling.n_epochs(self.shape.n_documents // self.batch_size)

    def fit(self, counts: sparse.csr_array, word_vectors: np.ndarray | None, job: Job) -> None:
        self.pairs = PairScores(counts, sum(self.shape.sizes) * N_TOP)
        self.sample = Batch.of(counts[torch.randperm(counts.shape[0])[:SAMPLE_SIZE].numpy()])
        self.n_steps = self.n_epochs * (counts.shape[0] // self.batch_size)
        super().fit(counts, word_vectors, job)
        del self.pairs, self.sample

    def initialize(self, counts: sparse.csr_array, word_vectors: Tensor | None) -> None:
        assert word_vectors is not None
        frequency = self.pairs.cooccurrence.frequency.clamp(min=1)
        self.lists.aim_for(self.options.uniqueness, frequency)
        self.encoder.idf[:] = ((counts.shape[0] + 1) / frequency).log()
        self.everyday[:, 0] = normalize(torch.from_numpy(counts.sum(0)) + 0.1, 1, 0)
        self.word_bias[:] = self.everyday.log() / 2
        centres = torch.randn(self.shape.sizes[-1], self.shape.vector_width)
        if self.options.clustered_start:
            documents = products.sparse_product(self.encoder.features(self.sample), word_vectors)
            centres = k_means(directions(documents), len(centres)) + 1e-3 * centres
        self.topics.words[:] = START_LENGTH * word_vectors
        self.topics.topics[self.structure.leaves] = START_LENGTH * normalize(centres)
        self.encoder.linear.weight[:] = word_vectors @ normalize(centres).T

    def on_train_batch_start(self, batch: Batch, batch_index: int) -> None:
        if self.global_step in (0, int(SETTLING * self.n_steps)):
            self.arrange(self.sample.to(self.device))
            if self.trainer.world_size > 1:  # Each process drew its own k-means starts.
                self.load_state_dict(self.trainer.strategy.broadcast(self.state_dict()))
        self.must_rate = self.global_step % STEPS_PER_RATING == 0

    @torch.no_grad()
    def arrange(self, sample: Batch) -> None:
        """Build the tree, the parents and the mixture around the leaves as they are now."""
        evidence = self.encoder.linear(self.encoder.features(sample))
        evidence = (evidence - evidence.mean(0)) / (evidence.std(0) + 1e-6)
        shares = self.leaf_shares(evidence).nan_to_num()  # A diverged run is stopped by its loss.
        self.structure.grow(shares)
        for level in reversed(self.structure.levels[:-1]):
            self.topics.topics[level] = self.structure.child_shares()[level] @ self.topics.topics
        if self.options.gmm:
            self.prior.means[:] = group_means(shares.sqrt(), evidence, len(self.prior.means))
        joint = products.transposed_product(sample.with_counts(sample.counts.sign()), shares)
        self.lists.observe(joint, len(sample), self.options.aboutness, self.structure)

    def logits(self) -> Tensor:
        return self.topics.logits().add_(self.word_bias)

    def leaf_shares(self, latent: Tensor) -> Tensor:
        """θ = softmax(z·(I − W)⁻¹), sharpened."""
        if self.options.nsem:
            leaves = self.structure.leaves
            latent = propagate(latent, self.structure.relations[leaves, leaves])
        return (SHARPNESS * latent).softmax(1)

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        logits = self.logits()
        terms = {"word_lists": -batch.counts.sum() * self.list_reward(logits)}
        mean, divergence = self.prior(self.encoder(batch))
        shares = self.structure.add_up(self.leaf_shares(mean + NOISE * torch.randn_like(mean)))
        damped = batch.counts ** (1 - self.options.damping)
        words = batch.with_counts(damped * (batch.counts.sum() / damped.sum()))
        *upper, leaves = logits.softmax(0).split(self.shape.sizes, 1)
        terms["reconstruction"] = -products.log_likelihood(words, shares[-1], leaves)
        for level, word_topic in enumerate(upper):
            blend = word_topic.lerp(self.everyday, self.options.background)
            terms[f"reconstruction_{level}"] = -products.log_likelihood(words, shares[level], blend)
        return terms | {"kl": KL_WEIGHT * divergence}

    def list_reward(self, logits: Tensor) -> Tensor:
        """Per token. Each level has the same weight, however many topics it has."""
        progress = self.global_step / self.n_steps
        softness = FIRST_SOFTNESS * (LAST_SOFTNESS / FIRST_SOFTNESS) ** progress
        if self.must_rate:
            affinity = self.lists.rate(logits.detach(), softness, self.pairs, self.structure)
            if self.options.nsem:
                self.structure.relate(affinity)
        levels = self.lists(logits, softness).split(self.shape.sizes)
        weight = self.options.coherence * min(1, progress / SETTLING)
        return weight * torch.stack([level.mean() for level in levels]).sum()

    def configure_optimizers(self) -> OptimizerLRScheduler:
        rate = self.options.learning_rate
        groups: Any = [
            {"params": [self.topics.topics, self.word_bias, self.prior.means]},
            {"params": [self.topics.words, self.encoder.linear.weight]},
        ]
        optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        cycle = torch.optim.lr_scheduler.OneCycleLR(
            optimizer,
            max_lr=[rate, rate / 2],
            total_steps=max(self.n_steps, 10),
            pct_start=0.15,
            cycle_momentum=False,
            final_div_factor=10,
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": cycle, "interval": "step"}}

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        shares = guess = self.leaf_shares(self.prior(self.encoder(batch))[0])
        for _ in range(self.options.refinements):
            explained = products.expected_counts(batch, shares, self.leaf_words)
            shares = explained.add_(guess, alpha=ENCODER_TOKENS)  # The next step ignores its scale.
        return self.structure.add_up(shares / shares.sum(1, keepdim=True))

    @cached_property
    def leaf_words(self) -> Tensor:
        """(n_words, n_leaves), for a fitted model."""
        return self.logits()[:, self.structure.leaves].softmax(0).detach()

    def clusters(self, batch: Batch) -> Tensor | None:
        return self.prior.log_joint(self.encoder(batch)).softmax(1) if self.options.gmm else None

    def hierarchy(self) -> Hierarchy:
        levels, children = self.structure.levels, self.structure.child_shares()
        return Hierarchy(
            arrays(self.logits().softmax(0).T.split(self.shape.sizes)),
            arrays(children[step] for step in pairwise(levels)),
            arrays(self.structure.relations[x, x] for x in levels) if self.options.nsem else None,
        )
