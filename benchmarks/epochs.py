"""Seconds per epoch of NSEM-GMHTM through Lightning, against its dense reference."""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import mean

import torch

from benchmarks.dense_reference import dense_seconds_per_epoch
from topicstrata import TopicModel
from topicstrata.data.datasets.folder import read_folder
from topicstrata.models.core.base import Shape
from topicstrata.models.nsem_gmhtm import NsemGmhtm, NsemGmhtmOptions


def dense(folder: str, n_epochs: int) -> float:
    train = read_folder(folder).train
    shape = Shape(*train.counts.shape, (8, 32, 128), train.word_vectors.shape[1])
    model = NsemGmhtm(NsemGmhtmOptions(), shape)
    model.topics.words.data[:] = torch.from_numpy(train.word_vectors)
    torch.set_flush_denormal(True)
    dense_seconds_per_epoch(model, train.counts[:512], 2)  # Warm-up.
    return dense_seconds_per_epoch(model, train.counts, n_epochs)


def seconds_per_epoch(model: TopicModel) -> float:
    return mean(epoch["seconds"] for epoch in model.fitted_.module.history)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a prepared corpus with word vectors")
    parser.add_argument("--epochs", type=int, default=6, help="dense ones, in threes")
    options = parser.parse_args()
    # In its own process, the reference gains nothing from the allocator settings of training.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        theirs = pool.submit(dense, options.corpus, options.epochs).result()
    model = TopicModel("nsem_gmhtm", max_epochs=10 * options.epochs)
    ours = seconds_per_epoch(model.fit(read_folder(options.corpus)))
    print(f"dense {theirs:.3f} s, sparse {ours:.4f} s: {theirs / ours:.1f}×")
