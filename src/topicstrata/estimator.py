"""`TopicModel`: the Python interface."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from topicstrata.data.corpus import EXCERPT_LENGTH, Corpus
from topicstrata.data.text.counting import VocabularyRule, count_words, well_formed
from topicstrata.data.text.preparation import choose_tokenizer, corpus_from_texts
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.fitting import fit as fitting
from topicstrata.fitting import storage
from topicstrata.fitting.fitted import Fitted
from topicstrata.hierarchy import topic_id
from topicstrata.models import DEFAULT_MODEL
from topicstrata.models.core.base import Job
from topicstrata.report.explorer import Explorer
from topicstrata.taxonomy import browsing
from topicstrata.taxonomy.summary import describe_corpus, summarize
from topicstrata.taxonomy.tables import document_table, topic_table

Documents: TypeAlias = Iterable[str] | sparse.sparray | sparse.spmatrix | Corpus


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
    language
        An ISO 639-1 code, for stop words. None tells it from the texts.
    min_documents, max_words, stop_words
        Bounds on the vocabulary, and words to drop besides the language's stop words.
    keep_repeated_lines
        Learn from every copy of a line that many texts have, such as a signature.
    max_epochs
        Replaces the model's own number of epochs.
    random_state
        The seed. None draws a new one for each fit.
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        n_topics: int | Sequence[int] | None = None,
        options: Mapping[str, Any] | None = None,
        embeddings: str | Embeddings = "auto",
        language: str | None = None,
        min_documents: int | None = None,
        max_words: int = VocabularyRule.max_words,
        stop_words: Collection[str] = (),
        keep_repeated_lines: bool = False,
        max_epochs: int | None = None,
        random_state: int | None = 0,
        verbose: bool = False,
    ) -> None:
        self.model = model
        self.n_topics = n_topics
        self.options = options
        self.embeddings = embeddings
        self.language = language
        self.min_documents = min_documents
        self.max_words = max_words
        self.stop_words = stop_words
        self.keep_repeated_lines = keep_repeated_lines
        self.max_epochs = max_epochs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: Documents,
        y: Any = None,
        *,
        vocabulary: Sequence[str] | None = None,
        **job: Any,
    ) -> Self:
        """Fit to texts, a `Corpus`, or sparse counts whose columns `vocabulary` names.

        Further keywords are those of `Job`, such as `accelerator` and `checkpoint`.
        """
        seed = np.random.randint(2**31) if self.random_state is None else int(self.random_state)
        self.fitted_ = fitting.fit(
            self._corpus(X, vocabulary),
            self.model,
            self.n_topics,
            self.settings(),
            self.word_vectors(),
            Job(seed=seed, verbose=self.verbose, **job),
        )
        return self

    def settings(self) -> dict[str, Any]:
        """The model's options that this estimator sets."""
        epochs = {} if self.max_epochs is None else {"epochs": self.max_epochs}
        return {**(self.options or {}), **epochs}

    def word_vectors(self) -> Embeddings:
        return Embeddings(self.embeddings) if isinstance(self.embeddings, str) else self.embeddings

    def transform(self, X: Documents, level: int = -1) -> np.ndarray:
        """(n_documents, n_topics) shares that sum to 1; uniform where no word is known."""
        return self._fitted().shares(self._counted(X).counts, self._level(level))

    def fit_transform(self, X: Documents, y: Any = None, **fit_params: Any) -> np.ndarray:
        X = list(X) if isinstance(X, Iterator) else X  # It is read twice.
        return self.fit(X, **fit_params).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        level = self._level(-1)
        return np.array([topic_id(level, i) for i in range(len(self.topic_word_[level]))], object)

    def topics(self, n_words: int = 15) -> pd.DataFrame:
        """One row a topic: id, level, parent, size, name and top_words."""
        return topic_table(self._fitted(), n_words)

    def tree(self) -> pd.DataFrame:
        """The rows of `topics`, each followed by its children, the largest first."""
        return browsing.tree(self._fitted())

    def top_words(self, topic: str, n: int = 15) -> pd.DataFrame:
        return browsing.top_words(self._fitted(), topic, n)

    def related_topics(self, topic: str, n: int = 5) -> pd.DataFrame:
        return browsing.related(self._fitted(), topic, n)

    def nearest_topics(self, phrase: str, n: int = 5, level: int = -1) -> pd.DataFrame:
        """The topics that best account for the phrase's words; none if it has no known word."""
        return browsing.nearest(
            self._fitted(), self._counted([phrase]).counts, self._level(level), n
        )

    def document_topics(self, X: Documents) -> pd.DataFrame:
        """One row a document, in order: each level's strongest topic and its share."""
        corpus = self._counted(X)
        return document_table(corpus.ids, corpus.has_words, self.fitted_.assign(corpus.counts))

    def typical_documents(self, X: Documents, topic: str, n: int = 5) -> pd.DataFrame:
        """The documents of `X` that show the topic best: id, share and, for texts, an excerpt."""
        level, index = browsing.locate(self._fitted(), topic)
        corpus = self._counted(X, excerpts=True)
        shares = self.fitted_.shares(corpus.counts, level)[:, [index]]
        rows = np.argsort(-browsing.typicality(shares, corpus.counts)[:, 0], kind="stable")[:n]
        rows = rows[corpus.has_words[rows]]
        table = pd.DataFrame({"id": corpus.ids[rows], "share": shares[rows, 0]})
        return table if corpus.excerpts is None else table.assign(excerpt=corpus.excerpts[rows])

    def rename(self, names: Mapping[str, str]) -> Self:
        """Replace the automatic names of some topics, by id. `save` keeps them."""
        for topic in names:
            browsing.locate(self._fitted(), topic)
        self._fitted().names.update({topic: str(name) for topic, name in names.items()})
        return self

    def report(self, X: Documents | None = None, excerpts: bool = True) -> Explorer:
        """The explorer, which a notebook shows inline. With `X` it has typical documents too."""
        fitted = self._fitted()
        corpus: dict[str, Any] = (
            {} if X is None else describe_corpus(fitted, self._counted(X, excerpts), excerpts)
        )
        return Explorer(summarize(fitted, corpus, scores={}))

    def save(self, path: str | Path) -> None:
        """Write the model to a folder, replacing a model that is already there."""
        fitted = self._fitted()
        parameters = self.get_params()
        if isinstance(self.embeddings, Embeddings):
            parameters["embeddings"] = asdict(self.embeddings)
        storage.save_model(fitted, parameters, Path(path).expanduser())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        fitted, parameters = storage.load_model(Path(path).expanduser())
        model = cls(**parameters)
        if isinstance(model.embeddings, dict):
            model.embeddings = Embeddings(**model.embeddings)
        model.fitted_ = fitted
        return model

    @property
    def vocabulary_(self) -> list[str]:
        """The words, in column order."""
        return self._fitted().vocabulary

    @property
    def topic_word_(self) -> list[np.ndarray]:
        """Per level, coarse to fine: (n_topics, n_words), whose rows sum to 1."""
        return self._fitted().hierarchy.topic_word

    @property
    def parent_weights_(self) -> list[np.ndarray]:
        """Per step down: (n_parents, n_children)."""
        return self._fitted().hierarchy.parent_weights

    @property
    def relations_(self) -> list[np.ndarray] | None:
        """Per level: (n_topics, n_topics). None if the model learns no relations."""
        return self._fitted().hierarchy.relations

    def _fitted(self) -> Fitted:
        check_is_fitted(self)
        return self.fitted_

    def _level(self, level: int) -> int:
        n_levels = len(self.topic_word_)
        if not -n_levels <= level < n_levels:
            raise InputError(f"There is no level {level}: the levels are 0 to {n_levels - 1}.")
        return level % n_levels

    def _corpus(self, X: Any, vocabulary: Sequence[str] | None) -> Corpus:
        """To fit to."""
        if isinstance(X, Corpus):
            return X
        words = None if vocabulary is None else [str(word) for word in vocabulary]
        if words is not None and len(set(words)) < len(words):
            raise InputError("The vocabulary lists a word twice.")
        if sparse.issparse(X):
            return Corpus.of(X, words or [str(column) for column in range(X.shape[1])])
        tokenizer, texts = choose_tokenizer(X, self.language)
        if words is not None:
            return Corpus.of(count_words(texts, tokenizer, words)[0], words, tokenizer=tokenizer)
        if isinstance(self.stop_words, str):
            raise InputError(
                "stop_words is a list of further words. `language` sets the usual ones."
            )
        rule = VocabularyRule(
            self.min_documents,
            max_words=self.max_words,
            stop_words=frozenset(self.stop_words),
            keep_repeated_lines=self.keep_repeated_lines,
        )
        return corpus_from_texts(texts, rule, tokenizer)

    def _counted(self, X: Any, excerpts: bool = False) -> Corpus:
        """To apply the model to."""
        fitted = self._fitted()
        if isinstance(X, Corpus):
            if X.vocabulary != fitted.vocabulary:
                raise InputError("This corpus's vocabulary is not the model's.")
            return X
        if sparse.issparse(X):
            return Corpus.of(X, fitted.vocabulary)
        X = list(X) if excerpts and isinstance(X, Iterator) else X
        fields = {"ids": X.index.to_numpy()} if isinstance(X, pd.Series) else {}
        counts, _ = count_words(X, fitted.tokenizer, fitted.vocabulary)
        if excerpts:
            fields["excerpts"] = np.array([well_formed(x)[:EXCERPT_LENGTH] for x in X], object)
        return Corpus.of(counts, fitted.vocabulary, **fields)
