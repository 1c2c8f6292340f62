"""Coherence, NMI and CPU time against TopMost, for each model that both have.

Both sides get the same sizes, word vectors, batch and number of epochs, one thread and one
allocator. Each keeps its other defaults. Rows that are in the output already are skipped.
Install the peer apart: pip install --no-deps --target PEERS topmost
"""

import sys
from argparse import ArgumentParser
from importlib import import_module
from itertools import product
from pathlib import Path
from time import process_time
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from lightning.pytorch.callbacks import LambdaCallback
from threadpoolctl import threadpool_limits

from topicstrata import TopicModel
from topicstrata.data.corpus import Corpus
from topicstrata.data.datasets.folder import read_folder
from topicstrata.hierarchy import strongest
from topicstrata.metrics.coherence import N_TOP
from topicstrata.metrics.documents import nmi
from topicstrata.metrics.topics import list_scores
from topicstrata.models import model_class
from topicstrata.support.command import _keep_freed_memory

BATCH, LEARNING_RATE = 200, 2e-3  # The defaults of TopMost's trainers.
NEURAL = {  # Its class, and as many epochs as it runs in a minute or two.
    "ecrtm": ("basic.ECRTM.ECRTM", 15),
    "prodlda": ("basic.ProdLDA", 30),
    "etm": ("basic.ETM", 15),
    "sawetm": ("hierarchical.SawETM.SawETM", 10),
    "traco": ("hierarchical.TraCo.TraCo", 10),
    "hyperminer": ("hierarchical.HyperMiner.HyperMiner", 1),
}
# These wrap gensim, whose one variational pass is no Gibbs sweep. Each side runs its own default.
GENSIM = {
    "lda": ("basic.LDA_trainer", "LDAGensimTrainer", {"num_topics": 128}),
    "hdp": ("hierarchical.HDP_trainer", "HDPGensimTrainer", {}),
}

Outcome = tuple[list[np.ndarray], np.ndarray, int, float]  # β by level, leaves' θ, epochs, seconds


def ours(name: str, train: Corpus, test: Corpus) -> Outcome:
    clock, options, job = [process_time()], {}, {}
    if name in NEURAL:
        options = {"epochs": NEURAL[name][1], "batch_size": BATCH, "patience": 0}
        job = {
            "callbacks": [LambdaCallback(on_train_start=lambda *_: clock.append(process_time()))]
        }
    model = TopicModel(name, options=options).fit(train, accelerator="cpu", **job)
    seconds = process_time() - clock[-1]  # With the naming of topics, which the peer is spared.
    return model.topic_word_, model.transform(test), len(model.fitted_.history), seconds


def peer_model(name: str, train: Corpus) -> Any:
    module, plan, own = NEURAL[name][0], TopicModel(name).plan(), model_class(name)
    build = getattr(import_module(f"topmost.models.{module}"), module.split(".")[-1])
    sizes = list(own.default_sizes)
    settings: dict[str, Any] = (
        {"num_topics": sizes[0]} if own.is_flat else {"num_topics_list": sizes}
    )
    vectors, _ = own.word_vectors(plan.options, plan.embeddings, train, 0)
    if vectors is not None:
        settings |= {"embed_size": vectors.shape[1], "pretrained_WE": vectors.copy()}
    return build(len(train.vocabulary), **settings)


def neural_peer(name: str, train: Corpus, test: Corpus) -> Outcome:
    """The loop of its trainers, less each epoch's last short batch, which ours drops too."""
    model, n_epochs = peer_model(name, train), NEURAL[name][1]
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    dense, start = torch.from_numpy(train.counts.toarray()), process_time()
    for _ in range(n_epochs):
        for rows in torch.randperm(len(dense)).split(BATCH)[: len(dense) // BATCH]:
            optimizer.zero_grad()
            model(dense[rows])["loss"].backward()
            optimizer.step()
    seconds = process_time() - start
    with torch.no_grad():
        shares = model.eval().get_theta(torch.from_numpy(test.counts.toarray()))
        topic_word = model.get_beta()
    if model_class(name).is_flat:
        topic_word, shares = [topic_word], [shares]
    return [x.numpy(force=True) for x in topic_word], shares[-1].numpy(), n_epochs, seconds


def gensim_peer(name: str, train: Corpus, test: Corpus) -> Outcome:
    module, trainer_name, settings = GENSIM[name]
    words = train.vocabulary
    data = SimpleNamespace(train_bow=train.counts.toarray(), vocab=words, vocab_size=len(words))
    trainer = getattr(import_module(f"topmost.trainers.{module}"), trainer_name)(data, **settings)
    start = process_time()
    with patch.object(trainer, "test"):  # Its `train` goes on to infer every document's shares.
        trainer.train()
    seconds = process_time() - start
    return [trainer.get_beta()], trainer.test(test.counts.toarray()), 1, seconds


def measured(outcome: Outcome, test: Corpus) -> dict[str, float]:
    topic_word, shares, n_epochs, seconds = outcome
    scores = list_scores([strongest(level, N_TOP) for level in topic_word], test.counts)
    return {
        "epochs": n_epochs,
        **{name: scores[name] for name in ("npmi", "npmi_strict", "tu")},
        "leaf_nmi": nmi(test.labels, shares.argmax(1)),
        "cpu_seconds_per_epoch": seconds / n_epochs,
    }


def row(name: str, program: str, corpus: Corpus) -> pd.DataFrame:
    train, test = corpus.for_fitting(), corpus.select(corpus.held_out & corpus.has_words)
    torch.manual_seed(0)
    np.random.seed(0)  # gensim draws from it.
    run = ours if program == "topicstrata" else neural_peer if name in NEURAL else gensim_peer
    return pd.DataFrame(
        [{"model": name, "program": program, **measured(run(name, train, test), test)}]
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a prepared corpus with word vectors and labels")
    parser.add_argument("peers", type=Path)
    parser.add_argument("--models", nargs="+", choices=NEURAL | GENSIM, default=NEURAL | GENSIM)
    parser.add_argument("--out", type=Path, default=Path("multirun/measured_topmost/results.csv"))
    options = parser.parse_args()
    for package in ("topmost", "topmost.data", "topmost.models", "topmost.trainers"):
        sys.modules[package] = ModuleType(
            package
        )  # Their __init__ files import much that is absent.
        sys.modules[package].__path__ = [str(options.peers / package.replace(".", "/"))]
    threadpool_limits(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    _keep_freed_memory()
    corpus = read_folder(options.corpus)
    keys = ["model", "program"]
    results = pd.read_csv(options.out) if options.out.exists() else pd.DataFrame(columns=keys)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    for key in product(options.models, ("topmost", "topicstrata")):
        if key not in results.set_index(keys).index:
            results = pd.concat([results, row(*key, corpus)]).sort_values(keys)
            results.to_csv(options.out, index=False, float_format="%.4g")
    print(results.round(3).to_string(index=False))
