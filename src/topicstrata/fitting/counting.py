"""What users give, as counts with their ids, labels and dates. None of it needs torch."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.data.excerpts import excerpts as excerpts_of
from topicstrata.data.readers.dates import parse_dates
from topicstrata.data.readers.documents import Documents
from topicstrata.data.text.preparation import counted
from topicstrata.data.text.stream import text_chunks
from topicstrata.errors import InputError
from topicstrata.fitting.fitted import Fitted
from topicstrata.support.forks import unforked


def counted_for(X: Any, fitted: Fitted) -> Corpus:
    """In the model's words, with no vectors made."""
    if isinstance(X, Corpus):
        if X.vocabulary != fitted.vocabulary:
            raise InputError("This corpus's vocabulary is not the model's.")
        return X
    if sparse.issparse(X):
        return Corpus.of(X, fitted.vocabulary, tokenizer=fitted.tokenizer)
    return described(unforked(counted, X := repeatable(X), fitted.tokenizer, fitted.vocabulary), X)


def with_columns(corpus: Corpus, labels: Any, dates: Any = None) -> Corpus:
    """`labels` is one column, or several in a dict or a DataFrame."""

    def column(values: Any, what: str) -> pd.Series:
        cells = pd.Series(list(values), dtype=object)
        if len(cells) != len(corpus):
            raise InputError(f"There are {len(corpus):,} documents and {len(cells):,} {what}.")
        return cells

    if labels is not None:
        if not isinstance(labels, Mapping | pd.DataFrame):
            labels = {getattr(labels, "name", None) or "label": labels}
        groups = {
            str(name): column(values, "labels").fillna("").map(str).to_numpy(object)
            for name, values in labels.items()
        }
        corpus = replace(corpus, groups=groups, labels=next(iter(groups.values()), None))
    if dates is not None:
        corpus = replace(corpus, dates=parse_dates(column(dates, "dates").tolist()))
    return corpus


def with_excerpts(corpus: Corpus, X: Any) -> Corpus:
    if corpus.excerpts is not None or isinstance(X, Corpus) or sparse.issparse(X):
        return corpus
    return replace(
        corpus,
        excerpts=np.array([x for chunk in text_chunks(X) for x in excerpts_of(chunk)], object),
    )


def repeatable(X: Any) -> Any:
    return list(X) if isinstance(X, Iterator) else X


def described(corpus: Corpus, X: Any) -> Corpus:
    if isinstance(X, Documents):
        return replace(corpus, **X.fields())
    return replace(corpus, ids=X.index.to_numpy()) if isinstance(X, pd.Series) else corpus
