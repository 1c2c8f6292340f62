"""Started by test_host.py: a program with state, threads and workers of its own."""

import gc
import multiprocessing
import os
import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
import torch
from lightning import seed_everything
from sklearn.base import clone

from tests.planted import as_texts, planted_corpus


def state():
    has_denormals = (torch.full((1 << 20,), 1e-30) * 1e-10).bool()  # Each thread does a part.
    return {
        "generators": (
            random.getstate(),
            str(np.random.get_state()),
            torch.get_rng_state().tolist(),
        ),
        "threads": (torch.get_num_threads(), numba.get_num_threads()),
        "denormals": int(has_denormals.sum()),
        "variables": dict(os.environ),
        "signals": (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)),
    }


def transform(documents):
    return model.transform(documents)


if __name__ == "__main__":
    gc.freeze()  # Or the collector would search the imports, a second's work each time.
    sys.modules.update(hydra=None, wandb=None)  # The library must train without them.
    torch.optim.Adam([torch.zeros(1)])  # torch sets a variable of its own on first use.
    seed_everything(7)
    random.random(), np.random.rand(), numba.set_num_threads(1), torch.set_num_threads(2)
    state(), torch.set_flush_denormal(True)  # Only this thread flushes.
    before = state()
    from topicstrata import TopicModel

    texts = as_texts(planted_corpus(600))
    model = TopicModel(n_topics=(2, 4), max_epochs=3).fit(texts)
    shares = model.transform(texts)
    assert [name for name, value in state().items() if value != before[name]] == []
    assert len(TopicModel(max_epochs=1).fit(planted_corpus()).topics()) == 6

    with ThreadPoolExecutor(2) as threads:
        for again in threads.map(lambda _: clone(model).fit(texts), range(2)):
            assert np.array_equal(again.topic_word_[-1], model.topic_word_[-1])
        assert all(np.array_equal(x, shares) for x in threads.map(transform, 8 * [texts]))
    with multiprocessing.get_context("fork").Pool(1) as workers:
        assert np.allclose(workers.apply_async(transform, [texts]).get(120), shares, atol=1e-5)
        with pytest.raises(ValueError, match="must be a string"):
            workers.apply_async(transform, [[1]]).get(120)
    print("All held")
