import numpy as np
import pytest
import torch
from lightning.pytorch.callbacks import LambdaCallback
from torch.testing import assert_close

from benchmarks.dense_reference import dense_loss, dense_shares
from topicstrata import TopicModel
from topicstrata.data.batch import Batch
from topicstrata.models.core import layers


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


def test_each_steps_loss_and_gradients_equal_those_of_the_dense_reference(corpus, monkeypatch):
    monkeypatch.setattr(layers, "HAS_BFLOAT16", False)
    checked = []

    def compare(trainer, module, batch, index):
        weights = [weight for weight in module.parameters() if weight.requires_grad]
        torch.manual_seed(index)
        ours = sum(module.loss_terms(batch).values())
        torch.manual_seed(index)
        theirs = dense_loss(module, batch.dense, trainer.current_epoch)
        assert_close(ours, theirs, rtol=1e-5, atol=0)
        gradients = (torch.autograd.grad(loss, weights) for loss in (ours, theirs))
        for own, expected in zip(*gradients, strict=True):
            assert (own - expected).norm() <= 2e-3 * expected.norm()
        checked.append(len(weights))

    def away_from_singular(trainer, module):  # Or rounding would hide a slip.
        for level in module.relations:
            level.weight.data.mul_(0.5)

    check = LambdaCallback(on_train_start=away_from_singular, on_train_batch_start=compare)
    model = TopicModel("nsem_gmhtm", n_topics=(3, 4, 6), max_epochs=4, options={"batch_size": 200})
    model.fit(corpus, callbacks=[check], accelerator="cpu")
    assert checked == [35, 35, 3, 3, 3, 3, 35, 35]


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
