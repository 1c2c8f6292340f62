"""The work before and after training, on a stand-in for a GPU."""

from dataclasses import replace

import numpy as np
import pytest

from tests.simulated_device import DEVICE, simulated_device
from topicstrata import TopicModel
from topicstrata.errors import InputError
from topicstrata.fitting import fit
from topicstrata.models.core import sparse
from topicstrata.models.nsem_gmhtm_plus import model, pairs
from topicstrata.models.nsem_gmhtm_plus.fitted import FittedPlus
from topicstrata.models.nsem_gmhtm_plus.mixture import Mixture


@pytest.mark.parametrize("is_large", [False, True])
def test_a_device_finds_the_cpus_tree_and_places(corpus, is_large, monkeypatch):
    corpus, settings = corpus.select(slice(150)), {}
    if is_large:  # With every input, and as if too large for dense batches and a table of pairs.
        random = np.random.default_rng(0)
        words, documents = (random.normal(size=(n, 4)).astype("f4") for n in (80, len(corpus)))
        corpus = replace(corpus, word_vectors=words, document_vectors=documents / 9)
        settings = {"n_topics": (2, 5), "themes": {"First": corpus.vocabulary[:2]}}
        monkeypatch.setattr(sparse, "MOST_DENSE_CELLS", 2**10)
        monkeypatch.setattr(pairs, "MOST_GPU_WORDS", 10)
    on_cpu = TopicModel(max_epochs=2, **settings).fit(corpus, accelerator="cpu")

    used = set()
    for owner, name in (Mixture, "scores"), (FittedPlus, "familiarity"):
        monkeypatch.setattr(owner, name, noting(getattr(owner, name), used))
    for module in model, fit:
        monkeypatch.setattr(module, "own_device", lambda job: DEVICE)
    with simulated_device():
        on_device = TopicModel(max_epochs=2, **settings).fit(corpus, accelerator="cpu")

    assert used == {("scores", DEVICE), ("familiarity", DEVICE)}
    assert np.array_equal(on_device.fitted_.ranked[:, 0], on_cpu.fitted_.ranked[:, 0])
    assert on_device.topic_word_[-1] == pytest.approx(on_cpu.topic_word_[-1], abs=1e-3)
    ours, theirs = (x.document_topics(corpus)["fit"].to_numpy() for x in (on_device, on_cpu))
    assert ours == pytest.approx(theirs, abs=1e-3)


def noting(method, used):
    def noted(*arguments):
        result = method(*arguments)
        used.add((method.__name__, result.device))
        return result

    return noted


def test_a_checkpoint_of_another_tree_is_refused(corpus, tmp_path, monkeypatch):
    estimator, find_tree = TopicModel(max_epochs=1), model.find_tree
    estimator.fit(corpus, checkpoint=tmp_path / "last.ckpt")

    def find_another(*arguments):
        tree = find_tree(*arguments)
        return replace(tree, leaves=tree.leaves.roll(1))

    monkeypatch.setattr(model, "find_tree", find_another)
    with pytest.raises(InputError, match="differs in tree"):
        estimator.fit(corpus, checkpoint=tmp_path / "last.ckpt")
