"""The paper's three corpora, prepared as its authors did, once."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from filelock import FileLock
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from topicstrata.data.corpus import Corpus
from topicstrata.data.datasets.download import fetch
from topicstrata.data.datasets.folder import read_folder, write_folder
from topicstrata.data.text.preparation import corpus_by_rule
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.data.text.vocabulary import VocabularyRule
from topicstrata.errors import InputError

AUTHORS_STOP_WORDS = ENGLISH_STOP_WORDS | {
    *("computer", "did", "didn", "does", "doesn", "doing", "don", "just", "kg", "km", "make"),
    *("quite", "really", "regarding", "say", "unless", "used", "using", "various"),
}
AUTHORS_RULE = VocabularyRule(50, 0.5, 100_000, AUTHORS_STOP_WORDS)
WIKITEXT_RULE = VocabularyRule(3, 0.8, 20_000, ENGLISH_STOP_WORDS)
MIN_DISTINCT_WORDS = 3
_ARTICLE_TITLE = re.compile(r"= [^=].* =")


def authors_corpus(name: str, home: str, url: str, checksums: Mapping[str, str]) -> Corpus:
    """20News or NIPS, from the authors' `train.txt`, `valid.txt` and `test.txt` under `url`."""
    return _prepared_once(name, home, partial(_prepare_authors_files, url, checksums))


def wikitext_corpus(name: str, home: str, repository: str, config: str, revision: str) -> Corpus:
    """Wikitext, from the Hugging Face Hub or from a folder with the Hub's layout."""
    return _prepared_once(name, home, partial(_prepare_wikitext, repository, config, revision))


def split_articles(lines: Iterable[str]) -> Iterator[str]:
    """Join Wikitext's lines into articles. Each starts at " = Title = " between empty lines."""
    article: list[str] = []
    before = ""
    for line, after in pairwise(chain(map(str.strip, lines), [""])):
        if not before and not after and _ARTICLE_TITLE.fullmatch(line) and article:
            yield " ".join(article)
            article = []
        if line:
            article.append(line)
        before = line
    if article:
        yield " ".join(article)


def _prepared_once(name: str, home: str, prepare: Callable[[Path], Corpus]) -> Corpus:
    folder = Path(home).expanduser() / name
    if not _is_filled(folder):
        downloads = folder.parent / "downloads" / name
        try:
            downloads.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{folder} holds no prepared corpus, and none can be written there: {error}\n"
                "Set paths.data to a folder that you can write to."
            ) from error
        with FileLock(downloads / ".lock"):
            if not _is_filled(folder):  # Another job may have held the lock.
                write_folder(prepare(downloads), folder)
    cache = folder if os.access(folder, os.W_OK) else None
    return replace(read_folder(folder), name=name, is_benchmark=True, cache=cache)


def _is_filled(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())


def _prepare_authors_files(url: str, checksums: Mapping[str, str], downloads: Path) -> Corpus:
    rows = []
    for split in ("train", "valid", "test"):
        path = fetch(f"{url}/{split}.txt", downloads / f"{split}.txt", checksums[split])
        # Only \n ends a document: the texts hold other line breaks.
        lines = path.read_bytes().decode().split("\n")
        rows += [(split == "test", *line.partition("\t")[::2]) for line in lines if line]
    is_test, labels, texts = zip(*rows, strict=True)
    corpus = corpus_by_rule(
        texts,
        AUTHORS_RULE,
        Tokenizer("letters"),
        held_out=np.array(is_test),
        labels=np.array(labels) if len(set(labels)) > 1 else None,
    )
    return corpus.select(np.diff(corpus.counts.indptr) >= MIN_DISTINCT_WORDS)


def _prepare_wikitext(repository: str, config: str, revision: str, downloads: Path) -> Corpus:
    from datasets import load_dataset

    source = str(downloads) if (downloads / config).is_dir() else repository
    try:
        splits = load_dataset(source, data_dir=config, revision=revision)
        train, validation, test = (
            list(split_articles(splits[split].data["text"].to_pylist()))
            for split in ("train", "validation", "test")
        )
    except Exception as error:  # The Hub client, Arrow and `datasets` share no error type.
        raise InputError(
            f"Could not read {config} from {source}\n({error.__cause__ or error})\n"
            f"Put its train-*, validation-* and test-* Parquet files in {downloads / config}"
        ) from error
    texts = train + validation + test
    held_out = np.arange(len(texts)) >= len(train)
    return corpus_by_rule(texts, WIKITEXT_RULE, Tokenizer("lemmas"), ~held_out, held_out=held_out)
