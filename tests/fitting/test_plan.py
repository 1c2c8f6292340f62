import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from tests.reviews import reviews
from topicstrata import TopicModel
from topicstrata.errors import InputError

TEXTS = reviews(60)["text"]
VECTORIZER = CountVectorizer().fit(TEXTS)
COUNTS = VECTORIZER.transform(TEXTS)
QUICK = {"n_topics": 3, "max_epochs": 1}


def test_a_mapping_gives_each_words_column():
    words = VECTORIZER.get_feature_names_out().tolist()
    assert list(VECTORIZER.vocabulary_) != words
    for mapping in (VECTORIZER.vocabulary_, dict(reversed(list(enumerate(words))))):
        assert TopicModel(**QUICK).fit(COUNTS, vocabulary=mapping).vocabulary_ == words


def test_a_generator_gives_a_seed_that_is_saved(tmp_path):
    model = TopicModel(random_state=np.random.RandomState(3), **QUICK).fit(COUNTS)
    model.save(tmp_path)
    again = TopicModel(**TopicModel.load(tmp_path).get_params()).fit(COUNTS)
    assert np.array_equal(again.topic_word_[0], model.topic_word_[0])


def test_a_checkpoint_is_resumed_only_by_its_own_fit(tmp_path):
    checkpoint = tmp_path / "last.ckpt"
    TopicModel(**QUICK).fit(TEXTS, checkpoint=checkpoint)
    for other, texts, cause in [({"random_state": 1}, TEXTS, "seed"), ({}, TEXTS[6:], "documents")]:
        with pytest.raises(InputError, match=cause):
            TopicModel(**QUICK, **other).fit(texts, checkpoint=checkpoint)


@pytest.mark.parametrize(
    ("settings", "X", "keywords", "message"),
    [
        ({}, TEXTS, {"device": "cpu"}, "'device'.*accelerator"),
        ({"options": {"learning_rate": "0.1"}}, TEXTS, {}, "learning_rate"),
        ({"options": "fast"}, TEXTS, {}, "options is a dict"),
        ({"max_words": -5}, TEXTS, {}, "max_words"),
        ({"random_state": "7"}, TEXTS, {}, "seed"),
        ({"n_topics": "8"}, TEXTS, {}, "Each level needs"),
        ({"embeddings": 300}, TEXTS, {}, "embeddings"),
        ({"themes": {"Post": "parcel"}}, TEXTS, {}, "dict of lists"),
        ({"model": "lda", "themes": {"Post": ["parcel"]}}, TEXTS, {}, "takes no themes"),
        ({"stop_words": ["parcel"]}, COUNTS, {}, "stop_words cannot apply"),
        ({"max_words": 10}, TEXTS, {"vocabulary": ["parcel", "box"]}, "max_words cannot apply"),
        ({"encoder": "any"}, COUNTS, {}, "only counts"),
        ({}, COUNTS, {"vocabulary": {"parcel": 0, "box": 2}}, "no gap"),
    ],
)
def test_a_slip_or_a_setting_that_cannot_apply_gets_one_message(settings, X, keywords, message):
    with pytest.raises(InputError, match=message):
        TopicModel(**settings).fit(X, **keywords)
