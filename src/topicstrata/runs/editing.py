"""Edits to a run. Only a split, or a run of format 1, needs the documents again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from topicstrata.data.corpus import Corpus
from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.errors import InputError
from topicstrata.runs.origin import documents_again
from topicstrata.runs.run import Run
from topicstrata.taxonomy.edit_files import with_edits
from topicstrata.taxonomy.edits import Edit
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.tree import Taxonomy


class Editor:
    """What needs the documents is imported late, so that other edits take about a second."""

    def __init__(self, run: Run, moved: Source | None) -> None:
        self.run, self.moved = run, moved

    def edited(self, requests: Sequence[Edit]) -> Run:
        return self.showing(with_edits(self.run.taxonomy, requests, self._split))

    def showing(self, taxonomy: Taxonomy) -> Run:
        """The run, with results that can follow this tree."""
        if (results := self.run.results) is not None and not results.can_follow(taxonomy):
            results = self._whole.following(taxonomy, self._corpus, results.has_excerpts)
        return replace(self.run, taxonomy=taxonomy, results=results)

    @cached_property
    def documents(self) -> Documents:
        """The run's input. From here on, the run knows where it is now."""
        documents, origin = documents_again(self.run.origin, self.moved, self.run.path)
        self.run = replace(self.run, origin=origin)
        return documents

    def _split(self, taxonomy: Taxonomy, topic: str) -> Edit:
        from topicstrata.taxonomy.splitting import split

        return split(taxonomy, topic, self._corpus, self._whole.places)

    @cached_property
    def _corpus(self) -> Corpus:
        from topicstrata.fitting.counting import counted_for

        corpus = counted_for(self.documents, self.run.taxonomy.fitted)
        self.run.check_rows(len(corpus))
        return corpus

    @cached_property
    def _whole(self) -> Results:
        """The results, with each document's next best leaves, which format 1 did not keep."""
        results, fitted = self.run.results, self.run.taxonomy.fitted
        if results is not None and results.knows_next_best(self.run.taxonomy):
            return results
        from topicstrata.fitting.inference import survey
        from topicstrata.fitting.inputs import to_apply

        corpus = self._corpus
        if fitted.document_width:
            corpus = to_apply(self.documents, fitted)
        places = survey(fitted, corpus).places
        if results is None:
            return Results(places, corpus.ids)
        if not places.agrees_with(results.places.ranked):
            raise InputError("These are not the documents that the run was fitted to.")
        return replace(results, places=places, groups=corpus.groups, dates=corpus.dates)
