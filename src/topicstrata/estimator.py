"""`TopicModel`: the Python interface."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from topicstrata.data.corpus import Corpus
from topicstrata.data.text.settings import TextSettings
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.fitting import inputs
from topicstrata.fitting.counting import counted_for, with_columns
from topicstrata.fitting.fitted import Fitted
from topicstrata.fitting.inference import share_chunks, survey
from topicstrata.fitting.plan import Plan
from topicstrata.fitting.storage import loading
from topicstrata.models import DEFAULT_MODEL
from topicstrata.report.explorer import Explorer
from topicstrata.support.terminal import progress, say
from topicstrata.taxonomy import browsing, splitting
from topicstrata.taxonomy.edit_files import read_edits, with_edits
from topicstrata.taxonomy.llm import Namer
from topicstrata.taxonomy.placement import level_shares, place, sides_of
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.summary import lay_out, summarize
from topicstrata.taxonomy.tables import document_table, topic_table
from topicstrata.taxonomy.tree import Taxonomy

Documents: TypeAlias = Iterable[str] | sparse.sparray | sparse.spmatrix | Corpus
Vectors: TypeAlias = np.ndarray | str | Path | None  # One row a document, or a .npy file of them.


class TopicModel(TransformerMixin, BaseEstimator):
    """A hierarchy of topics, as a scikit-learn transformer.

    Parameters
    ----------
    model
        The model's name, such as "nsem_gmhtm".
    n_topics
        Topics per level, coarse to fine. None leaves them to the model.
    options
        Settings of that model, by name.
    embeddings
        Where word vectors come from: a kind, or `Embeddings` for more control.
    encoder
        A sentence-transformers model, by name or folder, to read each text with.
    themes
        Topics that are wanted beside those found: each name's words and phrases.
    language
        An ISO 639-1 code, for stop words and lemmas. None tells it from the texts.
    min_documents, max_words
        Bounds on the vocabulary. The first is a count of documents or, below 1, a share.
    stop_words, keep_words
        Words to drop besides the language's stop words, and stop words to keep.
    lemmas, phrases
        Count a word's forms as one word, and count the corpus's phrases as words.
    keep_repeated_lines
        Learn from every copy of a line that many texts have, such as a signature.
    max_epochs
        Replaces the model's own number of epochs.
    random_state
        The seed, or a generator to draw one from. None draws a new one for each fit.
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        n_topics: int | Sequence[int] | None = None,
        options: Mapping[str, Any] | None = None,
        embeddings: str | Embeddings = "auto",
        encoder: str | Path | None = None,
        themes: Mapping[str, Sequence[str]] | None = None,
        language: str | None = TextSettings.language,
        min_documents: int | float | None = TextSettings.min_documents,
        max_words: int = TextSettings.max_words,
        stop_words: Collection[str] = TextSettings.stop_words,
        keep_words: Collection[str] = TextSettings.keep_words,
        lemmas: bool = TextSettings.lemmas,
        phrases: bool = TextSettings.phrases,
        keep_repeated_lines: bool = TextSettings.keep_repeated_lines,
        max_epochs: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = 0,
        verbose: bool = False,
    ) -> None:
        self.model = model
        self.n_topics = n_topics
        self.options = options
        self.embeddings = embeddings
        self.encoder = encoder
        self.themes = themes
        self.language = language
        self.min_documents = min_documents
        self.max_words = max_words
        self.stop_words = stop_words
        self.keep_words = keep_words
        self.lemmas = lemmas
        self.phrases = phrases
        self.keep_repeated_lines = keep_repeated_lines
        self.max_epochs = max_epochs
        self.random_state = random_state
        self.verbose = verbose

    def plan(self) -> Plan:
        """These parameters, checked."""
        return Plan.of(self.get_params(deep=False))

    def fit(
        self,
        X: Documents,
        y: Any = None,
        *,
        vocabulary: Sequence[str] | Mapping[str, int] | None = None,
        document_vectors: Vectors = None,
        **job: Any,
    ) -> Self:
        """Fit to texts, a `Corpus`, or sparse counts whose columns `vocabulary` names.

        Further keywords are those of `Job`: `accelerator`, `devices`, `checkpoint`, and
        Lightning's `callbacks` and `logger`.
        """
        # Lightning and torchmetrics take seconds to import, and a loaded model needs neither.
        from topicstrata.fitting.fit import job_for
        from topicstrata.taxonomy.growing import grow

        plan = self.plan()
        corpus = inputs.to_fit(X, plan, vocabulary, document_vectors)
        self.taxonomy_, _ = grow(plan, corpus, job_for(plan, corpus, job), warnings.warn)
        return self

    def transform(
        self, X: Documents, level: int = -1, *, document_vectors: Vectors = None
    ) -> np.ndarray:
        """(n_documents, n_topics) shares that sum to 1; uniform where no word is known."""
        return self._shares(self._read(X, document_vectors), level)

    def fit_transform(self, X: Documents, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Fit, and give the same documents' shares of the finest topics."""
        X = list(X) if isinstance(X, Iterator) else X  # It is read twice.
        vectors = fit_params.get("document_vectors")
        return self._shares(self.fit(X, **fit_params)._read(X, vectors), -1)

    def evaluate(
        self, X: Documents, y: Any = None, *, document_vectors: Vectors = None
    ) -> dict[str, Any]:
        """The scores of `metrics.json` on these documents, with their labels `y` if given."""
        from topicstrata.taxonomy.evaluation import evaluate

        corpus = with_columns(self._read(X, document_vectors), y)
        return evaluate(self.fitted_, corpus, survey(self.fitted_, corpus))[0]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The ids of the finest topics, which are the columns of `transform`."""
        return np.array([topic.id for topic in self._taxonomy().level(-1)], object)

    def topics(self, n_words: int = 15) -> pd.DataFrame:
        """One row a topic, as in `topics.csv`."""
        return topic_table(self._taxonomy(), n_words)

    def tree(self) -> pd.DataFrame:
        """The rows of `topics`, each followed by its children, the largest first."""
        return browsing.tree(self._taxonomy())

    def top_words(self, topic: str, n: int = 15) -> pd.DataFrame:
        """The strongest words of the topic with this id, with their weights."""
        return browsing.top_words(self._taxonomy(), topic, n)

    def related_topics(self, topic: str, n: int = 5) -> pd.DataFrame:
        """The topics of the same level that the model relates most strongly to this one."""
        return browsing.related(self._taxonomy(), topic, n)

    def nearest_topics(self, phrase: str, n: int = 5, level: int = -1) -> pd.DataFrame:
        """The topics that best account for the phrase's words; none if it has no known word."""
        counts = counted_for([phrase], self.fitted_).counts
        return browsing.nearest(self.taxonomy_, counts, level, n)

    def document_topics(self, X: Documents, *, document_vectors: Vectors = None) -> pd.DataFrame:
        """One row a document, in order, as in `documents.csv`."""
        corpus = self._read(X, document_vectors)
        places = survey(self.fitted_, corpus).places
        placed = place(self.taxonomy_, places, sides_of(self.taxonomy_, corpus.counts))
        return document_table(self.taxonomy_, corpus.ids, places, placed)

    def typical_documents(
        self, X: Documents, topic: str, n: int = 5, *, document_vectors: Vectors = None
    ) -> pd.DataFrame:
        """The documents of `X` that show the topic best: id, share and, for texts, an excerpt."""
        own = self._taxonomy()[topic]
        corpus = self._read(X, document_vectors, excerpts=True)
        shares = self._shares(corpus, own.level)[:, self.taxonomy_.level(own.level).index(own)]
        return browsing.typical_documents(corpus, shares, n)

    def report(
        self,
        X: Documents | None = None,
        excerpts: bool = True,
        *,
        labels: Any = None,
        dates: Any = None,
        period: str | None = None,
        document_vectors: Vectors = None,
    ) -> Explorer:
        """The explorer, which a notebook shows inline. With `X` it has quotes and scores too.

        `labels` is one column, or several in a DataFrame. `period` is the unit for `dates`.
        """
        taxonomy, results = self._taxonomy(), None
        if X is not None:
            from topicstrata.taxonomy.evaluation import evaluate

            corpus = with_columns(self._read(X, document_vectors, excerpts), labels, dates)
            found = survey(self.fitted_, corpus)
            scores, coherence = evaluate(self.fitted_, corpus, found)
            fields = {"scores": scores, "coherence": coherence, "period": period}
            results = Results.of(taxonomy, corpus, found.places, excerpts, **fields)
        elif labels is not None or dates is not None:
            raise InputError("Labels and dates need their documents: give X too.")
        return Explorer(summarize(taxonomy, results, lay_out(self.fitted_)))

    def rename(self, names: Mapping[str, str] | str, name: str | None = None) -> Self:
        """Give topics your own names: `rename({id: name})` or `rename(id, name)`."""
        pairs = names.items() if isinstance(names, Mapping) else [(names, name or "")]
        return self.edit([{"rename": topic, "name": str(name)} for topic, name in pairs])

    def name_topics(
        self, X: Documents | None = None, *, llm: str, url: str, document_vectors: Vectors = None
    ) -> Self:
        """Have a model on an OpenAI-compatible server name and describe the topics.

        Quotes from `X` are sent with each topic's words. Your own names stay. If the call fails,
        the answers so far are kept, and a repeat asks for the rest.
        """
        taxonomy, results, edits = self._taxonomy(), None, []
        if X is not None:
            corpus = self._read(X, document_vectors, excerpts=True)
            results = Results.of(taxonomy, corpus, survey(self.fitted_, corpus).places, True)
        namer = Namer(taxonomy, results, llm, url)
        say(namer.notice())
        try:
            for edit in progress(namer.edits(), "Naming", len(namer.waiting), self.verbose):
                edits.append(edit)
        finally:
            self.taxonomy_ = taxonomy.edited(edits)
        return self

    def merge(self, topics: Sequence[str]) -> Self:
        """Join topics of one level. The first keeps its id, its name and its parent."""
        return self.edit([{"merge": [topics] if isinstance(topics, str) else list(topics)}])

    def move(self, topic: str, parent: str) -> Self:
        """Put a topic, with those under it, under another topic of the level above."""
        return self.edit([{"move": topic, "parent": parent}])

    def drop(self, topic: str) -> Self:
        """Remove a topic and those under it. Their documents go to their next best topics."""
        return self.edit([{"drop": topic}])

    def split(self, topic: str, X: Documents, *, document_vectors: Vectors = None) -> Self:
        """Divide a topic in two by its documents in `X`. New documents are divided alike."""
        return self.edit([{"split": topic}], X, document_vectors=document_vectors)

    def edit(
        self,
        edits: Sequence[Mapping[str, Any]] | str | Path,
        X: Documents | None = None,
        *,
        document_vectors: Vectors = None,
    ) -> Self:
        """Make all of these edits, or those of a file, or none. A split needs documents."""

        def split(taxonomy: Taxonomy, topic: str) -> Mapping[str, Any]:
            if X is None:
                raise InputError("A split needs the documents: give X.")
            corpus = self._read(X, document_vectors, excerpts=True)
            return splitting.split(taxonomy, topic, corpus, survey(self.fitted_, corpus).places)

        taxonomy, X = self._taxonomy(), list(X) if isinstance(X, Iterator) else X
        if isinstance(edits, str | Path):
            edits = read_edits(Path(edits).expanduser(), taxonomy)
        self.taxonomy_ = with_edits(taxonomy, edits, split)
        return self

    def undo(self) -> Self:
        """Take back the last call that edited the tree."""
        self.taxonomy_ = self._taxonomy().undone()
        return self

    def save(self, path: str | Path) -> None:
        """Write the model and its edits to a folder, replacing a model that is already there."""
        self._taxonomy().save(Path(path).expanduser())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a folder that `save` wrote, or a run's `model` folder. No code in it is run."""
        taxonomy = Taxonomy.load(folder := Path(path).expanduser())
        with loading(folder):
            model = cls(**taxonomy.fitted.parameters)
            if isinstance(model.embeddings, dict):
                model.embeddings = Embeddings(**model.embeddings)
            taxonomy.fitted.module  # noqa: B018
        model.taxonomy_ = taxonomy
        return model

    @property
    def fitted_(self) -> Fitted:
        return self._taxonomy().fitted

    @property
    def vocabulary_(self) -> list[str]:
        """The words, in column order."""
        return self.fitted_.vocabulary

    @property
    def topic_word_(self) -> list[np.ndarray]:
        """Per level, coarse to fine: (n_topics, n_words), whose rows sum to 1. Edits leave it."""
        return self.fitted_.hierarchy.topic_word

    @property
    def parent_weights_(self) -> list[np.ndarray]:
        """Per step down: (n_parents, n_children)."""
        return self.fitted_.hierarchy.parent_weights

    @property
    def relations_(self) -> list[np.ndarray] | None:
        """Per level: (n_topics, n_topics). None if the model learns no relations."""
        return self.fitted_.hierarchy.relations

    def _taxonomy(self) -> Taxonomy:
        check_is_fitted(self)
        return self.taxonomy_

    def _read(self, X: Documents, vectors: Vectors, excerpts: bool = False) -> Corpus:
        return inputs.to_apply(X, self.fitted_, vectors, excerpts, self.verbose)

    def _shares(self, corpus: Corpus, level: int) -> np.ndarray:
        self.taxonomy_.level(level)
        chunks = share_chunks(self.fitted_, corpus)
        return np.concatenate([level_shares(self.taxonomy_, *chunk, level) for chunk in chunks])
