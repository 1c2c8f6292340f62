"""Checked downloads."""

import hashlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from rich.console import Console
from rich.progress import DownloadColumn, Progress

from topicstrata.errors import InputError
from topicstrata.support.files import atomic, clear_drafts

TIMEOUT_SECONDS = 30


def fetch(url: str, target: Path, checksum: str) -> Path:
    """Download `url` unless `target` is there. `checksum` is "sha256:…" or "git-blob:…".

    The caller holds a lock on the target's folder.
    """
    if target.exists():
        if not _matches(target, checksum):
            raise InputError(
                f"{target} is damaged: its checksum is not {checksum}.\n"
                f"Delete it, or replace it with {url}"
            )
        return target
    clear_drafts(target.parent)
    try:
        with atomic(target) as draft:
            _download(url, draft)
            if not _matches(draft, checksum):
                raise ValueError(f"what arrived does not have the checksum {checksum}")
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"Could not download {url}\n({error})\nFetch it another way and put it at {target}"
        ) from error
    return target


def _download(url: str, path: Path) -> None:
    columns = *Progress.get_default_columns(), DownloadColumn()
    with (
        urlopen(url, timeout=TIMEOUT_SECONDS) as response,
        path.open("wb") as file,
        Progress(*columns, console=Console(stderr=True)) as progress,
    ):
        task = progress.add_task(path.name, total=int(response.headers["Content-Length"] or 0))
        while block := response.read(1 << 20):
            progress.advance(task, file.write(block))


def _matches(path: Path, checksum: str) -> bool:
    kind, _, expected = checksum.partition(":")
    if kind == "git-blob":
        start = hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    elif kind == "sha256":
        start = hashlib.sha256()
    else:
        raise InputError(f"A checksum starts with 'sha256:' or 'git-blob:', unlike {checksum!r}.")
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest() == expected
