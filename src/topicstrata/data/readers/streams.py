"""A file's bytes as text, whether or not it is compressed."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path, PurePath
from typing import Any, Self, TextIO

from topicstrata.data.readers.table import listed
from topicstrata.errors import InputError

MAX_CHARACTERS = 20_000_000  # In one document.
MAX_LINE = 5 * MAX_CHARACTERS  # A longer one comes in pieces, each of which is refused.
MAX_UNSTREAMED = 2**30  # Bytes of what must be held whole, once unpacked.
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zip")
BLOCK, SAMPLE_BLOCKS = 2**18, 8


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    errors: str

    @classmethod
    def of(cls, path: Path, encoding: str | None = None, earlier: str | None = None) -> Self:
        """`earlier` is the encoding of another file, which this one may not share."""
        if encoding is None:
            return cls(path, _detect(path, earlier), "replace")
        try:
            name = codecs.lookup(encoding).name
        except LookupError as error:
            raise InputError(f"--encoding {encoding} is not known. Try utf-8 or cp1252.") from error
        return cls(path, "utf-8-sig" if name == "utf-8" else name, "strict")

    @property
    def is_legacy(self) -> bool:
        return not self.encoding.lower().startswith("utf")

    @contextmanager
    def open(self, newline: str | None = None) -> Iterator[TextIO]:
        try:
            with open_bytes(self.path) as file:
                yield io.TextIOWrapper(file, self.encoding, self.errors, newline)
        except UnicodeError as error:
            raise InputError(
                f"{self.path} cannot be read as {self.encoding} ({error}). "
                "Give another --encoding, or none."
            ) from error

    def read(self, limit: int, newline: str | None = None) -> str:
        """At most `limit` characters."""
        with self.open(newline) as file:
            blocks = islice(iter(partial(file.read, BLOCK), ""), limit // BLOCK + 1)
            return "".join(blocks)[:limit]

    def lines(self, newline: str | None = None) -> Iterator[str]:
        with self.open(newline) as file:
            yield from iter(partial(file.readline, MAX_LINE), "")


def format_of(path: Path) -> str:
    """The suffix that names the format, under any compression."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with _unpacking(path), zipfile.ZipFile(path) as archive:
            return PurePath(_only_member(archive)).suffix.lower()
    return PurePath(path.stem).suffix.lower() if suffix in COMPRESSIONS else suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
    openers |= {".zst": _open_zstd, ".zip": _open_member}
    with _unpacking(path), openers.get(path.suffix.lower(), open)(path, "rb") as file:
        yield file


def seekable(path: Path) -> Any:
    """For the formats that are not read from start to end: the path, or its unpacked bytes."""
    if path.suffix.lower() not in COMPRESSIONS:
        return path
    with open_bytes(path) as file:
        unpacked = io.BytesIO()
        while block := file.read(BLOCK):
            unpacked.write(block)
            check_size(path, unpacked.tell())
    unpacked.seek(0)
    return unpacked


def check_size(path: Path, n_bytes: int) -> None:
    if n_bytes > MAX_UNSTREAMED:
        raise InputError(
            f"{path} holds over {MAX_UNSTREAMED / 2**30:g} GiB, the limit for a file that is read "
            "whole. Split it, or save it as CSV, JSON Lines or plain Parquet, which have no limit."
        )


def check_office_size(path: Path, content: Any) -> None:
    """Workbooks and Word files are ZIP archives, and can be far larger than they look."""
    if zipfile.is_zipfile(content):
        with _unpacking(path), zipfile.ZipFile(content) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))


def _detect(path: Path, earlier: str | None) -> str:
    from chardet import detect

    with open_bytes(path) as file:  # ASCII tells nothing, and the first accent may come late.
        blocks = iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b"")
        telling = chain([next(blocks, b"")], filterfalse(bytes.isascii, blocks))
        sample = b"".join(islice(telling, SAMPLE_BLOCKS))
    # One damaged byte makes chardet give up UTF-8, which would garble all the other letters.
    text = sample.decode(errors="replace")
    n_beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    is_ascii = not n_beyond_ascii and "\0" not in text and "\x1b$" not in text  # Not UTF-16 or JIS.
    if is_ascii or n_beyond_ascii > 2 * (text.count("\ufffd") - sample.count("\ufffd".encode())):
        return "utf-8-sig"
    guess = partial(detect, sample, max_bytes=len(sample) + 1, prefer_superset=True)
    found = guess()
    if found["encoding"] is None:
        raise InputError(f"{path} does not hold text in any known encoding. Give its --encoding.")
    if earlier and not found["encoding"].lower().startswith("utf"):
        with suppress(ValueError):  # chardet does not know every encoding.
            same = guess(include_encodings=[earlier], no_match_encoding=None)
            if same["confidence"] > found["confidence"] / 2:
                return earlier
    return found["encoding"]


@contextmanager
def _unpacking(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def _open_zstd(path: Path, _: str) -> Any:
    from pyarrow import input_stream

    return io.BufferedReader(input_stream(path, compression="zstd"))


def _open_member(path: Path, _: str) -> Any:
    with zipfile.ZipFile(path) as archive:
        name = _only_member(archive)
        try:
            return archive.open(name)
        except RuntimeError as error:  # A password, or a method that Python lacks.
            raise InputError(f"{path} cannot be read ({error}). Unpack it first.") from error


def _only_member(archive: zipfile.ZipFile) -> str:
    files = (member.filename for member in archive.infolist() if not member.is_dir())
    names = [name for name in files if not PurePath(name).name.startswith(".")]
    if len(names) != 1:
        raise InputError(
            f"{archive.filename} must hold one file, but holds {listed(names, 5) or 'none'}. "
            "Unpack it, and give the files or their folder."
        )
    return names[0]
