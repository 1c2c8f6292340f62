"""Which topics grew or shrank between two sets of documents."""

from statistics import NormalDist

import numpy as np

FALSE_ALARMS = 0.05  # The chance of any, if nothing has changed.


def changed(before: np.ndarray, n_before: int, after: np.ndarray, n_after: int) -> np.ndarray:
    """The topics whose share of documents moved by more than chance, the largest move first.

    The test is that of two proportions, on their arcsines, with Bonferroni's correction.

    >>> changed(np.array([500, 300, 200]), 1000, np.array([70, 29, 1]), 100)
    array([0, 2])
    """
    if not n_before or not n_after:
        return np.empty(0, np.int64)
    old, new = before / n_before, after / n_after
    error = np.sqrt(1 / n_before + 1 / n_after) / 2
    z = (np.arcsin(np.sqrt(new)) - np.arcsin(np.sqrt(old))) / error
    moved = np.flatnonzero(np.abs(z) > NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / len(before)))
    return moved[np.argsort(-np.abs(new - old)[moved], kind="stable")]
