"""A fit into a run's folder, for the `fit` command and for Hydra alike."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from topicstrata.data.corpus import Corpus
from topicstrata.errors import InputError
from topicstrata.fitting.plan import Plan
from topicstrata.models.core.job import Job
from topicstrata.runs.folder import FINISHED, RESULTS, RunFolder
from topicstrata.runs.origin import Origin
from topicstrata.runs.run import Run
from topicstrata.support import terminal
from topicstrata.support.files import as_json, write_json, write_text
from topicstrata.taxonomy.evaluation import evaluate
from topicstrata.taxonomy.growing import grow
from topicstrata.taxonomy.periods import periods
from topicstrata.taxonomy.results import Results

LAST_CHECKPOINT = "checkpoints/last.ckpt"


@dataclass(frozen=True)
class Training:
    """One fit, and the terms on which it may use its folder.

    Attributes
    ----------
    inputs
        Every file that the run reads.
    overwrite
        Whether another run's results may be replaced. `remedy` tells the user how to allow it.
    notes
        Further files for the folder: their texts, by name.
    """

    folder: RunFolder
    plan: Plan
    corpus: Corpus
    job: Job
    origin: Origin | None
    inputs: Sequence[Path]
    excerpts: bool
    period: str | None
    overwrite: bool
    remedy: str
    notes: Mapping[str, str] = field(default_factory=dict)

    @property
    def identity(self) -> dict[str, Any]:
        return {**self.job.identity, "excerpts": self.excerpts}

    @property
    def is_done(self) -> bool:
        return self.folder.is_finished and not self.overwrite

    @property
    def checkpoint(self) -> Path:
        """Another run keeps its own until this one is whole."""
        earlier = self.folder.identity()
        if not self.folder.is_finished and earlier in ({}, self.identity):
            return self.folder.path / LAST_CHECKPOINT
        digest = hashlib.sha256(as_json(self.job.identity).encode()).hexdigest()[:12]
        return self.folder.path / "checkpoints" / f"next-{digest}.ckpt"

    def check(self) -> None:
        """Results that are there may be carried on only if they are this run's own."""
        if self.corpus.dates is not None:
            periods(self.corpus.dates, self.period)
        elif self.period:
            raise InputError("A period needs dates: name the date column.")
        earlier = self.folder.identity()
        if self._has_progress() and earlier and earlier != self.identity and not self.overwrite:
            changed = [key for key, value in self.identity.items() if earlier.get(key) != value]
            raise InputError(
                f"{self.folder.path} holds a run that differs in {', '.join(changed)}. "
                f"Choose another folder, or {self.remedy}."
            )
        if not earlier and (self.folder.path / "model" / "model.json").exists():
            raise InputError(f"{self.folder.path} holds a model of no run. Choose another folder.")
        if not self.is_done:
            self.folder.guard([*RESULTS, LAST_CHECKPOINT, *self.notes], self.inputs)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with self.folder.locked():
            self.check()
            if not self._has_progress():
                with self.folder.publishing(replaces_all=True) as stage:
                    self._introduce(stage)
            yield

    def learn(self, **job: Any) -> Run:
        """In a run on several devices, every process does this."""
        ready = replace(self.job, checkpoint=self.checkpoint, **job)
        taxonomy, found = grow(self.plan, self.corpus, ready, terminal.say)
        scores, coherence = evaluate(taxonomy.fitted, self.corpus, found)
        fields = {"scores": scores, "coherence": coherence, "period": self.period}
        results = Results.of(taxonomy, self.corpus, found.places, self.excerpts, **fields)
        return Run(self.folder.path, taxonomy, results, self.origin, {}, self.excerpts).laid_out()

    def publish(self, run: Run) -> None:
        assert run.results is not None
        checkpoint, last = self.checkpoint, self.folder.path / LAST_CHECKPOINT
        with self.folder.publishing(replaces_all=True) as stage:
            self._introduce(stage)
            run.taxonomy.save(stage / "model")
            run.write(stage)
            write_json(stage / "corpus.json", run.results.statistics)
            write_json(stage / FINISHED, run.results.scores)
        if checkpoint != last:
            last.unlink(missing_ok=True)
            if checkpoint.exists():
                checkpoint.replace(last)
        for abandoned in last.parent.glob(f"next-{'[0-9a-f]' * 12}.ckpt"):
            abandoned.unlink()

    def _has_progress(self) -> bool:
        return any((self.folder.path / x).exists() for x in (FINISHED, "model", LAST_CHECKPOINT))

    def _introduce(self, stage: Path) -> None:
        write_json(stage / "run.json", self.identity)
        for name, text in self.notes.items():
            write_text(stage / name, text)
