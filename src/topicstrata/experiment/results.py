"""A sweep's finished runs as one table."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from topicstrata.errors import InputError
from topicstrata.support.files import read_json

SWITCHES = ("gmm", "pwe", "nsem")
# Runs that agree in all of these differ only by seed. `sizes` is empty where the model chose them.
CONDITION = ["dataset", "model", "ablation", "sizes", "settings", "vectors", "documents"]


def collect(sweep: Path) -> pd.DataFrame:
    """One row a finished run. A list of scores by level is one cell, as JSON."""
    runs = [path.parent for path in sorted(sweep.rglob("metrics.json"))]
    rows = [_row(run) for run in runs if (run / "run.json").exists()]
    if not rows:
        raise InputError(f"There is no finished run in {sweep}")
    return pd.DataFrame(rows).sort_values([*CONDITION, "seed"], key=_in_order, ignore_index=True)


def _in_order(column: pd.Series) -> pd.Series:
    return column.str.zfill(30) if column.name == "sizes" else column  # So 50 is before 200.


def _row(run: Path) -> dict[str, Any]:
    identity, scores = read_json(run / "run.json"), read_json(run / "metrics.json")
    options = identity["options"]
    ablations = [f"no_{part}" for part in SWITCHES if not options.pop(part, True)]
    if identity["devices"] > 1:
        options["devices"] = identity["devices"]
    return {
        "dataset": identity["dataset"],
        "model": identity["model"],
        "ablation": "+".join(ablations) or "none",
        "topics": "_".join(map(str, scores.pop("topics"))),
        "seed": identity["seed"],
        "sizes": "_".join(map(str, identity["sizes"] or [])),
        "settings": " ".join(f"{name}={value}" for name, value in sorted(options.items())),
        **{name: _cell(value) for name, value in scores.items()},
        "vocabulary_size": read_json(run / "corpus.json")["vocabulary_size"],
        "vectors": identity["embeddings"],
        "documents": identity["documents"][:12],
    }


def _cell(value: Any) -> Any:
    return json.dumps([round(x, 4) for x in value]) if isinstance(value, list) else value
