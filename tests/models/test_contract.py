"""What holds for every model. A new model's file is found and tested with no change here."""

import warnings
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from tests.planted import N_TOPICS, VOCABULARY, planted_corpus, recovered
from topicstrata import TopicModel
from topicstrata.errors import InputError
from topicstrata.experiment.main import CONF
from topicstrata.models import DEFAULT_MODEL, model_class, model_names

pytestmark = pytest.mark.parametrize("name", model_names(), scope="module")


def small_model(name, epochs, seed=0, **options):
    model = model_class(name)
    if package := getattr(model, "package", None):
        with warnings.catch_warnings():
            pytest.importorskip(package, reason="`make test-peers` runs this")
    sizes = None if not model.default_sizes else (16,) if model.is_flat else (3, 8)
    options = {key: value for key, value in options.items() if hasattr(model.options_type, key)}
    return TopicModel(name, n_topics=sizes, max_epochs=epochs, random_state=seed, options=options)


@pytest.fixture(scope="module")
def model(name, corpus):
    """The weaker baselines can end in a local optimum, so they get three starts."""
    brisk = {"batch_size": 50, "hidden": 64, "learning_rate": 0.01, "patience": 0}
    for seed in range(1 if name == DEFAULT_MODEL else 3):
        model = small_model(name, 30, seed, **brisk)
        has_topics = len(recovered(model.fit(corpus).topic_word_)) == N_TOPICS
        if has_topics and model.evaluate(corpus)["accuracy"] > 0.6:
            break
    return model


def test_it_has_a_config_and_a_place_in_the_docs(name):
    assert (CONF / "model" / f"{name}.yaml").is_file()
    assert f"`{name}`" in (CONF.parent / "docs" / "models.md").read_text()


def test_it_recovers_planted_topics(model):
    assert recovered(model.topic_word_) == set(range(N_TOPICS))


def test_its_distributions_sum_to_one(model, corpus):
    for level, topic_word in enumerate(model.topic_word_):
        shares = model.transform(corpus, level)
        assert shares.shape == (len(corpus), len(topic_word))
        for rows in (topic_word, shares):
            assert (rows >= 0).all()
            assert np.allclose(rows.sum(1), 1, atol=1e-4)
    sizes = model.fitted_.hierarchy.sizes
    assert [step.shape for step in model.parent_weights_] == list(pairwise(sizes))
    assert all((step >= 0).all() for step in model.parent_weights_)


def test_a_document_gets_the_same_answer_alone_in_a_batch_and_reloaded(model, corpus, tmp_path):
    together = model.transform(corpus)
    assert np.allclose(model.transform(corpus.counts[[7]]), together[7], atol=1e-4)
    model.save(tmp_path / "model")
    loaded = TopicModel.load(tmp_path / "model")
    assert np.array_equal(loaded.transform(corpus), together)
    assert loaded.topics().equals(model.topics())


def test_it_can_be_scored(model, corpus):
    scores = model.evaluate(corpus)
    assert scores["topics"] == [len(level) for level in model.topic_word_]
    assert scores["accuracy"] > 0.6
    assert ("perplexity" in scores) == (model.model not in ("bertopic", "ecrtm", "prodlda"))
    assert ("overlap" in scores) == (len(model.topic_word_) > 1)
    assert ("relation_npmi" in scores) == (model.relations_ is not None)


def test_a_seed_repeats_its_result_whatever_the_test_documents_are(name, corpus):
    first, again, other = (
        small_model(name, 3, seed).fit(documents)
        for seed, documents in [(0, corpus), (0, corpus.train), (1, corpus)]
    )
    assert np.array_equal(first.topic_word_[-1], again.topic_word_[-1])
    assert np.array_equal(first.transform(corpus), again.transform(corpus))
    assert not np.array_equal(first.topic_word_[-1], other.topic_word_[-1])


def test_it_survives_empty_documents_an_unused_word_and_a_last_batch_of_one(name):
    counts = sparse.block_diag([planted_corpus(41).counts, sparse.csr_array((2, 1))], "csr")
    model = small_model(name, 2, batch_size=20, min_topic_size=2)
    model.fit(counts, vocabulary=[*VOCABULARY, "unused"])
    shares = model.transform(counts)
    assert np.allclose(shares.sum(1), 1, atol=1e-4)
    assert np.allclose(shares[-1], 1 / shares.shape[1])
    assert len(model.fitted_.module.history) <= 2


def test_an_option_that_it_lacks_is_refused_by_name(name, corpus):
    with pytest.raises(InputError, match=f"{name} has no option 'colour'"):
        TopicModel(name, options={"colour": 1}).fit(corpus)
