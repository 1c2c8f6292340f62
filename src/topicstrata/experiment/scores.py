"""The names by which tables and tuning know a run's scores, and which way each is better."""

from collections.abc import Mapping
from typing import Any

LOWER_IS_BETTER = {"overlap", "perplexity", "fit_seconds", "seconds_per_epoch"}
NEITHER_IS_BETTER = {"epochs", "n_parameters", "top_share", "external_coverage"}


def with_named_levels(scores: Mapping[str, Any]) -> dict[str, Any]:
    """Add the first and last entries of the lists by level.

    >>> with_named_levels({"nmi_by_level": [0.3, 0.5]})
    {'nmi_by_level': [0.3, 0.5], 'root_nmi': 0.3, 'leaf_nmi': 0.5}
    """
    named = dict(scores)
    for name in ("nmi", "npmi"):
        if levels := scores.get(f"{name}_by_level"):
            named |= {f"root_{name}": levels[0], f"leaf_{name}": levels[-1]}
    return named
