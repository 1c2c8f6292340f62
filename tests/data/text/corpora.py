"""Small corpora to put a few words into."""

import numpy as np

from topicstrata.data.text.spelling import MARKS
from topicstrata.data.text.stream import Streams
from topicstrata.data.text.tokenizer import Tokenizer

THEMES = [
    "parcel courier depot van driver doorstep delivery label",
    "invoice refund bank receipt payment charge overdraft statement",
    "hotel pillow towel balcony pool breakfast reception room",
    "garlic onion oven pasta basil tomato sauce recipe",
]
THEME_WORDS = set(" ".join(THEMES).split())


def notes(*endings, share=0.6, n=200):
    """Each has five words of a theme in any order, and a share of them the endings in turn."""
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.permutation(THEMES[i % 4].split())[:5]) for i in range(n)]
    for turn, i in enumerate(rng.permutation(n)[: int(share * n)] if endings else []):
        texts[i] += f", and so. {endings[turn % len(endings)]}"
    return texts


def bags(corpus):
    rows = corpus.counts.toarray()
    return [{w: n for w, n in zip(corpus.vocabulary, row, strict=True) if n} for row in rows]


def words_of(text, tokenizer=None):
    streams = Streams.of([text], tokenizer or Tokenizer())
    words = streams.words
    return [words[number] for number in streams.blocks[0] if number >= len(MARKS)]
