import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tests.planted import VOCABULARY, as_texts, planted_corpus
from topicstrata import TopicModel, storage
from topicstrata.data.folder import read_folder
from topicstrata.errors import InputError

SAVED = Path(__file__).parent / "saved"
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


def test_names_and_parameters_are_saved(model, tmp_path):
    model.save(tmp_path)
    TopicModel.load(tmp_path).rename({"L0-1": "Pets"}).save(tmp_path)
    loaded = TopicModel.load(tmp_path)
    assert loaded.topics()["name"][1] == "Pets"
    assert loaded.max_epochs == 30
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".safetensors"]


def test_a_save_that_fails_leaves_the_earlier_model(model, tmp_path, monkeypatch):
    model.save(tmp_path)
    monkeypatch.setattr(storage, "write_json", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        TopicModel(n_topics=3, max_epochs=1).fit(TEXTS).save(tmp_path)
    assert np.array_equal(TopicModel.load(tmp_path).transform(TEXTS), model.transform(TEXTS))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "newer"),
        ({"model": "os.system"}, "no model"),
        ({"vocabulary": ["one"]}, "damaged"),
        ("model.json", "damaged"),
        ("*.safetensors", "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, change, message):
    folder = shutil.copytree(SAVED / "v1" / "nsem_gmhtm_plus", tmp_path / "model")
    if isinstance(change, dict):
        description = json.loads((folder / "model.json").read_text())
        (folder / "model.json").write_text(json.dumps(description | change))
    else:
        (path,) = folder.glob(change)
        path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match=message):
        TopicModel.load(folder)


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*/model.json")), ids=lambda x: x.parent.name)
def test_every_saved_format_still_loads_and_answers_the_same(path):
    expected = json.loads((path.parents[1] / "expected.json").read_text())
    shares = TopicModel.load(path.parent).transform(expected["texts"])
    assert np.allclose(shares, expected[path.parent.name], atol=1e-4)


def test_a_saved_corpus_still_loads():
    corpus = read_folder(SAVED / "v1" / "corpus")
    assert (len(corpus), corpus.held_out.sum(), corpus.counts.sum()) == (40, 8, 40 * 30)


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
        ({"model": "lsa"}, TEXTS, "choose from"),
    ],
)
def test_what_cannot_work_is_refused_with_a_remedy(settings, texts, message):
    with pytest.raises(InputError, match=message):
        TopicModel(**settings).fit(texts)
