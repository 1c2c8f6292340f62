"""A prepared corpus on disk, in TopMost's layout."""

import unicodedata
import zlib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus, as_counts
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError
from topicstrata.support.files import atomic, read_json, write_json, write_text

FORMAT_VERSION = 2


def read_folder(path: str | Path) -> Corpus:
    """Read `train_bow.npz` and `vocab.txt`, and whichever of the optional files are there."""
    folder = Path(path).expanduser()
    tokenizer = _read_optional(folder / "preparation.json", _tokenizer) or Tokenizer("words")
    vocabulary = _read(folder / "vocab.txt", _vocabulary)
    splits = ["train", "test"] if (folder / "test_bow.npz").exists() else ["train"]
    counts = {
        split: _read(folder / f"{split}_bow.npz", _counts, len(vocabulary)) for split in splits
    }
    sizes = {split: matrix.shape[0] for split, matrix in counts.items()}
    labels = None
    if any((folder / f"{split}_labels.txt").exists() for split in splits):
        labels = np.concatenate(
            [_read(folder / f"{split}_labels.txt", _labels, n) for split, n in sizes.items()]
        )
        names = _read_optional(folder / "label_names.txt", _lines) or []
        by_number = {str(number): name for number, name in enumerate(names)}
        labels = np.array([by_number.get(label, label) for label in labels])
    return Corpus(
        sparse.vstack(list(counts.values())),
        vocabulary,
        ids=np.array([f"{split}-{row}" for split, n in sizes.items() for row in range(n)]),
        held_out=np.arange(sum(sizes.values())) >= sizes["train"],
        labels=labels,
        name=folder.resolve().name,
        tokenizer=tokenizer,
        word_vectors=_read_optional(folder / "word_embeddings.npz", _vectors, len(vocabulary)),
    )


def write_folder(corpus: Corpus, folder: Path) -> None:
    """Write a new folder for `read_folder`. The held-out documents are its test split."""
    with atomic(folder) as draft:
        preparation = {"format_version": FORMAT_VERSION, "tokenizer": asdict(corpus.tokenizer)}
        write_json(draft / "preparation.json", preparation)
        write_text(draft / "vocab.txt", "".join(f"{word}\n" for word in corpus.vocabulary))
        for split, part in {"train": corpus.train, "test": corpus.select(corpus.held_out)}.items():
            sparse.save_npz(draft / f"{split}_bow.npz", sparse.csr_matrix(part.counts, dtype="i4"))
            if part.labels is not None:
                write_text(draft / f"{split}_labels.txt", "".join(f"{y}\n" for y in part.labels))
        if corpus.word_vectors is not None:
            sparse.save_npz(draft / "word_embeddings.npz", sparse.csr_matrix(corpus.word_vectors))


def _read(path: Path, parse: Callable[..., Any], *expected: int) -> Any:
    if not path.exists():
        raise InputError(f"The prepared corpus in {path.parent} has no {path.name}.")
    try:
        return parse(path, *expected)
    except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} cannot be used: {error}\n"
            "Replace the file. A benchmark is prepared again if you delete its folder."
        ) from error


def _read_optional(path: Path, parse: Callable[..., Any], *expected: int) -> Any:
    return _read(path, parse, *expected) if path.exists() else None


def _lines(path: Path) -> list[str]:
    text = unicodedata.normalize("NFC", path.read_text("utf-8-sig"))
    return [entry for line in text.split("\n") if (entry := line.strip())]


def _vocabulary(path: Path) -> list[str]:
    words = _lines(path)
    if len(set(words)) < len(words):
        raise ValueError("it lists a word twice.")
    return words


def _labels(path: Path, n_documents: int) -> list[str]:
    labels = _lines(path)
    if len(labels) != n_documents:
        raise ValueError(f"it has {len(labels)} labels for {n_documents} documents.")
    return labels


def _counts(path: Path, n_words: int) -> sparse.csr_array:
    return as_counts(sparse.load_npz(path), n_words)


def _vectors(path: Path, n_words: int) -> np.ndarray:
    vectors = sparse.load_npz(path).astype(np.float32).toarray()
    if len(vectors) != n_words or not np.isfinite(vectors).all():
        raise ValueError(f"it must hold one finite vector for each of the {n_words} words.")
    return vectors


def _tokenizer(path: Path) -> Tokenizer:
    preparation = read_json(path)
    if preparation["format_version"] > FORMAT_VERSION:
        raise ValueError("a newer topicstrata wrote it.")
    return Tokenizer(**preparation["tokenizer"])
