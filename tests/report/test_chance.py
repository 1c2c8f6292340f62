import numpy as np
import pytest
from scipy import sparse

from topicstrata.report.chance import split_half_agreement


def test_planted_topics_repeat(corpus):
    assert split_half_agreement(corpus.counts) > 0.8


@pytest.mark.parametrize("mean_length", [4, 200])
def test_independent_words_do_not_whatever_their_frequencies_and_lengths(mean_length):
    random, zipf = np.random.default_rng(0), 1 / np.arange(2, 1002)
    counts = random.multinomial(random.geometric(1 / mean_length, 3000), zipf / zipf.sum())
    assert abs(split_half_agreement(sparse.csr_array(counts))) < 0.02


@pytest.mark.parametrize("counts", [np.zeros((5, 4)), np.ones((1, 4)), np.ones((9, 1))])
def test_too_little_to_measure(counts):
    assert split_half_agreement(sparse.csr_array(counts)) is None
