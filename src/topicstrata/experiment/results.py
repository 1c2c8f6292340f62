"""A sweep's runs as one table."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from topicstrata.errors import InputError
from topicstrata.experiment.attempts import attempts, never_started
from topicstrata.runs.folder import FINISHED, RunFolder
from topicstrata.support.files import read_json

SWITCHES = ("gmm", "pwe", "nsem")
# Runs that agree in all of these differ only by seed. `sizes` is empty where the model chose them.
DIGESTS = "vectors", "documents", "code", "reference"  # A table shows one only where it varies.
CONDITION = ["dataset", "model", "ablation", "sizes", "settings", *DIGESTS]
UNKNOWN_CODE = "0.1.0"  # Format 1 does not say.


def collect(sweep: Path) -> pd.DataFrame:
    """One row a finished run. A list of scores by level is one cell, as JSON."""
    rows = [_row(run) for run in _runs(sweep) if (run / FINISHED).exists()]
    if not rows:
        raise InputError(f"There is no finished run in {sweep}")
    return pd.DataFrame(rows).sort_values([*CONDITION, "seed"], key=_in_order, ignore_index=True)


def without_results(sweep: Path) -> pd.DataFrame:
    """One row a job that has failed, has not finished or has not started."""
    noted = attempts(sweep)
    rows = [
        {
            "job": noted.get(run, {}).get("job", run.name),
            "folder": run.relative_to(sweep).as_posix(),
            "status": "failed" if noted.get(run, {}).get("failure") else "unfinished",
        }
        for run in sorted({*noted, *_runs(sweep)})
        if not (run / FINISHED).exists()
    ]
    rows += [{"job": x, "folder": "", "status": "not started"} for x in never_started(sweep)]
    return pd.DataFrame(rows)


def _runs(sweep: Path) -> list[Path]:
    """Hidden folders hold the drafts of files."""
    folders = [path.parent for path in sorted(sweep.rglob("run.json"))]
    visible = [x for x in folders if x == sweep or not x.name.startswith(".")]
    return [folder for folder in visible if RunFolder(folder).identity()]


def _in_order(column: pd.Series) -> pd.Series:
    return column.str.zfill(30) if column.name == "sizes" else column  # So 50 is before 200.


def _row(run: Path) -> dict[str, Any]:
    identity, scores = read_json(run / "run.json"), read_json(run / FINISHED)
    settings = _unusual(identity)
    ablations = [f"no_{part}" for part in SWITCHES if not settings.pop(part, True)]
    return {
        "dataset": identity["dataset"],
        "model": identity["model"],
        "ablation": "+".join(ablations) or "none",
        "topics": "_".join(map(str, scores.pop("topics"))),
        "seed": identity["seed"],
        "sizes": "_".join(map(str, identity["sizes"] or [])),
        "settings": " ".join(f"{name}={_brief(x)}" for name, x in sorted(settings.items())),
        **{name: _cell(value) for name, value in scores.items()},
        "vocabulary_size": read_json(run / "corpus.json")["vocabulary_size"],
        "vectors": identity["embeddings"],
        "documents": identity["documents"][:12],
        "code": identity.get("code", UNKNOWN_CODE),
        "reference": identity.get("reference") or "",  # An outside corpus's name and digest.
    }


def _unusual(identity: Mapping[str, Any]) -> dict[str, Any]:
    """What differed from the defaults of the run's own code. Format 1 recorded nothing else."""
    settings = identity["options"] | identity.get("text", {})
    names = identity.get("unusual", settings)
    further = {x: identity.get(x) for x in ("encoder", "themes", "callbacks")}
    return (
        {name: settings[name] for name in names}
        | {name: x for name, x in further.items() if x}
        | ({"devices": identity["devices"]} if identity["devices"] > 1 else {})
    )


def _brief(value: Any) -> str:
    """A long list or a mapping stands as its digest, which still tells it from others."""
    if isinstance(value, list | dict) and len(text := json.dumps(value, sort_keys=True)) > 30:
        return hashlib.sha256(text.encode()).hexdigest()[:6]
    return str(value)


def _cell(value: Any) -> Any:
    return json.dumps([round(x, 4) for x in value]) if isinstance(value, list) else value
