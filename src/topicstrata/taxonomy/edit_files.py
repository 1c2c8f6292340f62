"""Edits as users ask for them: typed, listed in Python, or saved by the explorer."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from topicstrata.errors import InputError
from topicstrata.support.files import read_json
from topicstrata.taxonomy.edits import Edit
from topicstrata.taxonomy.tree import Taxonomy


def read_edits(path: Path, taxonomy: Taxonomy) -> list[Edit]:
    """A list of edits, or {"state": …, "edits": […]} for those made on one state of one run."""
    saved = read_json(path)
    saved = saved if isinstance(saved, dict) else {"edits": saved}
    if not isinstance(saved.get("edits"), list) or not saved["edits"]:
        raise InputError(f'{path} has no list of "edits".')
    state = str(saved.get("state", taxonomy.state))
    if not state.startswith(taxonomy.origin):
        raise InputError(f"The edits in {path} were made for another run.")
    if state != taxonomy.state:
        raise InputError(
            f"The edits in {path} were made for an earlier state of this run, or are applied "
            "already. Undo what was edited since, or make them again in the current page."
        )
    return saved["edits"]


def with_edits(
    taxonomy: Taxonomy, requests: Iterable[Any], split: Callable[[Taxonomy, str], Edit]
) -> Taxonomy:
    """All of them as one step. `split` works out how a topic of the tree so far divides."""
    step: list[Edit] = []
    for request in requests:
        if isinstance(request, Mapping) and "split" in request:
            so_far = taxonomy.edited(step)
            request = split(so_far, so_far[request["split"]].id)
        step.append(dict(request) if isinstance(request, Mapping) else request)
    return taxonomy.edited(step)
