"""`TopicModel`: the Python interface."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from topicstrata import fitting, storage
from topicstrata.data.corpus import Corpus, as_counts
from topicstrata.data.preparation import corpus_from_texts
from topicstrata.data.text import Tokenizer, VocabularyRule, count_known_words
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.fitted import Fitted
from topicstrata.models import DEFAULT_MODEL
from topicstrata.models.core.base import Job

Documents = Iterable[str] | sparse.sparray | sparse.spmatrix | Corpus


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
        max_epochs: int | None = None,
        random_state: int | None = 0,
        verbose: bool = False,
    ) -> None:
        self.model = model
        self.n_topics = n_topics
        self.options = options
        self.embeddings = embeddings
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
        options = dict(self.options or {})
        if self.max_epochs is not None:
            options["epochs"] = self.max_epochs
        seed = np.random.randint(2**31) if self.random_state is None else int(self.random_state)
        self.fitted_ = fitting.fit(
            self._corpus(X, vocabulary),
            self.model,
            self.n_topics,
            options,
            Embeddings(self.embeddings) if isinstance(self.embeddings, str) else self.embeddings,
            Job(seed=seed, verbose=self.verbose, **job),
        )
        return self

    def transform(self, X: Documents, level: int = -1) -> np.ndarray:
        """(n_documents, n_topics) shares that sum to 1; uniform where no word is known."""
        n_levels = len(self.topic_word_)
        if not -n_levels <= level < n_levels:
            raise InputError(f"There is no level {level}: the levels are 0 to {n_levels - 1}.")
        return self.fitted_.shares(self._counts(X), level)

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

    def _corpus(self, X: Any, vocabulary: Sequence[str] | None) -> Corpus:
        if isinstance(X, Corpus):
            return X
        if sparse.issparse(X):
            words = range(X.shape[1]) if vocabulary is None else vocabulary
            return Corpus.of(X, [str(word) for word in words])
        if vocabulary is not None:
            words = [str(word) for word in vocabulary]
            return Corpus.of(count_known_words(X, Tokenizer(), words), words)
        return corpus_from_texts(X, VocabularyRule(), Tokenizer())

    def _counts(self, X: Any) -> sparse.csr_array:
        fitted = self._fitted()
        if isinstance(X, Corpus):
            if X.vocabulary != fitted.vocabulary:
                raise InputError("This corpus's vocabulary is not the model's.")
            return X.counts
        if not sparse.issparse(X):
            X = count_known_words(X, fitted.tokenizer, fitted.vocabulary)
        return as_counts(X, len(fitted.vocabulary))
