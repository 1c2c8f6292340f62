"""The documents from which the tree is found, and the statistics of any grouping of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import Corpus
from topicstrata.models.core.sparse import sparse_product, transposed_product

SAMPLE_SIZE = 40_000
MOST_ENTRIES = 120  # Of a long document, only so many of its most telling words are read.
N_AXES, SPARE_AXES, POWER_STEPS = 128, 10, 3
WORDS_BESIDE_VECTORS = 0.5  # The weight of the words where documents have vectors too.


def without_excess_copies(corpus: Corpus, fewest: int) -> Corpus:
    """Keep only a few copies of each document, but at least `fewest` documents in all."""
    random = np.random.default_rng(0)
    fingerprints = corpus.counts @ random.random(corpus.counts.shape[1])
    earlier = pd.Series(fingerprints).groupby(fingerprints, sort=False).cumcount().to_numpy()
    needed = np.sort(earlier)[:fewest][-1]
    return corpus.select(earlier <= max(1, needed, min(len(corpus), SAMPLE_SIZE) ** 0.5 / 8))


def as_evidence(batch: Batch, longest: float) -> Batch:
    """Log counts, scaled down so that no document says more than `longest` words would."""
    values = batch.counts.log1p() / np.log(2)
    scale = (longest / batch.sum_by_document(values)).clamp(max=1)
    return batch.with_counts(values * scale.index_select(0, batch.documents))


def thinned(batch: Batch, is_kept: Tensor) -> Batch:
    """As if the other entries were 0. The CPU drops them, for which a GPU would be waited for."""
    if not is_kept.is_cpu:
        return batch.with_counts(batch.counts * is_kept)
    kept = torch.from_numpy(is_kept.numpy().nonzero()[0])
    words, counts = (values.index_select(0, kept) for values in (batch.words, batch.counts))
    return Batch(torch.searchsorted(kept, batch.offsets), words, counts, batch.n_words)


def centred(rows: Tensor, weights: Tensor | None = None) -> Tensor:
    """Unit rows, with what they have in common taken out."""
    unit = normalize(rows)
    return normalize(unit - (unit.mean(0) if weights is None else normalize(weights, 1, 0) @ unit))


class Groups(NamedTuple):
    """Sums over the documents of each group."""

    words: Tensor  # (n_words, n_groups)
    vectors: Tensor  # (n_groups, width)
    sizes: Tensor  # (n_groups,)

    def profiles(self) -> Tensor:
        """(n_groups, n_words + width) unit rows. Groups more alike than most have a cosine > 0."""
        words = WORDS_BESIDE_VECTORS * centred(self.words.T.sqrt(), self.sizes)
        return normalize(torch.cat([words, centred(self.vectors, self.sizes)], 1))


@dataclass
class Sample:
    """Documents, after one made of each theme's seed words."""

    corpus: Corpus  # The documents in full, without the themes'.
    whole: Batch  # Their counts, on the device.
    words: Batch  # Their most telling words, as `as_evidence` gives them.
    vectors: Tensor  # (n_documents, width) unit rows about `centre`. The width may be 0.
    centre: Tensor  # (width,)
    seeds: Tensor  # (n_words, n_themes) of ones and zeros.

    @classmethod
    def of(
        cls, corpus: Corpus, themes: sparse.csr_array | None, longest: float, device: torch.device
    ) -> Self:
        # No seed here: the tree of a corpus should not depend on one.
        corpus = corpus.select(np.random.default_rng(0).permutation(len(corpus)) < SAMPLE_SIZE)
        seeds = sparse.csr_array((0, corpus.counts.shape[1]) if themes is None else themes > 0)
        counts = sparse.vstack([seeds, _most_telling(corpus.counts)], "csr", np.float32)
        given = corpus.document_vectors
        vectors = torch.zeros(len(corpus), 0) if given is None else torch.tensor(given)
        centre = vectors.mean(0)
        vectors = torch.cat([centre.expand(seeds.shape[0], -1), vectors]) - centre
        words = as_evidence(Batch.of(counts.sorted_indices()).to(device), longest)
        dense = normalize(vectors), centre, torch.tensor(seeds.T.toarray()).float()
        whole = Batch.of(corpus.counts).to(device)
        return cls(corpus, whole, words, *(tensor.to(device) for tensor in dense))

    def __len__(self) -> int:
        return len(self.words)

    @property
    def device(self) -> torch.device:
        return self.centre.device

    @property
    def n_themes(self) -> int:
        return self.seeds.shape[1]

    @property
    def has_vectors(self) -> bool:
        return len(self.centre) > 0

    @cached_property
    def totals(self) -> Tensor:
        """(n_words,) how much of each word there is."""
        return _summed(self.words.words, self.words.counts, self.words.n_words) + 1e-6

    @cached_property
    def frequency(self) -> Tensor:
        """(n_words,) in how many documents each word is."""
        return self.words.words.bincount(minlength=self.words.n_words).clamp(min=1)

    @cached_property
    def hits(self) -> Tensor:
        """(n_documents, n_themes) how many of each theme's seed words a document has."""
        if not self.n_themes:
            return self.seeds.new_zeros(len(self), 0)
        return sparse_product(self.words.with_counts(self.words.counts.sign()), self.seeds)

    def groups(self, labels: Tensor) -> Groups:
        sizes, words = labels.bincount(), self.words
        cells, n_cells = cells_of(words, labels, len(sizes)), words.n_words * len(sizes)
        vectors = self.vectors.new_zeros(len(sizes), 0)
        if self.has_vectors:  # On a GPU, `index_add_` would round differently each time.
            members, starts = labels.argsort(stable=True), sizes.cumsum(0) - sizes
            vectors = embedding_bag(members, self.vectors, starts, mode="sum")
        counts = _summed(cells, words.counts, n_cells).view(-1, len(sizes))
        return Groups(counts, vectors, sizes.float())

    def holders(self, labels: Tensor) -> Tensor:
        """(n_words, n_groups) how many of a group's documents have each word, read in full."""
        shape = self.whole.n_words, int(labels.max()) + 1
        cells = cells_of(self.whole, labels[self.n_themes :], shape[1])
        return cells.bincount(minlength=shape[0] * shape[1]).view(shape).float()

    @cached_property
    def axes(self) -> Tensor:
        """(n_documents, ≤ N_AXES) the main axes of TF-IDF, by a randomised SVD."""
        matrix = _tf_idf(self.words)
        is_wide = len(matrix) < matrix.n_words
        tall, wide = (matrix.transposed(), matrix) if is_wide else (matrix, matrix.transposed())
        start = np.random.RandomState(0).normal(size=(len(wide), N_AXES + SPARE_AXES))
        basis = torch.from_numpy(start).to(matrix.counts)
        for _ in range(POWER_STEPS):
            basis = torch.linalg.qr(sparse_product(wide, sparse_product(tall, basis))).Q
        basis = torch.linalg.qr(sparse_product(tall, basis)).Q
        projected = sparse_product(wide, basis)
        squares, turn = torch.linalg.eigh(projected.T.double() @ projected.double())
        strengths, turn = squares.flip(0).relu().sqrt().float(), turn.flip(1).float()
        return (projected @ turn if is_wide else basis @ turn * strengths)[:, :N_AXES].contiguous()

    @cached_property
    def points(self) -> Tensor:
        """Unit rows: each document's `axes`, beside its vector."""
        return normalize(torch.cat([WORDS_BESIDE_VECTORS * normalize(self.axes), self.vectors], 1))

    def word_axes(self) -> Tensor:
        """(n_words, ≤ N_AXES) where each word's documents lie."""
        words = _tf_idf(self.whole.with_counts(self.whole.counts.log1p()))
        return transposed_product(words, normalize(self.axes, dim=0)[self.n_themes :])


