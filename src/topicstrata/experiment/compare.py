"""The paper's tables and plots, from a sweep's folder alone."""

import json
from argparse import Namespace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from topicstrata.experiment.results import CONDITION, collect
from topicstrata.files import write_text
from topicstrata.report.figures import figure
from topicstrata.spreadsheet import write_csv
from topicstrata.terminal import say

TABLES = {
    "Coherence and documents (Table 2)": [
        "npmi",
        "npmi_strict",
        "perplexity",
        "accuracy",
        "leaf_nmi",
    ],
    "Hierarchy (Table 3)": ["clnpmi_published", "tu", "overlap", "tree_npmi"],
    "Ablations (Table 7)": ["npmi", "tu", "overlap", "clnpmi_published", "leaf_nmi", "root_nmi"],
    "Cost (Table 8)": ["epochs", "seconds_per_epoch", "fit_seconds", "n_parameters"],
}
DIGITS = {"perplexity": 0, "epochs": 0, "fit_seconds": 1, "n_parameters": 0}


def compare(options: Namespace) -> None:
    sweep, results = options.sweep, collect(options.sweep)
    write_csv(results, sweep / "results.csv")
    if "nmi_by_level" in results:
        by_level = results["nmi_by_level"].dropna().map(json.loads)
        results = results.assign(root_nmi=by_level.str[0], leaf_nmi=by_level.str[-1])
    markdown, latex = [], []
    for dataset, runs in results.groupby("dataset"):
        runs = runs.assign(run=_labels(runs), topics=runs["topics"].str.replace("_", "/"))
        for title, scores in TABLES.items():
            if len(table := _table(_rows_for(title, runs), scores)):
                caption = f"{dataset}: {title}"
                markdown.append(
                    f"### {caption}\n\n{table.to_markdown(index=False, disable_numparse=True)}\n"
                )
                tex = table.to_latex(index=False, escape=True, caption=caption.replace("_", r"\_"))
                latex.append(tex.replace("±", r"$\pm$"))
        _plots(runs, sweep / "plots" / str(dataset))
    note = "Mean ± standard deviation over seeds. The paper's figure, if any, is in brackets.\n"
    write_text(sweep / "tables.md", "\n".join([note, *markdown]))
    write_text(sweep / "tables.tex", "\n".join(latex))
    say("\n".join(markdown))
    say(f"Wrote results.csv, tables.md, tables.tex and plots/ in {sweep}")


def _labels(runs: pd.DataFrame) -> pd.Series:
    """A name for each condition, from the model and whatever else tells conditions apart."""
    labels = runs["model"] + " " + runs["ablation"].replace("none", "") + " " + runs["settings"]
    for column in ("embeddings", "documents"):
        varies = runs.groupby(labels)[column].transform("nunique") > 1
        labels += (f" {column}=" + runs[column]).where(varies, "")
    return labels.str.split().str.join(" ")


def _rows_for(title: str, runs: pd.DataFrame) -> pd.DataFrame:
    is_ablated = runs["ablation"] != "none"
    if title.startswith("Ablations"):
        return runs[runs["model"].isin(runs.loc[is_ablated, "model"])]
    is_deep = runs["topics"].str.contains("/")
    return runs[~is_ablated & is_deep] if title.startswith("Hierarchy") else runs[~is_ablated]


def _table(runs: pd.DataFrame, scores: list[str]) -> pd.DataFrame:
    scores = [score for score in scores if score in runs and runs[score].notna().any()]
    rows = []
    for _, seeds in runs.groupby(CONDITION):
        paper = _published(seeds.iloc[0])
        topics = ", ".join(seeds["topics"].unique())
        cells = {
            score: _cell(seeds[score], paper.get(score), DIGITS.get(score, 3)) for score in scores
        }
        rows.append({"model": seeds["run"].iloc[0], "topics": topics, "seeds": len(seeds), **cells})
    return pd.DataFrame(rows)


def _cell(values: pd.Series, published: float | None, digits: int) -> str:
    if values.isna().all():
        return ""
    text = f"{values.mean():,.{digits}f}"
    if values.count() > 1:
        text += f" ± {values.std():,.{digits}f}"
    return text if published is None else f"{text} [{published:.3f}]"


def _published(run: pd.Series) -> dict[str, float]:
    """Only for the paper's own corpora, sizes and test documents."""
    with files("topicstrata.experiment").joinpath("published.csv").open() as file:
        paper = pd.read_csv(file, comment="#", dtype={"topics": str})
    keys = ["dataset", "model", "ablation"]
    matches = (paper[keys] == run[keys]).all(axis=1) & (
        paper["topics"].fillna(run["topics"]) == run["topics"]
    )
    if run["reference_split"] != "test" or not matches.any():
        return {}
    return paper[matches].iloc[0].dropna().to_dict()


def _plots(runs: pd.DataFrame, folder: Path) -> None:
    runs = runs.assign(n_topics=[sum(map(int, topics.split("/"))) for topics in runs["topics"]])
    conditions = [
        (f"{seeds['run'].iloc[0]} ({seeds['topics'].iloc[0]})", seeds)
        for _, seeds in runs.groupby(CONDITION)
    ]
    size = 9, max(4.5, 0.2 * len(conditions))
    with figure(folder / "coherence_uniqueness.svg", size) as axes:
        for number, (label, seeds) in enumerate(conditions):
            axes.plot(seeds["tu"].mean(), seeds["npmi"].mean(), _style(number), label=label)
        _finish(axes, "Uniqueness (TU)", "Coherence (NPMI)")
    with figure(folder / "specialization.svg", size) as axes:
        for number, (label, seeds) in enumerate(conditions):
            by_level = pd.DataFrame(map(json.loads, seeds["specialization"])).mean()
            if len(by_level) > 1:
                axes.plot(by_level, _style(number) + "-", label=label)
        axes.locator_params("x", integer=True)
        _finish(axes, "Level, coarse to fine", "Specialization")
    for score in ("npmi", "tu", "perplexity"):
        with figure(folder / f"{score}_by_topic_count.svg", size) as axes:
            for number, (label, sizes) in enumerate(runs.groupby("run")):
                means = (
                    sizes.reindex(columns=["n_topics", score], fill_value=np.nan)
                    .groupby("n_topics")
                    .mean()
                )
                axes.plot(means, _style(number) + "-", label=label)
            _finish(axes, "Topics", score)


def _style(number: int) -> str:
    return f"C{number % 10}{'os^Dv'[number // 10 % 5]}"


def _finish(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    if axes.lines:
        axes.figure.legend(loc="outside right upper", fontsize=7, frameon=False)
