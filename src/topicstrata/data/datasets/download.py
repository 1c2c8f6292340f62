"""Checked downloads, which carry on where a dropped connection or an earlier run left off."""

import hashlib
from pathlib import Path

from topicstrata.errors import InputError


def fetch(url: str, target: Path, *checksums: str, otherwise: str = "") -> Path:
    """Download `url` unless `target` is there. It must have one of the checksums.

    Each is "sha256:…" or "git-blob:…". The caller holds a lock on the target's folder.
    """
    if target.exists():
        if not _matches(target, checksums):
            raise InputError(
                f"{target} is damaged: its checksum is not {checksums[0]}.\n"
                f"Delete it, or replace it with {url}{otherwise}"
            )
        return target
    partial = target.with_name(f"{target.name}.part")
    try:
        if not (partial.exists() and _matches(partial, checksums)):
            _download(url, partial)
        if not _matches(partial, checksums):
            partial.unlink()
            raise ValueError(f"what arrived does not have the checksum {checksums[0]}")
    except Exception as error:  # Their types vary with the library's HTTP client.
        raise InputError(
            f"Could not download {url}\n({error})\n"
            f"Try again, or fetch it another way and put it at {target}{otherwise}"
        ) from error
    return partial.replace(target)


def _download(url: str, partial: Path) -> None:
    from huggingface_hub.file_download import http_get

    partial.parent.mkdir(parents=True, exist_ok=True)
    with partial.open("ab") as file:
        http_get(url, file, resume_size=file.tell(), displayed_filename=partial.stem)


def _matches(path: Path, checksums: tuple[str, ...]) -> bool:
    kind = checksums[0].partition(":")[0]
    if kind == "git-blob":
        start = hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    elif kind == "sha256":
        start = hashlib.sha256()
    else:
        raise InputError(f"A checksum starts with sha256: or git-blob:, unlike {checksums[0]!r}.")
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: start).hexdigest()}" in checksums
