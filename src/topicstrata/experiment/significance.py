"""Which condition is best in a score, and which fall short of it by more than chance."""

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

MIN_SEEDS, LEVEL = 3, 0.05
METHOD = (
    f"Bold is the best mean. † is worse than it by a two-sided t-test, paired by seed, at {LEVEL} "
    f"after Holm's correction within the column. The test needs {MIN_SEEDS} seeds in common."
)


def best_and_worse(by_seed: list[pd.Series]) -> tuple[list[int], list[int]]:
    """Places in `by_seed`, which has each condition's values by seed. High is better."""
    means = pd.Series([values.mean() for values in by_seed], dtype=float).dropna()
    if len(means) < 2:
        return [], []
    best, p_values = means.index[means == means.max()].tolist(), {}
    for place in means.index.difference(best):
        pairs = pd.concat([by_seed[best[0]], by_seed[place]], axis=1).dropna().to_numpy(float)
        if len(pairs) >= MIN_SEEDS:
            p_values[place] = _p_value(*pairs.T)
    return best, [
        place
        for place, is_below in zip(p_values, holm([*p_values.values()]), strict=True)
        if is_below
    ]


def holm(p_values: list[float]) -> np.ndarray:
    """Which hypotheses are rejected, with a chance of `LEVEL` that any is so wrongly.

    >>> holm([0.04, 0.01, 0.03]).tolist(), holm([0.04, 0.01, 0.02]).tolist()
    ([False, True, False], [True, True, True])
    """
    order = np.argsort(p_values)
    passes = np.array(p_values)[order] <= LEVEL / np.arange(len(order), 0, -1)
    return np.logical_and.accumulate(passes)[np.argsort(order)]


def _p_value(best: np.ndarray, other: np.ndarray) -> float:
    """On the seeds in common, the best may not be ahead at all."""
    gaps = best - other
    if gaps.mean() <= 0:
        return 1
    return 0 if np.ptp(gaps) < 1e-12 else float(ttest_rel(best, other).pvalue)
