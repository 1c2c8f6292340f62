"""The plots that compare one corpus's runs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler

from topicstrata.experiment.results import CONDITION
from topicstrata.report.figures import figure

BY_TOPIC_COUNT = {"npmi": "Coherence (NPMI)", "tu": "Uniqueness (TU)", "perplexity": "Perplexity"}
PLOT_NAMES = [
    "coherence_uniqueness",
    "specialization",
    *(f"{x}_by_topic_count" for x in BY_TOPIC_COUNT),
]


def draw_plots(runs: pd.DataFrame, folder: Path) -> None:
    """A point is the mean over seeds."""
    conditions = [
        (f"{seeds['run'].iloc[0]} ({seeds['topics'].iloc[0]})", seeds)
        for _, seeds in runs.groupby(CONDITION, sort=False)
    ]
    height = max(4.5, 0.2 * len(conditions))  # The legend's.
    path = folder / "coherence_uniqueness.svg"
    with _plot(path, BY_TOPIC_COUNT["tu"], BY_TOPIC_COUNT["npmi"], height) as axes:
        for label, seeds in conditions:
            axes.plot(seeds["tu"].mean(), seeds["npmi"].mean(), linestyle="", label=label)

    path = folder / "specialization.svg"
    with _plot(path, "Level, coarse to fine", "Specialization", height) as axes:
        for label, seeds in conditions:
            by_level = pd.DataFrame(map(json.loads, seeds["specialization"])).mean()
            if len(by_level) > 1:
                axes.plot(by_level, label=label)
        axes.locator_params("x", integer=True)

    runs = runs.assign(n_topics=[sum(map(int, topics.split("/"))) for topics in runs["topics"]])
    for score in runs.columns.intersection(BY_TOPIC_COUNT):
        path = folder / f"{score}_by_topic_count.svg"
        with _plot(path, "Topics, in all levels", BY_TOPIC_COUNT[score], height) as axes:
            for label, of_model in runs.groupby("run"):
                means = of_model.groupby("sizes")[["n_topics", score]].mean()
                axes.plot("n_topics", score, data=means.sort_values("n_topics"), label=label)


@contextmanager
def _plot(path: Path, x: str, y: str, height: float) -> Iterator[Axes]:
    with figure(path, (9, height)) as axes:
        axes.set_prop_cycle(cycler(marker=list("os^Dv")) * rcParams["axes.prop_cycle"])
        axes.set(xlabel=x, ylabel=y)
        yield axes
        if axes.lines:
            axes.figure.legend(loc="outside right upper", fontsize=7, frameon=False)
