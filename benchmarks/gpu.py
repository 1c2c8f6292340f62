"""Checks training on a GPU against the same machine's CPU. It ends with status 1 after any miss."""

import os
import resource
import traceback
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from lightning.pytorch.callbacks import LambdaCallback

from benchmarks.epochs import dense
from topicstrata import TopicModel
from topicstrata.data.corpus import Corpus
from topicstrata.data.datasets.folder import read_folder
from topicstrata.models import DEFAULT_MODEL, model_class, model_names
from topicstrata.models.core.neural import NeuralModel

NEURAL = [name for name in model_names() if issubclass(model_class(name), NeuralModel)]
SCORES = "npmi", "tu"
EPOCH_GAIN, FIT_GAIN = 5, 4  # Over the dense reference on the same card, and over the CPU.
MEMORY_GROWTH = 1.05  # Batches differ a little in size.
WARM_UP = 6  # Epochs, in which both of NSEM-GMHTM's graphs are compiled and recorded.

Check = tuple[bool, str]  # Whether it was met, and what was measured.


class Fits:
    """One model's fits on one device, a seed each."""

    def __init__(self, name: str, corpus: Corpus, options: Namespace, **job: Any) -> None:
        self.scores: list[dict[str, Any]] = []
        self.seconds: list[float] = []
        epochs = None if name == DEFAULT_MODEL else options.epochs
        watch = LambdaCallback(on_train_epoch_end=self._note_memory)
        for seed in range(options.seeds):
            self.memory: list[int] = []  # This and `model` are the last seed's.
            self.model = TopicModel(name, max_epochs=epochs, random_state=seed)
            self.model.fit(corpus, callbacks=[watch], **job)
            self.scores.append(self.model.evaluate(corpus))
            self.seconds.append(self.model.fitted_.seconds)

    def _note_memory(self, _: Any, module: NeuralModel) -> None:
        peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        self.memory.append(torch.cuda.memory_allocated() if module.on_gpu else peak)


def same_scores(ours: Fits, on_cpu: Fits) -> Iterator[Check]:
    for score in SCORES:
        mean, seeds = np.mean([x[score] for x in ours.scores]), [x[score] for x in on_cpu.scores]
        told = f"{score} {mean:.4f}; the CPU's seeds give {min(seeds):.4f} to {max(seeds):.4f}"
        yield abs(mean - np.mean(seeds)) <= np.ptp(seeds), told


def flat_memory(fits: Fits) -> Check:
    early, late = max(fits.memory[: len(fits.memory) // 2 + 1]), max(fits.memory)
    return late <= MEMORY_GROWTH * early, f"{early >> 20} MiB by half-way, {late >> 20} by the end"


def loads_elsewhere(model: TopicModel, corpus: Corpus, elsewhere: ProcessPoolExecutor) -> Check:
    counts = corpus.counts[:200]
    with TemporaryDirectory() as scratch:
        model.save(path := Path(scratch, "model"))
        shares = elsewhere.submit(_transform_without_a_gpu, path, counts).result()
    gap = np.abs(shares - model.transform(counts)).max()
    return gap < 1e-3, f"loaded without a GPU, its shares differ by {gap:.0e}"


def _transform_without_a_gpu(path: Path, counts: Any) -> np.ndarray:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    assert not torch.cuda.is_available()
    return TopicModel.load(path).transform(counts)


def fast_epochs(fits: Fits, reference: float) -> Check:
    ours = np.mean([epoch["seconds"] for epoch in fits.model.fitted_.history[WARM_UP:]])
    told = f"an epoch takes {ours:.4f} s and the dense reference's {reference:.4f}"
    return reference >= EPOCH_GAIN * ours, f"{told}: {reference / ours:.1f}×"


def fast_fits(ours: Fits, on_cpu: Fits) -> Check:
    there, here = np.median(ours.seconds), np.median(on_cpu.seconds)
    told = f"a fit takes {there:.1f} s and the CPU's {here:.1f}: {here / there:.1f}×"
    return here >= FIT_GAIN * there, told


def checks(
    name: str, folder: str, options: Namespace, elsewhere: ProcessPoolExecutor
) -> Iterator[tuple[str, Check]]:
    corpus = read_folder(folder)
    on_cpu = Fits(name, corpus, options, accelerator="cpu")
    torch.compiler.reset()  # It would stop compiling after a few corpora.
    for graphs in (False, True) if model_class(name).has_one_graph else (False,):
        ours = Fits(name, corpus, options, accelerator=options.device, cuda_graphs=graphs)
        found = [*same_scores(ours, on_cpu), flat_memory(ours)]
        found.append(loads_elsewhere(ours.model, corpus, elsewhere))
        if name == "nsem_gmhtm":
            found.append(fast_epochs(ours, dense(folder, 6, options.device)))
        if name == DEFAULT_MODEL:
            found.append(fast_fits(ours, on_cpu))
        yield from ((name + graphs * " with cuda_graphs", check) for check in found)


def main(options: Namespace) -> bool:
    print(torch.cuda.get_device_name() if options.device == "cuda" else "No GPU: the CPU stands in")
    met = []
    with ProcessPoolExecutor(1, get_context("spawn")) as elsewhere:
        for folder in options.corpora:
            print(f"\n{folder}")
            for name in options.models:
                try:
                    for label, (is_met, told) in checks(name, folder, options, elsewhere):
                        print(f"{'ok' if is_met else 'MISSED':8}{label:30}{told}", flush=True)
                        met.append(is_met)
                except Exception:  # The other models are still worth checking.
                    print(f"{'FAILED':8}{name}\n{traceback.format_exc()}", flush=True)
                    met.append(False)
    print(f"\n{sum(met)} of {len(met)} checks were met.")
    return all(met)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="prepared corpora with word vectors")
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--models", nargs="+", default=NEURAL, choices=NEURAL, metavar="MODEL")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=30, help="for all but the default model")
    arguments = parser.parse_args()
    if arguments.device == "cuda" and not torch.cuda.is_available():
        parser.error("torch finds no GPU. --device cpu tries this benchmark without one.")
    if arguments.epochs <= WARM_UP or arguments.seeds < 2:
        parser.error(f"it needs more than {WARM_UP} epochs, and at least two seeds.")
    raise SystemExit(not main(arguments))
