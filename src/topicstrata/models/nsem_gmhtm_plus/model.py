"""NSEM-GMHTM+: a mixture finds the tree and places documents, and training gives topics words."""

import zlib
from dataclasses import replace

import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.metrics.coherence import N_TOP
from topicstrata.models.core.base import Model, Shape
from topicstrata.models.core.job import Job, Task
from topicstrata.models.core.layers import over_words
from topicstrata.models.core.neural import NeuralModel
from topicstrata.models.core.sparse import log_likelihood
from topicstrata.models.core.training import own_device
from topicstrata.models.nsem_gmhtm_plus.fitted import FittedPlus
from topicstrata.models.nsem_gmhtm_plus.lists import WordLists
from topicstrata.models.nsem_gmhtm_plus.mixture import Mixture
from topicstrata.models.nsem_gmhtm_plus.options import PlusOptions
from topicstrata.models.nsem_gmhtm_plus.pairs import PairScores
from topicstrata.models.nsem_gmhtm_plus.sample import Sample, thinned, without_excess_copies
from topicstrata.models.nsem_gmhtm_plus.structure import refined
from topicstrata.models.nsem_gmhtm_plus.topics import joined
from topicstrata.models.nsem_gmhtm_plus.tree import Tree, find_tree

FEWEST_STEPS, MOST_STEPS = 120, 240  # Lists that must share out scarce words take the most.
STEPS_PER_RATING = 4
BATCHES_PER_EPOCH, SMALLEST_BATCH, LARGEST_BATCH = 30, 128, 4096
FEWEST_DOCUMENTS = 32  # To train on, even if they are copies.
WARM_UP = 0.3  # The share of training over which the rewards for lists grow to their weights.
FIRST_SOFTNESS, LAST_SOFTNESS = 0.8, 0.1  # Of the cut between listed and unlisted words, in nats.
LIST_WEIGHT = 3.3  # Of aboutness and uniqueness.
BETAS = 0.2, 0.85  # Adam's usual memory is too long for so few steps.


