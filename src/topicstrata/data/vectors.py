"""Word vectors: pretrained, learned from the corpus, read from a file, or random."""

import hashlib
import io
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from filelock import FileLock
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topicstrata.data.cooccurrence import Cooccurrence
from topicstrata.data.corpus import Corpus
from topicstrata.data.datasets.download import fetch
from topicstrata.data.encoder import Encoder
from topicstrata.errors import InputError
from topicstrata.support.files import atomic, data_home

KINDS = ("auto", "pretrained", "corpus", "file", "transformer", "random")
NEIGHBOURS = 200
PRETRAINED_LENGTH = 6.0  # About that of a GloVe vector, which the models' settings assume.
# The same vectors in two archives: that of the Hugging Face Hub, and Stanford's own.
GLOVE_CHECKSUMS = (
    "sha256:6471382cdd837544bf3ac72497a38715e845897d265b2b424b4761832009c837",
    "sha256:617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
)
WITHOUT_GLOVE = "\nWith embeddings=corpus, word vectors are learned from the corpus instead."


@dataclass
class Embeddings:
    """Where word vectors come from.

    "auto" is "pretrained" for a benchmark or a corpus that has vectors, and otherwise "corpus".
    """

    kind: str = "auto"
    path: str | None = None  # For "file".
    model: str = "sentence-transformers/all-MiniLM-L6-v2"  # For "transformer".
    width: int = 128  # For "corpus" and "random".
    home: str | None = None  # Where GloVe is kept.
    url: str = (
        "https://huggingface.co/stanfordnlp/glove/resolve/"
        "1db2080b2d94def6e5b0386a523102f9d8849e9d/glove.6B.zip"
    )
    checksum: str = GLOVE_CHECKSUMS[0]
    member: str = "glove.6B.300d.txt"

    def source(self, corpus: Corpus) -> str:
        """What this corpus really gets: its kind, but "folder" or "glove" if pretrained."""
        if self.kind not in KINDS:
            raise InputError(f"embeddings is {self.kind!r}; choose from {', '.join(KINDS)}.")
        if self.kind in ("auto", "pretrained") and corpus.word_vectors is not None:
            return "folder"
        automatic = "glove" if corpus.is_benchmark else "corpus"
        return {"auto": automatic, "pretrained": "glove"}.get(self.kind, self.kind)

    def identity(self, corpus: Corpus) -> str:
        """Differs whenever the vectors do, for a given corpus and seed."""
        match source := self.source(corpus):
            case "glove":
                return f"{self.member} {self.checksum[-12:]}"
            case "transformer":
                return self.model
            case "folder" | "file":
                digest = hashlib.sha256(self.vectors(corpus, 0).tobytes())
                return f"{source} {digest.hexdigest()[:12]}"
        return f"{source} {self.width}"

    def vectors(self, corpus: Corpus, seed: int) -> np.ndarray:
        """(n_words, width), from training documents alone; zero for a word without a vector."""
        match self.source(corpus):
            case "folder":
                return np.array(corpus.word_vectors)
            case "glove":
                return self._glove(corpus)
            case "file":
                return self._file(corpus.vocabulary)
            case "transformer":
                return self._transformer(corpus.vocabulary)
            case "corpus":
                return learn_vectors(corpus.train.counts, self.width, seed)
        shape = len(corpus.vocabulary), self.width
        return np.random.default_rng(seed).random(shape, dtype=np.float32)

    def _file(self, vocabulary: Sequence[str]) -> np.ndarray:
        if self.path is None:
            raise InputError("embeddings=file needs embeddings.path, a GloVe or word2vec file.")
        try:
            path = Path(self.path).expanduser().resolve()
            return _parse_file(path, path.stat().st_mtime_ns, tuple(vocabulary)).copy()
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.path} cannot be read as word vectors in UTF-8 text: {error}"
            ) from error

    def _transformer(self, vocabulary: list[str]) -> np.ndarray:
        vectors = Encoder(self.model).phrases(vocabulary)
        return PRETRAINED_LENGTH * normalize(vectors - vectors.mean(0))

    def _glove(self, corpus: Corpus) -> np.ndarray:
        downloads = Path(self.home or data_home()).expanduser() / "downloads" / "glove"
        key = hashlib.sha256("\n".join([self.checksum, self.member, *corpus.vocabulary]).encode())
        rows = (corpus.cache or downloads) / f"glove-{key.hexdigest()[:16]}.npy"
        if not rows.exists():
            downloads.mkdir(parents=True, exist_ok=True)
            accepted = GLOVE_CHECKSUMS if self.checksum in GLOVE_CHECKSUMS else [self.checksum]
            archive = downloads / Path(self.url).name
            with FileLock(downloads / ".lock"):
                fetch(self.url, archive, *accepted, otherwise=WITHOUT_GLOVE)
            with ZipFile(archive) as files, files.open(self.member) as file, atomic(rows) as draft:
                np.save(draft, parse_vectors(io.TextIOWrapper(file, "utf-8"), corpus.vocabulary))
        try:
            return np.load(rows)
        except (ValueError, EOFError) as error:
            raise InputError(f"{rows} is damaged. Delete it, and it is made again.") from error


def learn_vectors(counts: sparse.csr_array, width: int, seed: int) -> np.ndarray:
    """A truncated SVD of the words' positive NPMI."""
    closest = Cooccurrence(counts).neighbours(NEIGHBOURS)
    left, strengths, _ = randomized_svd(closest + closest.T, width, n_iter=1, random_state=seed)
    return (PRETRAINED_LENGTH * normalize(left * np.sqrt(strengths))).astype(np.float32)


@lru_cache(maxsize=1)  # A run asks twice: to check and identify the vectors, and then to fit.
def _parse_file(path: Path, modified: int, vocabulary: tuple[str, ...]) -> np.ndarray:
    with path.open(encoding="utf-8-sig") as lines:
        return parse_vectors(lines, vocabulary)


def parse_vectors(lines: Iterable[str], vocabulary: Sequence[str]) -> np.ndarray:
    """Keep the vocabulary's rows of GloVe or word2vec text. "Paris" stands in for "paris"."""
    wanted = set(vocabulary)
    found: dict[str, np.ndarray] = {}
    width = None
    for number, line in enumerate(lines, 1):
        if len(fields := line.split(maxsplit=1)) < 2:
            continue
        word, rest = unicodedata.normalize("NFC", fields[0]), fields[1]
        if width is None:
            is_header = word.isdigit() and rest.strip().isdigit()  # word2vec's "words width"
            width = int(rest) if is_header else len(rest.split())
            if is_header:
                continue
        key = word if word in wanted else word.lower()
        if key in wanted and (key == word or key not in found):
            values = rest.split()
            if len(values) > width and not _are_numbers(values[:-width]):
                continue  # An entry of several words, such as "at home".
            if len(values) != width or not _are_numbers(values):
                raise ValueError(f"line {number} is not a word and {width} finite numbers.")
            found[key] = np.array(values, dtype=np.float32)
    if not found:
        raise ValueError("no line starts with a word of the corpus.")
    missing = np.zeros(width or 0, dtype=np.float32)
    return np.stack([found.get(word, missing) for word in vocabulary])


def _are_numbers(values: list[str]) -> bool:
    try:
        return bool(np.isfinite(np.array(values, dtype=np.float32)).all())
    except ValueError:
        return False
