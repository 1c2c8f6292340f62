"""Another tool's topics, scored on the documents and in the words that a run was scored on."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import OmegaConf
from scipy import sparse

from topicstrata.data.corpus import Corpus, random_share
from topicstrata.data.datasets.benchmarks import authors_corpus, wikitext_corpus
from topicstrata.data.datasets.docstrings import docstring_corpus
from topicstrata.data.datasets.folder import read_folder
from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.data.text.preparation import counted
from topicstrata.errors import InputError
from topicstrata.fitting.fitted import Fitted
from topicstrata.metrics.coherence import N_TOP
from topicstrata.metrics.topics import list_scores
from topicstrata.runs.folder import FINISHED, RunFolder
from topicstrata.runs.origin import Origin, documents_again
from topicstrata.runs.run import finished_taxonomy
from topicstrata.runs.word_lists import cut_alike, lowered, read_lists, scores_of
from topicstrata.support.files import read_json
from topicstrata.taxonomy.evaluation import scored_documents


def corpus_of(run: str | Path) -> Corpus:
    """A run's documents as it counted them. It was scored on those that are `held_out`."""
    return _Again(Path(run), None).corpus


def score_beside(path: Path, run: Path, moved: Source | None) -> dict[str, Any]:
    """The lists' scores, and under "run" those of the run's own topics at the same length."""
    again = _Again(run, moved)
    lists = cut_alike(again.as_entries(read_lists(path)), path)
    vocabulary, counts = again.fitted.vocabulary, again.corpus.counts
    further = sorted(set().union(*lists) - set(vocabulary))
    if further and again.texts is not None:
        as_typed = replace(again.fitted.tokenizer, phrases=None, forms={}, as_typed=True)
        more = counted(again.texts, as_typed, further).counts[again.rows]
        vocabulary, counts = vocabulary + further, sparse.hstack([counts, more], "csr")
    return {
        "reference_split": again.scores["reference_split"],
        **scores_of(lists, vocabulary, counts[again.is_scored]),
        "run": again.own_scores(len(lists[0])),
    }


class _Again:
    """A finished run with its documents, read again and checked against its scores."""

    def __init__(self, run: Path, moved: Source | None) -> None:
        self.fitted: Fitted = finished_taxonomy(RunFolder(run)).fitted
        self.scores, config = read_json(run / FINISHED), run / "config.yaml"
        settings: Any = OmegaConf.to_container(OmegaConf.load(config)) if config.exists() else {}
        dataset, origin = settings.get("dataset", {}), Origin.saved(run)
        self.texts: Documents | None = None
        if origin is None and dataset and "test" not in dataset:
            corpus = _prepared(**dataset)
        else:
            self.texts, _ = documents_again(origin, moved, run)
            corpus = counted(self.texts, self.fitted.tokenizer, self.fitted.vocabulary)
            n_held = read_json(run / "corpus.json").get("test_documents", 0)
            held_out = random_share(len(corpus), dataset.get("test", n_held / len(corpus)))
            corpus = replace(corpus, held_out=held_out, **self.texts.fields())
        self.rows: np.ndarray | slice = slice(None)  # Of the texts.
        if share := settings.get("validation"):
            self.rows, corpus = ~corpus.held_out, corpus.for_tuning(share)
        self.corpus: Corpus = corpus
        self.is_scored = scored_documents(corpus)
        self.own_scores = cache(self._own_scores)
        has_words = corpus.vocabulary == self.fitted.vocabulary
        if not (has_words and np.isclose(self.own_scores(N_TOP)["npmi"], self.scores["npmi"])):
            raise InputError(f"The documents have changed since {run} was scored. Run it again.")

    def _own_scores(self, length: int) -> dict[str, Any]:
        lists = np.concatenate(self.fitted.hierarchy.top_words(length))
        scores = list_scores([lists], self.corpus.counts[self.is_scored])
        del scores["npmi_by_level"]
        return {"topics": len(lists), **scores}

    def as_entries(self, lists: list[list[str]]) -> list[list[str]]:
        """Each word as the run counts it, where it does: "Cars" may be "car"."""
        tokenizer, vocabulary = self.fitted.tokenizer, self.fitted.vocabulary
        entries = dict(zip(lowered(vocabulary, tokenizer), vocabulary, strict=True))

        def entry(word: str) -> str:
            form = tokenizer.forms.get(word, word)
            return entries.get(form) or entries.get(form.replace("_", " "), form)

        return [list(map(entry, lowered(words, tokenizer))) for words in lists]


def _prepared(_target_: str, **settings: Any) -> Corpus:
    """A run may come from anyone, so its config does not get to name the code that is run."""
    known: Any = read_folder, authors_corpus, wikitext_corpus, docstring_corpus
    for read in known:
        if _target_ == f"{read.__module__}.{read.__name__}":
            return read(**settings)
    raise InputError(f"This run's documents come from {_target_}, which `score` does not call.")
