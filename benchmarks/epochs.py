"""Seconds per epoch of NSEM-GMHTM under `topicstrata-train`, against its dense reference."""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.dense_reference import dense_seconds_per_epoch
from benchmarks.timing import TRAIN, measure
from topicstrata.data.datasets.folder import read_folder
from topicstrata.models.core.base import Shape
from topicstrata.models.nsem_gmhtm import NsemGmhtm, NsemGmhtmOptions


def dense(corpus: str, n_epochs: int, device: str = "cpu") -> float:
    train = read_folder(corpus).train
    shape = Shape(*train.counts.shape, (8, 32, 128), train.word_vectors.shape[1])
    model = NsemGmhtm(NsemGmhtmOptions(), shape)
    model.topics.words.data[:] = torch.from_numpy(train.word_vectors)
    torch.set_flush_denormal(True)
    dense_seconds_per_epoch(model.to(device), train.counts[:512], 2)  # Warm-up.
    return dense_seconds_per_epoch(model, train.counts, n_epochs)


def trained(corpus: str, run: Path, *overrides: str) -> dict:
    """The scores and timings of a run that is made in a process of its own."""
    settings = "dataset=folder", f"dataset.path={corpus}", "logger=none", f"hydra.run.dir={run}"
    measure(TRAIN, *settings, *overrides)
    return json.loads((run / "metrics.json").read_text())


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a prepared corpus with word vectors")
    parser.add_argument("--epochs", type=int, default=6, help="dense ones, in threes")
    parser.add_argument("--rounds", type=int, default=3, help="of both in turn; medians are shown")
    options, rounds = parser.parse_args(), []
    overrides = "model=nsem_gmhtm", "trainer.accelerator=cpu"
    for _ in range(options.rounds):
        with TemporaryDirectory() as run:
            length = f"trainer.max_epochs={10 * options.epochs}"
            ours = trained(options.corpus, Path(run), *overrides, length)["seconds_per_epoch"]
        rounds.append((dense(options.corpus, options.epochs), ours))
    theirs, ours = np.median(rounds, 0)
    print(f"dense {theirs:.3f} s, sparse {ours:.4f} s: {theirs / ours:.1f}×")
    print("Each round:", *(f"{theirs / ours:.1f}×" for theirs, ours in rounds))