class NsemGmhtmPlus(FittedPlus, NeuralModel):
    takes_document_vectors = takes_themes = True
    has_one_graph = False  # The softness and the rewards' weight change with each step.

    def __init__(self, options: PlusOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.lists = WordLists(sum(shape.sizes), shape.n_words)
        self.pairs: PairScores | None = None  # Only while it trains.

    @classmethod
    def learn(cls, task: Task, job: Job) -> tuple[Model, str]:
        options, embeddings = task.options, task.embeddings
        n_leaves = task.sizes[-1] if task.sizes else 0
        source = embeddings.source(task.train) if options.pwe else "corpus"
        others = None if source == "corpus" else embeddings.vectors(task.train, job.seed)

        train = without_excess_copies(task.train, max(n_leaves, FEWEST_DOCUMENTS))
        device = own_device(job)
        sample = Sample.of(train, task.themes, options.longest, device)
        tree = find_tree(sample, task.sizes, options.gmm)
        learned = sample.word_axes()[:, : embeddings.width]
        vectors = joined(learned, None if others is None else torch.from_numpy(others).to(device))
        shape = Shape(len(train), len(vectors), tree.sizes, vectors.shape[1], len(sample.centre))
        model = cls(options, shape).to(device)
        model.start(sample, tree, vectors)
        model.pairs = PairScores(sample.corpus.counts, sum(tree.sizes) * N_TOP)
        # A checkpoint's topics belong to its tree, and another device may round to another one.
        checksum = zlib.crc32(tree.leaves.numpy(force=True).tobytes())
        del sample  # Training has better uses for its memory.
        model.fit(train.counts, None, replace(job, identity={**job.identity, "tree": checksum}))
        model.pairs = None
        return model, source

    @torch.no_grad()
    def start(self, sample: Sample, tree: Tree, word_vectors: Tensor) -> None:
        """Set all that follows from the tree."""
        options, leaves = self.options, Mixture(sample, tree.leaves)
        holders = sample.holders(tree.leaves)
        self.placement.set(leaves, tree.subjects)
        self.familiar.set(leaves, holders)
        ancestors = [tree.dendrogram.cut(size) for size in tree.sizes]
        self.structure.set(ancestors, normalize(leaves.groups.sizes, 1, 0))
        self.cluster_of[:] = tree.dendrogram.cut(options.components or tree.sizes[-2:][0])

        frequency = holders.sum(1).clamp(min=1)
        self.lists.aim_for(options.uniqueness, frequency)
        self.lists.observe(holders, len(sample), self.structure)
        self.lists.favour(sample.seeds, self.structure)
        telling = leaves.groups.words * ((len(sample) + 1) / frequency).log()[:, None]
        by_topic = torch.cat(self.structure.add_up(telling), 1) if options.clustered_start else None
        totals = torch.from_numpy(sample.corpus.counts.sum(0)).to(word_vectors)
        self.topics.set(word_vectors, totals, by_topic)

    @property
    def batch_size(self) -> int:
        n_documents = self.shape.n_documents
        usual = min(max(n_documents // BATCHES_PER_EPOCH, SMALLEST_BATCH), LARGEST_BATCH)
        return min(n_documents, self.options.batch_size or usual)

    @property
    def n_epochs(self) -> int:
        n_steps = FEWEST_STEPS + (MOST_STEPS - FEWEST_STEPS) * self.lists.contest
        return self.options.epochs or max(1, round(n_steps / self._steps_per_epoch))

    @property
    def _steps_per_epoch(self) -> int:
        return self.shape.n_documents // self.batch_size

    @property
    def _progress(self) -> float:
        return self.global_step / (self.n_epochs * self._steps_per_epoch)

    @property
    def _softness(self) -> float:
        return FIRST_SOFTNESS * (LAST_SOFTNESS / FIRST_SOFTNESS) ** self._progress

    def on_train_start(self) -> None:
        super().on_train_start()
        assert self.pairs is not None
        self.pairs.move_to(self.device)

    @torch.no_grad()
    def on_train_batch_start(self, batch: Batch, batch_index: int) -> None:
        """The updates that follow no gradient: the lists' rewards, W, and the price of a word."""
        assert self.pairs is not None
        if self.global_step % STEPS_PER_RATING == 0:
            logits = self.topics.logits()
            affinity = self.lists.rate(logits, self._softness, self.pairs, self.structure)
            self.lists.steer_price()
            if self.options.nsem:
                self.structure.relate(affinity)

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        logits, options = self.topics.logits(), self.options
        levels = self.lists(logits, self._softness).split(self.shape.sizes, 1)
        rewards = torch.stack([level.mean(1) for level in levels]).sum(0)  # Levels weigh alike.
        rewards = rewards * batch.counts.sum() * min(1, self._progress / WARM_UP)
        coherence, aboutness, uniqueness = rewards
        return {
            "reconstruction": self._reconstruction(batch, logits, options.word_dropout),
            "coherence": -options.coherence * coherence,
            "aboutness": -LIST_WEIGHT * options.aboutness * aboutness,
            "uniqueness": -LIST_WEIGHT * (options.uniqueness != 0) * uniqueness,
        }

    def validation_terms(self, batch: Batch) -> dict[str, Tensor]:
        """The rewards do not depend on the documents, and their weight grows with time."""
        return {"reconstruction": self._reconstruction(batch, self.topics.logits(), 0)}

    def _reconstruction(self, batch: Batch, logits: Tensor, dropout: float) -> Tensor:
        """Every level explains the documents by itself, from the mixture's shares."""
        options = self.options
        ceiling = logits.detach().amax()
        *parents, leaves = (over_words(x, ceiling) for x in logits.split(self.shape.sizes, 1))
        levels = [parent.lerp(self.topics.everyday, options.background) for parent in parents]
        levels.append(leaves)
        seen = thinned(batch, torch.rand_like(batch.counts) >= dropout)
        guess = self.structure.spread(self.placement(seen).softmax(1))
        shares = self.structure.add_up(refined(seen, guess, leaves, 1, options.mixture_tokens))
        # Only the words have a gradient, which is summed fastest with a row for each word.
        damped = batch.counts.log().mul_(1 - options.damping).exp_()
        by_word = batch.with_counts(damped).transposed()
        fits = [log_likelihood(by_word, *level) for level in zip(levels, shares, strict=True)]
        return -torch.stack(fits).sum() * (batch.counts.sum() / damped.sum())

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimizer = torch.optim.Adam(self.parameters(), betas=BETAS, fused=True)
        cycle = torch.optim.lr_scheduler.OneCycleLR(
            optimizer,
            max_lr=self.options.learning_rate,
            total_steps=max(self.n_epochs * self._steps_per_epoch, 10),
            pct_start=0.05,
            anneal_strategy="linear",
            cycle_momentum=False,
            final_div_factor=10,
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": cycle, "interval": "step"}}
