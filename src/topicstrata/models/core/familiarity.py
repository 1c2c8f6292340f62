"""How well any model knows a document, from its topics' words alone."""

import torch
from torch import Tensor

from topicstrata.data.batch import Batch


def explained_share(batch: Batch, topic_word: Tensor, shares: Tensor, unknown: Tensor) -> Tensor:
    """(n_documents,) the part of each document's words that its strongest leaf accounts for.

    A word that this leaf makes r > 1 times as likely as the average leaf does counts 1 − 1/r.
    Other words count 0, and so do the `unknown` ones.
    """
    words = batch.words.long()
    in_leaf = topic_word[shares.argmax(1)[batch.documents], words]
    credit = (1 - topic_word.mean(0)[words] / in_leaf.clamp(min=1e-30)).relu()
    lengths = batch.sum_by_document(batch.counts) + unknown
    return batch.sum_by_document(batch.counts * credit) / torch.clamp(lengths, min=1e-9)
