"""The adapters give the answers of the packages' own fitted models."""

import sys

import numpy as np
import pytest
from sklearn.preprocessing import normalize

from tests.planted import N_TOPICS, planted_corpus
from topicstrata import TopicModel
from topicstrata.errors import InputError

REASON = "`make test-peers` runs this"


@pytest.fixture
def documents():
    corpus = planted_corpus(200)
    noise = np.random.default_rng(0).normal(0, 0.1, (len(corpus), 8))
    return corpus, normalize(np.eye(8)[corpus.labels] + noise).astype(np.float32)


def fitted_by(monkeypatch, package, name):
    """The package's models, as they are fitted."""
    model, seen = getattr(pytest.importorskip(package, reason=REASON), name), []
    fit = model.fit
    monkeypatch.setattr(model, "fit", lambda self, *given: seen.append(self) or fit(self, *given))
    return seen


def test_fastopic_has_the_packages_shares_and_words(monkeypatch, documents):
    (corpus, vectors), seen = documents, fitted_by(monkeypatch, "fastopic", "FASTopic")
    model = TopicModel("fastopic", n_topics=6, max_epochs=20).fit(corpus, document_vectors=vectors)
    theirs = seen[0].transform(doc_embeddings=seen[0].train_doc_embeddings)
    assert np.allclose(model.transform(corpus, document_vectors=vectors), theirs, atol=1e-5)
    assert np.allclose(model.topic_word_[0], normalize(seen[0].beta, "l1"), atol=1e-6)


@pytest.mark.parametrize("n_topics", [None, 2])
def test_bertopic_has_the_packages_topics_and_words(monkeypatch, documents, n_topics):
    (corpus, vectors), seen = documents, fitted_by(monkeypatch, "bertopic", "BERTopic")
    model = TopicModel("bertopic", n_topics=n_topics).fit(corpus, document_vectors=vectors)
    ours = model.transform(corpus, document_vectors=vectors)
    assert ours.shape[1] == (n_topics or N_TOPICS)
    assert ours.argmax(1).tolist() == seen[0].topics_
    for topic, words in enumerate(model.topic_word_[0]):
        assert f"w{words.argmax()}" == seen[0].get_topic(topic)[0][0]


def test_bertopic_has_no_perplexity_and_says_when_it_finds_nothing(documents):
    pytest.importorskip("bertopic", reason=REASON)
    corpus, _ = documents
    assert "perplexity" not in TopicModel("bertopic").fit(corpus).evaluate(corpus)
    with pytest.raises(InputError, match="no cluster"):
        TopicModel("bertopic", options={"min_topic_size": 150}).fit(corpus)


@pytest.mark.parametrize("name", ["bertopic", "fastopic"])
def test_a_missing_package_names_the_extra(monkeypatch, documents, name):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(InputError, match="peers extra"):
        TopicModel(name, n_topics=4).fit(documents[0])
