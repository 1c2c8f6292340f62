"""The fitted mixture, as a linear map from any document to a score for each leaf."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from topicstrata.data.batch import Batch
from topicstrata.models.core.base import Shape
from topicstrata.models.core.sparse import sparse_product
from topicstrata.models.nsem_gmhtm_plus.mixture import SEED_BONUS, Mixture
from topicstrata.models.nsem_gmhtm_plus.options import PlusOptions
from topicstrata.models.nsem_gmhtm_plus.sample import as_evidence
from topicstrata.models.nsem_gmhtm_plus.tree import SIZE_WEIGHT, SUBJECT_WEIGHT


class Placement(nn.Module):
    word_scores: Tensor  # (n_words, n_leaves)
    vector_scores: Tensor  # (width, n_leaves)
    centre: Tensor  # (width,)
    log_sizes: Tensor  # (n_leaves,)

    def __init__(self, options: PlusOptions, shape: Shape) -> None:
        super().__init__()
        self.options, n_leaves = options, shape.sizes[-1]
        self.register_buffer("word_scores", torch.zeros(shape.n_words, n_leaves))
        self.register_buffer("vector_scores", torch.zeros(shape.document_width, n_leaves))
        self.register_buffer("centre", torch.zeros(shape.document_width))
        self.register_buffer("log_sizes", torch.zeros(n_leaves))

    def set(self, fine: Mixture, subjects: Tensor) -> None:
        """From the mixture of the leaves, and the subject of each."""
        sample, coarse = fine.sample, Mixture(fine.sample, subjects[fine.labels])
        words = fine.word_scores() + SUBJECT_WEIGHT * coarse.word_scores()[:, subjects]
        vectors = fine.vector_scores() + SUBJECT_WEIGHT * coarse.vector_scores()[:, subjects]
        words[:, : sample.n_themes] += SEED_BONUS * sample.seeds
        self.word_scores[:], self.vector_scores[:] = words, vectors
        self.log_sizes[:], self.centre[:] = SIZE_WEIGHT * fine.groups.sizes.log(), sample.centre

    def forward(self, batch: Batch) -> Tensor:
        """(n_documents, n_leaves) logits. A batch without vectors is judged by its words."""
        words = as_evidence(batch, self.options.longest)
        scores = sparse_product(words, self.word_scores).add_(self.log_sizes)
        if batch.vectors is not None:
            scores.addmm_(self.centred(batch), self.vector_scores)
        # A text's words are not independent, so the longer it is, the more the scores overstate.
        lengths = words.sum_by_document(words.counts)
        return scores.div_(1 + self.options.temperature * lengths[:, None])

    def centred(self, batch: Batch) -> Tensor:
        """(n_documents, width) unit vectors about the corpus's mean, or zeros if there are none."""
        if batch.vectors is None:
            return self.centre.new_zeros(len(batch), len(self.centre))
        return normalize(batch.vectors - self.centre)
