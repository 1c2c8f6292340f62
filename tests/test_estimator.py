import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tests.planted import VOCABULARY, as_texts, planted_corpus
from topicstrata import TopicModel
from topicstrata.errors import InputError

TEXTS = as_texts(planted_corpus())


@pytest.fixture(scope="module")
def model():
    return TopicModel(n_topics=(2, 4), max_epochs=30).fit(iter(TEXTS))


def test_texts_and_counts_give_the_same_shares(model):
    counts = planted_corpus().counts[:, [VOCABULARY.index(word) for word in model.vocabulary_]]
    assert np.array_equal(model.transform(TEXTS), model.transform(counts))
    assert np.array_equal(model.transform(["nothing known", None]), np.full((2, 4), 0.25))
    assert model.transform([], level=0).shape == (0, 2)


def test_it_works_in_a_pipeline():
    labels = planted_corpus().labels
    pipeline = clone(make_pipeline(TopicModel(n_topics=4, max_epochs=20), LogisticRegression()))
    pipeline.set_output(transform="pandas").fit(pd.Series(TEXTS), labels)
    assert pickle.loads(pickle.dumps(pipeline)).score(TEXTS, labels) > 0.95
    assert list(pipeline[-1].feature_names_in_) == ["L0-0", "L0-1", "L0-2", "L0-3"]


def test_browsing(model):
    cats = model.nearest_topics("Cata, catb and an unknown word")["id"][0]
    assert model.top_words(cats, 5)["word"].str.startswith("cat").all()
    assert model.related_topics(cats)["name"][0].startswith("dog")
    assert model.nearest_topics("unknown").empty
    posts = pd.Series(TEXTS, index=1000 + np.arange(len(TEXTS)))
    assert (model.typical_documents(posts, cats)["id"] % 4 == 0).all()
    assert (model.document_topics(posts)["topic_1"][::4] == cats).all()
    tree = model.tree()
    assert tree["level"].tolist() == [0, 1, 1, 0, 1, 1]
    assert tree["parent"][1] == tree["id"][0]
    with pytest.raises(InputError, match="no topic 'L9-9'"):
        model.rename({"L9-9": "Nothing"})


def test_documents_with_no_known_word_cannot_be_scored(model):
    for texts in ([], ["unknown"]):
        with pytest.raises(InputError, match="nothing to score"):
            model.evaluate(texts)


def test_names_and_parameters_are_saved(model, tmp_path):
    model.save(tmp_path)
    TopicModel.load(tmp_path).rename({"L0-1": "Pets"}).save(tmp_path)
    loaded = TopicModel.load(tmp_path)
    assert loaded.topics()["name"][1] == "Pets"
    assert loaded.max_epochs == 30
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".safetensors"]


@pytest.mark.parametrize(
    ("settings", "texts", "message"),
    [
        ({}, TEXTS[:5], "at least 12 documents"),
        ({}, ["the and of"] * 50, "Fewer than two words"),
        ({"n_topics": (8, 2)}, TEXTS, "coarse to fine"),
        ({"n_topics": 0}, TEXTS, "from 1 to"),
        ({"n_topics": 500}, TEXTS, "fewer topics"),
        ({"max_epochs": 0}, TEXTS, "one epoch"),
        ({"language": "klingon"}, TEXTS, "no stop words"),
        ({"stop_words": "english"}, TEXTS, "list of strings"),
        ({"model": "lsa"}, TEXTS, "choose from"),
    ],
)
def test_what_cannot_work_is_refused_with_a_remedy(settings, texts, message):
    with pytest.raises(InputError, match=message):
        TopicModel(**settings).fit(texts)
