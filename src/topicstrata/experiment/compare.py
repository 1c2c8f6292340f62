"""The paper's tables and plots, from a sweep's folder alone."""

import json
import re
from argparse import Namespace
from functools import cache
from importlib.resources import files

import pandas as pd

from topicstrata.experiment.plots import draw_plots
from topicstrata.experiment.results import CONDITION, collect
from topicstrata.support.files import write_text
from topicstrata.support.spreadsheet import write_csv
from topicstrata.support.terminal import say

TABLES = {
    "Coherence and documents (Table 2)": "npmi npmi_strict perplexity accuracy leaf_nmi",
    "Hierarchy (Table 3)": "clnpmi_published tu overlap tree_npmi",
    "Ablations (Table 7)": "npmi tu overlap clnpmi_published leaf_nmi root_nmi",
    "Cost (Table 8)": "epochs seconds_per_epoch fit_seconds n_parameters",
}
DIGITS = {"perplexity": 0, "epochs": 0, "fit_seconds": 1, "n_parameters": 0}
# The paper's Table 1. A file that merely has a benchmark's name has another vocabulary.
PAPERS_VOCABULARY = {"20news": 3997, "nips": 3531, "wikitext103": 20_000}
NOTE = "Mean ± standard deviation over seeds. The paper's figure, if any, is in brackets.\n"


def compare(options: Namespace) -> None:
    sweep, results = options.sweep, collect(options.sweep)
    write_csv(results, sweep / "results.csv")
    markdown, latex = [NOTE], []
    for dataset, runs in for_tables(results).groupby("dataset"):
        for title, scores in TABLES.items():
            if len(table := score_table(_rows_for(title, runs), scores.split())):
                caption = f"{dataset}: {title}"
                cells = table.to_markdown(index=False, disable_numparse=True)
                markdown.append(f"### {caption}\n\n{cells}\n")
                latex.append(_latex(table, caption))
        draw_plots(runs, sweep / "plots" / str(dataset))
    write_text(sweep / "tables.md", "\n".join(markdown))
    write_text(sweep / "tables.tex", "\n".join(latex))
    say("\n".join(markdown))
    if n_unfinished := len(list(sweep.rglob("run.json"))) - len(results):
        say(f"{n_unfinished} of the runs have not finished, and are left out.")
    say(f"Wrote results.csv, tables.md, tables.tex and plots/ in {sweep}")


def for_tables(results: pd.DataFrame) -> pd.DataFrame:
    """Each seed of a condition once, with a name for the condition in "run"."""
    runs = results.drop_duplicates([*CONDITION, "seed"])
    names = runs["model"] + " " + runs["ablation"].replace("none", "") + " " + runs["settings"]
    for column in ("vectors", "documents"):
        varies = runs.groupby(["dataset", names])[column].transform("nunique") > 1
        names += (f" {column}=" + runs[column]).where(varies, "")
    runs = runs.assign(
        run=names.str.split().str.join(" "), topics=runs["topics"].str.replace("_", "/")
    )
    if "nmi_by_level" not in runs:
        return runs
    by_level = runs["nmi_by_level"].dropna().map(json.loads)
    return runs.assign(root_nmi=by_level.str[0], leaf_nmi=by_level.str[-1])


def score_table(runs: pd.DataFrame, scores: list[str]) -> pd.DataFrame:
    """One row a condition, with the scores that any of them has."""
    scores = [score for score in scores if score in runs and runs[score].notna().any()]
    rows = []
    for _, seeds in runs.groupby(CONDITION, sort=False):
        paper = _published(seeds.iloc[0])
        topics = ", ".join(seeds["topics"].unique())
        cells = {
            score: _cell(seeds[score], paper.get(score), DIGITS.get(score, 3)) for score in scores
        }
        rows.append({"model": seeds["run"].iloc[0], "topics": topics, "seeds": len(seeds), **cells})
    return pd.DataFrame(rows)


def _rows_for(title: str, runs: pd.DataFrame) -> pd.DataFrame:
    is_ablated = runs["ablation"] != "none"
    if title.startswith("Ablations"):
        return runs[runs["model"].isin(runs.loc[is_ablated, "model"])]
    is_deep = runs["topics"].str.contains("/")
    return runs[~is_ablated & is_deep] if title.startswith("Hierarchy") else runs[~is_ablated]


def _cell(values: pd.Series, published: float | None, digits: int) -> str:
    if values.isna().all():
        return ""
    text = f"{values.mean():,.{digits}f}"
    if values.count() > 1:
        text += f" ± {values.std():,.{digits}f}"
    return text if published is None else f"{text} [{published:.3f}]"


def _latex(table: pd.DataFrame, caption: str) -> str:
    caption = re.sub(r"[^\w():.,-]", " ", caption).replace("_", r"\_")  # pandas escapes only cells.
    return table.to_latex(index=False, escape=True, caption=caption).replace("±", r"$\pm$")


def _published(run: pd.Series) -> dict[str, float]:
    """Only for the paper's own corpora, sizes and test documents."""
    is_papers = PAPERS_VOCABULARY.get(run["dataset"]) == run["vocabulary_size"]
    if not is_papers or run["reference_split"] != "test":
        return {}
    paper, keys = _papers_tables(), ["dataset", "model", "ablation"]
    rows = paper[(paper[keys] == run[keys]).all(axis=1)]
    rows = rows[rows["topics"].isna() | (rows["topics"] == run["topics"])]
    return rows.iloc[0].dropna().to_dict() if len(rows) else {}


@cache
def _papers_tables() -> pd.DataFrame:
    with files("topicstrata.experiment").joinpath("published.csv").open() as file:
        return pd.read_csv(file, comment="#", dtype={"topics": str})
