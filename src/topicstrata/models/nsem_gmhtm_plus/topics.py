"""The topics' words, as products of embeddings."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from topicstrata.models.nsem_gmhtm_plus.sample import centred

# The first logit of a word that points the way of its topic. A smaller vocabulary needs less.
START_LOGIT, FULL_VOCABULARY = 14.0, 3500
START_BIAS = 0.25  # × a word's log probability in the corpus.
PRETRAINED_AXES, PRETRAINED_WEIGHT = 64, 0.7


def joined(learned: Tensor, pretrained: Tensor | None) -> Tensor:
    """Unit word vectors: those learned from the corpus, beside the main axes of any others."""
    vectors = centred(learned)
    if pretrained is None:
        return vectors
    unit = centred(pretrained)
    main = normalize(unit @ torch.linalg.eigh(unit.T @ unit)[1][:, -PRETRAINED_AXES:])
    return normalize(torch.cat([vectors, PRETRAINED_WEIGHT * main], 1))


class Topics(nn.Module):
    """φ = softmax over words of E·Tᵀ + b, for the topics of all levels at once."""

    everyday: Tensor  # (n_words, 1): the corpus's own distribution of words.

    def __init__(self, n_topics: int, n_words: int, width: int) -> None:
        super().__init__()
        self.topics = nn.Parameter(torch.randn(n_topics, width))
        self.words = nn.Parameter(torch.zeros(n_words, width))
        self.bias = nn.Parameter(torch.zeros(n_words, 1))
        self.register_buffer("everyday", torch.zeros(n_words, 1))

    def set(self, vectors: Tensor, totals: Tensor, by_topic: Tensor | None) -> None:
        """Start each topic amid the vectors of its (n_words, n_topics) words, or at random."""
        self.everyday[:, 0] = normalize(totals + 0.1, 1, 0)
        self.bias[:] = START_BIAS * self.everyday.log()
        length = (START_LOGIT * min(1, len(vectors) / FULL_VOCABULARY) ** 0.3) ** 0.5
        self.words[:] = length * vectors
        centres = self.topics if by_topic is None else centred(by_topic.T @ vectors)
        self.topics[:] = length * normalize(centres)

    def logits(self) -> Tensor:
        """(n_words, n_topics), so that a word's row is contiguous."""
        n_topics = len(self.topics)
        padded = pad(self.topics, (0, 0, 0, -n_topics % 8))  # MKL is slow at ragged widths.
        return (self.words @ padded.T)[:, :n_topics] + self.bias
