"""A run's folder: whose it is, and what a finished run leaves there."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from topicstrata.data.corpus import Corpus
from topicstrata.errors import InputError
from topicstrata.estimator import TopicModel
from topicstrata.fitting.fit import plan
from topicstrata.report.explorer import Explorer
from topicstrata.support import terminal
from topicstrata.support.files import clear_drafts, read_json, write_json
from topicstrata.support.spreadsheet import write_csv
from topicstrata.taxonomy.evaluation import evaluate
from topicstrata.taxonomy.summary import describe_corpus, summarize
from topicstrata.taxonomy.tables import document_table, topic_table

# `metrics.json` is written last and removed first, so it marks a finished run.
RESULTS = ("metrics.json", "model", "checkpoints", "topics.csv", "documents.csv", "report.html")


def is_first_process() -> bool:
    """False in the further processes of a run on several devices, which write nothing."""
    return not any(
        int(os.environ.get(rank, 0)) for rank in ("LOCAL_RANK", "NODE_RANK", "RANK", "SLURM_PROCID")
    )


def identity(model: TopicModel, corpus: Corpus, excerpts: bool, devices: int = 1) -> dict[str, Any]:
    """All that decides a run's results. Settings that cannot work are refused here."""
    _, settings, _ = plan(corpus, model.model, model.n_topics, model.settings())
    defaults = asdict(type(settings)())
    options = {name: value for name, value in asdict(settings).items() if value != defaults[name]}
    return {
        "dataset": corpus.name,
        "model": model.model,
        "sizes": None if model.n_topics is None else np.ravel(model.n_topics).tolist(),
        "seed": model.random_state,
        "options": options,
        "embeddings": model.word_vectors().identity(corpus),
        "documents": corpus.digest(),
        "devices": devices,
        "excerpts": excerpts,
    }


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoints" / "last.ckpt"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def is_finished(self) -> bool:
        return (self.path / "metrics.json").exists()

    @contextmanager
    def claim(self, identity: Mapping[str, Any], overwrite: bool, remedy: str) -> Iterator[None]:
        """Hold the folder for one run."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another run is writing to {self.path}.") from None
        with lock:
            self.make_way(identity, overwrite, remedy)
            clear_drafts(self.path)
            clear_drafts(self.checkpoint.parent)
            write_json(self.path / "run.json", identity)
            yield

    def make_way(self, identity: Mapping[str, Any], overwrite: bool, remedy: str) -> None:
        """Results that are there may be carried on only if they are this run's own."""
        if overwrite:  # The earlier model and tables stay until new ones replace them.
            (self.path / "metrics.json").unlink(missing_ok=True)
            self.checkpoint.unlink(missing_ok=True)
            return
        found = [name for name in RESULTS if (self.path / name).exists()]
        if found and (earlier := self._read("run.json")) != identity:
            changed = ", ".join(key for key in identity if earlier.get(key) != identity[key])
            what = f"a run that differs in {changed}" if earlier else found[0]
            raise InputError(f"{self.path} holds {what}. Choose another folder, or {remedy}.")

    def write_results(self, model: TopicModel, corpus: Corpus, excerpts: bool) -> Explorer:
        """Save the model, its tables and its page, whose summary holds the scores."""
        model.save(self.path / "model")
        fitted = model.fitted_
        assigned = fitted.assign(corpus.counts)
        write_csv(topic_table(fitted), self.path / "topics.csv")
        documents = document_table(corpus.ids, corpus.has_words, assigned)
        write_csv(documents, self.path / "documents.csv")
        write_json(self.path / "corpus.json", corpus.statistics())
        described = describe_corpus(fitted, corpus, excerpts)
        write_json(self.path / "explorer.json", described)
        explorer = Explorer(summarize(fitted, described, evaluate(fitted, corpus, assigned)))
        explorer.save(self.report)
        return explorer

    def finish(self, explorer: Explorer) -> None:
        """Mark the run as finished, and show what it found."""
        write_json(self.path / "metrics.json", explorer.summary["scores"])
        terminal.show_tree(explorer.summary["topics"])
        terminal.show_figures("Scores", explorer.summary["scores"])
        terminal.say(f"Saved in {self.path}. To browse the topics, open {self.report}")

    def load_model(self) -> TopicModel:
        """The folder may also be that of a model alone."""
        return TopicModel.load(self.path / "model" if (self.path / "model").is_dir() else self.path)

    def explorer(self, umap: bool) -> Explorer:
        """From what the run saved, and the names that its model has now."""
        fitted = self.load_model().fitted_
        scores = self._read("metrics.json")
        described = self._read("explorer.json") if scores else {}  # Else it may be another model's.
        return Explorer(summarize(fitted, described, scores, umap))

    def _read(self, name: str) -> dict[str, Any]:
        return read_json(self.path / name) if (self.path / name).exists() else {}
