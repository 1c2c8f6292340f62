import numpy as np
import pytest
import torch
from torch.testing import assert_close

from benchmarks.dense_reference import dense_shares
from topicstrata import TopicModel
from topicstrata.data.batch import Batch


def fit(corpus, epochs=3, n_topics=(2, 4), **options):
    return TopicModel("nsem_gmhtm", n_topics=n_topics, max_epochs=epochs, options=options).fit(
        corpus
    )


def test_shares_equal_those_of_the_dense_reference(corpus):
    model = fit(corpus, 6, (2, 4, 6))
    dense = torch.from_numpy(corpus.counts.toarray())
    expected, _ = dense_shares(model.fitted_.module, dense)
    for level, shares in enumerate(expected):
        assert_close(torch.from_numpy(model.transform(corpus, level)), shares, atol=1e-4, rtol=1e-3)


def test_relations_and_the_other_weights_take_turns(corpus):
    first, third, fourth = (fit(corpus, epochs) for epochs in (1, 3, 4))
    assert np.array_equal(first.topic_word_[1], third.topic_word_[1])
    assert not np.array_equal(first.relations_[1], third.relations_[1])
    assert not np.array_equal(third.topic_word_[1], fourth.topic_word_[1])
    assert np.array_equal(third.relations_[1], fourth.relations_[1])


@pytest.mark.parametrize(
    ("switch", "epochs", "absent"),
    [("gmm", 6, "kl_component"), ("nsem", 2, "relation_sparsity"), ("pwe", 6, None)],
)
def test_an_ablation_removes_its_part(corpus, switch, epochs, absent):
    model = fit(corpus, 6, **{switch: False})
    history = model.fitted_.module.history
    terms = {"reconstruction", "kl_latent", "kl_component", "relation_sparsity"} - {absent}
    assert set(history[0]) == terms | {"loss", "seconds"}
    assert len(history) == epochs
    assert (model.relations_ is None) == (switch == "nsem")
    assert model.fitted_.embeddings == ("none" if switch == "pwe" else "corpus")


def test_scoring_each_level_alone_counts_the_words_once_a_level(corpus):
    mixed, alone = (fit(corpus, 1, likelihood_per_level=x).fitted_.module for x in (False, True))
    batch, shares = Batch.of(corpus.counts), mixed.doc_topic(Batch.of(corpus.counts))
    assert alone.fit_of(batch, shares).item() == pytest.approx(
        2 * mixed.fit_of(batch, shares).item(), rel=0.05
    )


@pytest.mark.parametrize("model", ["nsem_gmhtm", "nsem_gmhtm_plus", "sawetm", "traco"])
@pytest.mark.parametrize("sizes", [[1], [5], [1, 2], [3, 3], [1, 2, 3, 7]])
def test_any_depth_and_sizes(corpus, model, sizes):
    fitted = TopicModel(model, n_topics=sizes, max_epochs=3).fit(corpus)
    assert [len(level) for level in fitted.topic_word_] == sizes
    assert np.allclose(fitted.transform(corpus, 0).sum(1), 1)
