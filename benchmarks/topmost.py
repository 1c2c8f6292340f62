"""Seconds per epoch against TopMost's models, at the same sizes and batch.

Install the peer apart: pip install --no-deps --target PEERS topmost
"""

import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from time import perf_counter
from types import ModuleType

import torch

from benchmarks.epochs import seconds_per_epoch
from topicstrata import TopicModel
from topicstrata.data.corpus import Corpus
from topicstrata.data.datasets.folder import read_folder

SIZES = [8, 32, 128]
PEERS = {
    "etm": ("basic.ETM", 1000),
    "prodlda": ("basic.ProdLDA", 200),
    "ecrtm": ("basic.ECRTM.ECRTM", 200),
    "sawetm": ("hierarchical.SawETM.SawETM", 200),
    "hyperminer": ("hierarchical.HyperMiner.HyperMiner", 200),
    "traco": ("hierarchical.TraCo.TraCo", 200),
}


def peer_model(name: str, train: Corpus) -> torch.nn.Module:
    module = PEERS[name][0]
    build = getattr(import_module(f"topmost.models.{module}"), module.split(".")[-1])
    n_words, width = train.word_vectors.shape
    if name == "traco":
        return build(n_words, SIZES)
    if name == "prodlda":
        return build(n_words)
    sizes = {"num_topics": 50} if name in ("etm", "ecrtm") else {"num_topics_list": SIZES}
    return build(n_words, embed_size=width, pretrained_WE=train.word_vectors, **sizes)


def peer_seconds(name: str, train: Corpus, limit: float) -> float:
    """Steps run until the limit, and are scaled to the epoch that ours has."""
    model, size = peer_model(name, train), PEERS[name][1]
    optimizer = torch.optim.Adam(model.parameters(), 2e-3)
    dense, times = torch.from_numpy(train.counts.toarray()), []
    while len(times) < 3 or sum(times) < limit:
        start = perf_counter()
        optimizer.zero_grad()
        model(dense[torch.randperm(len(dense))[:size]])["loss"].backward()
        optimizer.step()
        times.append(perf_counter() - start)
    return sum(times[1:]) / len(times[1:]) * (len(dense) // size)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a prepared corpus with word vectors")
    parser.add_argument("peers", type=Path)
    options = parser.parse_args()
    for package in (
        "topmost",
        "topmost.models",
    ):  # Their __init__ files import much that is absent.
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(options.peers / package.replace(".", "/"))]
    train = read_folder(options.corpus).train
    peers = {name: peer_seconds(name, train, limit=4) for name in PEERS}
    for name, theirs in peers.items():
        ours = seconds_per_epoch(TopicModel(name, options={"epochs": 6, "patience": 0}).fit(train))
        print(f"{name}: TopMost {theirs:.2f} s, ours {ours:.2f} s: {theirs / ours:.1f}×")
