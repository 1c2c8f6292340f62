"""Document vectors: from a sentence encoder, or the user's own."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from topicstrata.data.excerpts import prose
from topicstrata.data.text.stream import text_chunks
from topicstrata.errors import InputError, optional_import
from topicstrata.support.arrays import unit_rows
from topicstrata.support.files import data_home
from topicstrata.support.terminal import progress

# In UTF-8, whose bytes per token differ less between scripts than characters do. About 120 tokens.
PASSAGE_BYTES = 520
MAX_TOKENS = 192
TOKENS_PER_BATCH = {"cpu": 1024}  # So that a layer's activations stay in the processor's cache.
TOKENS_PER_GPU_BATCH = 32_768
TEXTS_PER_STEP = 8192  # Each step is sorted by length, and is kept if a later one is interrupted.
PROBES = ["The parcel came two weeks late.", "How do I sort a list of 3 dates?", "Très bien, 谢谢"]
MOST_DRIFT = 0.05  # Of a probe's unit vector. bfloat16 moves one by about 0.01.


class Encoder:
    """A sentence-transformers model, by its Hub name or its folder. It is loaded on first use."""

    def __init__(self, name: str | Path) -> None:
        self.name = str(name)

    def documents(self, texts: Iterable[str], verbose: bool = False) -> np.ndarray:
        """(n_documents, width) float32 unit rows, or zeros for a blank. None is encoded twice."""
        row_of: dict[str, int] = {}
        rows = [
            row_of.setdefault(passage(read or text), len(row_of))
            for chunk in text_chunks(texts)
            for read, text in zip(prose(chunk), chunk, strict=True)
        ]
        passages = list(row_of)
        vectors = np.empty((len(passages), self.width), np.float32)
        with _cache(self.fingerprint) as cache:
            missing = []
            for row, text in enumerate(passages):
                found = cache.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)])
                if kept := found.fetchone():
                    vectors[row] = np.frombuffer(kept[0], np.float32)
                else:
                    missing.append(row)
            batches = self._batches(passages, missing)
            title = f"Encoding {len(missing):,} documents"
            for batch in progress(batches, title, len(batches), verbose):
                vectors[batch] = self._encode([passages[row] for row in batch])
                new = [(_key(passages[row]), vectors[row].tobytes()) for row in batch]
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new)
        vectors[[not text.strip() for text in passages]] = 0
        return vectors[rows]

    def phrases(self, phrases: list[str]) -> np.ndarray:
        """(n_phrases, width) float32 unit rows, of the phrases as they are."""
        vectors = np.empty((len(phrases), self.width), np.float32)
        for batch in self._batches(phrases, list(range(len(phrases)))):
            vectors[batch] = self._encode([phrases[row] for row in batch])
        return vectors

    @property
    def width(self) -> int:
        return len(self.signature[0])

    @cached_property
    def signature(self) -> list[list[float]]:
        """The vectors of fixed texts. Unlike a digest, they are near alike on every machine."""
        return self._encode(PROBES).astype(float).round(4).tolist()

    def is_still(self, width: int, signature: list[list[float]] | None) -> bool:
        """Whether this is the encoder that once had them. A model may have kept only the width."""
        if width != self.width or signature is None:
            return width == self.width
        return np.linalg.norm(np.subtract(signature, self.signature), axis=1).max() < MOST_DRIFT

    @cached_property
    def fingerprint(self) -> str:
        """Differs whenever the model does, even under the same name."""
        model = self._model
        settings: list[dict] = [getattr(module, "get_config_dict", dict)() for module in model]
        digest = hashlib.sha256(repr([settings, model.prompts, model.default_prompt_name]).encode())
        for weights in model.parameters():
            digest.update(weights.detach().cpu().flatten().view(torch.uint8).numpy().data)
        return digest.hexdigest()[:16]

    @cached_property
    def _model(self) -> Any:
        library = optional_import("sentence_transformers", extra="transformer")
        optional_import("transformers", extra="transformer").logging.disable_progress_bar()
        try:
            model = library.SentenceTransformer(str(Path(self.name).expanduser()))
        except Exception as error:  # The Hub's client, safetensors and each model have their own.
            raise InputError(
                f"Could not load the encoder {self.name}. Give the folder of a "
                "sentence-transformers model, or its name on the Hugging Face Hub. "
                f"The cause: {str(error).strip()}"
            ) from error
        if _has_layers(model):
            model.max_seq_length = min(model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
            model.to(torch.bfloat16 if _has_fast_bfloat16(model.device) else torch.float32)
        return model

    def _batches(self, texts: list[str], rows: list[int]) -> list[list[int]]:
        """Rows of about the same number of tokens, so that next to nothing is padding."""
        budget = TOKENS_PER_BATCH.get(self._model.device.type, TOKENS_PER_GPU_BATCH)
        batches: list[list[int]] = []
        for start in range(0, len(rows), TEXTS_PER_STEP):
            step = rows[start : start + TEXTS_PER_STEP]
            batches.append([])
            lengths = self._lengths([texts[row] for row in step])
            for length, row in sorted(zip(lengths, step, strict=True)):
                if length * len(batches[-1]) >= budget:
                    batches.append([])
                batches[-1].append(row)
        return batches

    def _lengths(self, texts: list[str]) -> list[int]:
        if not _has_layers(self._model):
            return [1] * len(texts)
        tokens = self._model.tokenizer(texts, truncation=True, max_length=MAX_TOKENS)
        return list(map(len, tokens["input_ids"]))

    def _encode(self, texts: list[str]) -> np.ndarray:
        vectors = self._model.encode(texts, batch_size=len(texts), show_progress_bar=False)
        return unit_rows(vectors.astype(np.float32))


def passage(text: str) -> str:
    """What the encoder reads: a short text whole, or a long one's start and two later pieces."""
    data = text.encode()
    if len(data) <= PASSAGE_BYTES:
        return text
    half, quarter, rest = PASSAGE_BYTES // 2, PASSAGE_BYTES // 4, len(data) - PASSAGE_BYTES
    second, third = half + rest // 3, half + quarter + 3 * rest // 4
    pieces = data[:half], data[second : second + quarter], data[third : third + quarter]
    return " ".join(_whole_words(x.decode(errors="ignore"), x is pieces[0]) for x in pieces)