def cells_of(batch: Batch, labels: Tensor, n_groups: int) -> Tensor:
    """Each entry's place in a flattened (n_words, n_groups) table, given its document's group."""
    return labels.int().index_select(0, batch.documents).add_(batch.words, alpha=n_groups)


def _summed(places: Tensor, values: Tensor, length: int) -> Tensor:
    """A GPU adds in no fixed order, which does not show if it adds in double precision."""
    return places.bincount(values if values.is_cpu else values.double(), length).float()


def _tf_idf(words: Batch) -> Batch:
    """Of unit length."""
    idf = ((len(words) + 1) / words.words.bincount()).log()
    values = words.counts * idf.index_select(0, words.words)
    lengths = words.sum_by_document(values**2).sqrt()
    return words.with_counts(values / lengths.index_select(0, words.documents))


def _most_telling(counts: sparse.csr_array) -> sparse.csr_array:
    """Each document's `MOST_ENTRIES` entries of highest TF-IDF."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1]).clip(1)
    values = np.log1p(counts.data) * np.log((counts.shape[0] + 1) / frequency)[counts.indices]
    kept = counts.copy()
    for row in np.flatnonzero(np.diff(counts.indptr) > MOST_ENTRIES):
        entries = slice(*counts.indptr[row : row + 2])
        kept.data[entries][np.argpartition(-values[entries], MOST_ENTRIES)[MOST_ENTRIES:]] = 0
    kept.eliminate_zeros()
    return kept
