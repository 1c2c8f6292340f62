"""What users give, as a `Corpus`: to fit a plan to, or to apply a model to."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.data.encoder import Encoder, read_vectors
from topicstrata.data.text.preparation import prepare
from topicstrata.data.text.settings import TextSettings
from topicstrata.errors import InputError
from topicstrata.fitting.counting import counted_for, described, repeatable, with_excerpts
from topicstrata.fitting.fitted import Fitted
from topicstrata.models.core.settings import unusual
from topicstrata.support.spool import Spool

if TYPE_CHECKING:  # Applying a model does not wait for what fits one.
    from topicstrata.fitting.plan import Plan

SIGNATURE = "encoder_signature"  # In a fitted model's identity.
Texts = tuple[list[str], list[str]]  # Some documents' ids and texts.


def to_fit(
    X: Any, plan: "Plan", vocabulary: Any = None, vectors: Any = None, held_out: float = 0
) -> Corpus:
    text, encoder = plan.text, plan.encoder
    if encoder and vectors is not None:
        raise InputError("Give an encoder or document vectors, not both.")
    X, words = repeatable(X), _words(vocabulary)
    if isinstance(X, Corpus) or sparse.issparse(X):
        _refuse_settings(text, "documents that are already counted")
        if isinstance(X, Corpus) and words is not None:
            raise InputError("A corpus has its own vocabulary.")
        corpus = X if isinstance(X, Corpus) else Corpus.of(X, words or _numbers(X.shape[1]))
    else:
        if words is not None:
            _refuse_settings(replace(text, language=None), "a vocabulary that is given")
        corpus = with_excerpts(described(prepare(X, text, held_out, words), X), X)
    return _with_vectors(corpus, X, encoder, vectors, None, plan.parameters["verbose"])


def to_apply(
    X: Any, fitted: Fitted, vectors: Any = None, excerpts: bool = False, verbose: bool = False
) -> Corpus:
    X, width, encoder = repeatable(X), fitted.document_width, fitted.parameters.get("encoder")
    corpus = with_excerpts(counted_for(X, fitted), X) if excerpts else counted_for(X, fitted)
    _check_vectors_suit(fitted, vectors is not None or corpus.document_vectors is not None)
    return _with_vectors(corpus, X, encoder, vectors, width, verbose)


def batches_to_apply(batches: Iterable[Texts], fitted: Fitted, vectors: Any) -> Iterator[Corpus]:
    """The user's own vectors must be as many as the documents, so those are counted first."""
    if vectors is None:
        for ids, texts in batches:
            yield replace(to_apply(texts, fitted, verbose=True), ids=np.array(ids, object))
        return
    _check_vectors_suit(fitted, is_given=True)
    batches, start = Spool(batches), 0
    n_rows = sum(len(ids) for ids, _ in batches)
    for ids, texts in batches:
        rows = slice(start, start := start + len(ids))
        own = read_vectors(vectors, n_rows, fitted.document_width, rows)
        yield replace(counted_for(texts, fitted), ids=np.array(ids, object), document_vectors=own)


def _check_vectors_suit(fitted: Fitted, is_given: bool) -> None:
    width = fitted.document_width
    if is_given and not width:
        raise InputError("This model was fitted to words alone, so it takes no document vectors.")
    if is_given or not width:
        return
    if not (name := fitted.parameters.get("encoder")):
        raise InputError(
            f"This model was fitted with document vectors of width {width}. Give those of these "
            "documents, with --document-vectors or document_vectors=."
        )
    if not encoder_named(name).is_still(width, fitted.identity.get(SIGNATURE)):
        raise InputError(
            f"{name} is no longer the encoder that this model was fitted with. "
            "Put the earlier version back, or fit again."
        )


@lru_cache(maxsize=1)  # Loading takes a second, which each call of `transform` would repeat.
def encoder_named(name: str) -> Encoder:
    return Encoder(name)


def _with_vectors(
    corpus: Corpus, X: Any, encoder: str | None, vectors: Any, width: int | None, verbose: bool
) -> Corpus:
    vectors = corpus.document_vectors if vectors is None else vectors
    if vectors is None and encoder:
        if isinstance(X, Corpus) or sparse.issparse(X):
            raise InputError("An encoder reads texts, and these documents are only counts.")
        vectors = encoder_named(encoder).documents(X, verbose)
    elif vectors is not None:
        vectors = read_vectors(vectors, len(corpus), width)
    return corpus if vectors is None else replace(corpus, document_vectors=vectors)


def _words(vocabulary: Iterable[Any] | Mapping[Any, int] | None) -> list[str] | None:
    if vocabulary is None:
        return None
    if isinstance(vocabulary, str | set | frozenset):
        raise InputError("vocabulary is a list of words in column order, or a dict of columns.")
    if isinstance(vocabulary, Mapping):
        columns = dict(vocabulary)
        if all(isinstance(word, str) for word in columns.values()):  # As gensim has it.
            columns = {word: column for column, word in columns.items()}
        if set(columns.values()) != set(range(len(vocabulary))):
            raise InputError("The vocabulary's columns must run from 0, with no gap or repeat.")
        vocabulary = sorted(columns, key=columns.__getitem__)
    words = [str(word) for word in vocabulary]
    if len(set(words)) < len(words):
        raise InputError("The vocabulary lists a word twice.")
    return words


def _numbers(n: int) -> list[str]:
    return [str(column) for column in range(n)]


def _refuse_settings(text: TextSettings, what: str) -> None:
    if changed := unusual(text):
        raise InputError(f"{', '.join(changed)} cannot apply to {what}. Leave it unset.")
