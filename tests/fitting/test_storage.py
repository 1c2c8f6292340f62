import json
import multiprocessing
import shutil
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tests.planted import as_texts, planted_corpus
from topicstrata import TopicModel
from topicstrata.data.datasets.folder import read_folder
from topicstrata.errors import InputError
from topicstrata.fitting import storage

SAVED = Path(__file__).parents[1] / "saved"
TEXTS = as_texts(planted_corpus())


@pytest.fixture(scope="module")
def models():
    return [TopicModel(n_topics=sizes, max_epochs=2).fit(TEXTS) for sizes in [(2, 4), 3]]


@settings(max_examples=15)
@given(
    name=st.sampled_from(["nsem_gmhtm_plus", "nsem_gmhtm", "sawetm", "traco"]),
    sizes=st.lists(st.integers(1, 5), min_size=1, max_size=4).map(sorted),
    words=st.lists(st.text(), min_size=5, max_size=20, unique=True),
    title=st.text().filter(str.strip),
    seed=st.integers(0, 2**32 - 1),
)
def test_any_model_comes_back_as_it_was_saved(name, sizes, words, title, seed):
    counts = sparse.csr_array(np.random.default_rng(seed).poisson(1, (20, len(words))))
    model = TopicModel(name, n_topics=sizes, max_epochs=1, random_state=seed)
    model.fit(counts, vocabulary=words).rename({"L0-0": title})
    with TemporaryDirectory() as folder:
        model.save(folder)
        loaded = TopicModel.load(folder)
    assert loaded.vocabulary_ == words
    assert loaded.get_params() == model.get_params() | {"stop_words": [], "keep_words": []}
    assert loaded.topics().equals(model.topics())
    for arrays in ("topic_word_", "parent_weights_", "relations_"):
        np.testing.assert_equal(getattr(loaded, arrays), getattr(model, arrays))
    np.testing.assert_equal(loaded.transform(counts, 0), model.transform(counts, 0))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_save_that_is_killed_at_any_moment_leaves_a_whole_model(models, tmp_path):
    def save_for_ever():
        for model in cycle(models):
            model.save(tmp_path)

    models[0].save(tmp_path)
    for delay in np.random.default_rng(0).uniform(0.01, 0.06, 20):
        saver = multiprocessing.get_context("fork").Process(target=save_for_ever)
        saver.start()
        time.sleep(delay)
        saver.kill()
        saver.join()
        found = TopicModel.load(tmp_path).transform(TEXTS)
        assert any(np.array_equal(found, model.transform(TEXTS)) for model in models)
    models[0].save(tmp_path)
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".safetensors"]


def test_a_save_that_fails_leaves_the_earlier_model(models, tmp_path, monkeypatch):
    earlier, later = models
    earlier.save(tmp_path)
    monkeypatch.setattr(storage, "write_json", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        later.save(tmp_path)
    assert np.array_equal(TopicModel.load(tmp_path).transform(TEXTS), earlier.transform(TEXTS))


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