def _whole_words(piece: str, is_first: bool) -> str:
    words = piece.split(" ")
    return piece if len(words) < 8 else " ".join(words[0 if is_first else 1 : -1])


def read_vectors(
    source: Any, n_rows: int, width: int | None = None, rows: slice = slice(0, None)
) -> np.ndarray:
    """Check an array or a .npy file, and return these of its rows, as float32 of unit length."""
    is_file = isinstance(source, str | Path)
    what = f"The document vectors in {source}" if is_file else "The document vectors"
    try:
        if is_file:
            source = np.lib.format.open_memmap(Path(source).expanduser(), "r")
        vectors = np.asarray(source)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{what} cannot be read: {error}. Give an array of numbers, as numpy.save writes it."
        ) from error
    if vectors.dtype.kind not in "fiu" or vectors.ndim != 2 or vectors.shape[1] < 2:
        raise InputError(
            f"{what} must be numbers, with a row for each document and at least two columns. "
            f"They are {vectors.dtype.name} of shape {vectors.shape}."
        )
    if len(vectors) != n_rows:
        raise InputError(
            f"{what} have {len(vectors):,} rows, but there are {n_rows:,} documents. "
            "Give one for each row of the input, empty ones too, in the same order."
        )
    if width is not None and vectors.shape[1] != width:
        raise InputError(
            f"{what} have {vectors.shape[1]} columns, but the model was fitted to vectors of "
            f"{width}. Make them with the same encoder."
        )
    chosen = vectors[rows].astype(np.float32)
    if len(bad := np.flatnonzero(~np.isfinite(chosen).all(1))):
        raise InputError(f"{what} must be finite, and row {rows.start + bad[0] + 1:,} is not.")
    if n_rows and not chosen.any() and not vectors.any():
        raise InputError(f"{what} are all zero. Check how they were made.")
    return unit_rows(chosen)


def _has_layers(model: Any) -> bool:
    """A static model only averages its tokens' vectors."""
    return hasattr(model[0], "auto_model")


def _has_fast_bfloat16(device: torch.device) -> bool:
    """Where the hardware lacks it, it is emulated, ten times as slowly as float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


@contextmanager
def _cache(fingerprint: str) -> Iterator[sqlite3.Connection]:
    """Vectors by the hash of their passage. Several processes may share it."""
    path = data_home() / "encoded" / f"{fingerprint}.sqlite"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("PRAGMA synchronous = OFF")
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            yield cache
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"Cannot keep document vectors in {path}: {error}. Delete that file, or set "
            "TOPICSTRATA_DATA to a folder that you can write to."
        ) from error
