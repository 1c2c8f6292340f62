"""Tables of scores, with one row for each condition and its seeds averaged."""

import json
from functools import cache
from importlib.resources import files

import pandas as pd

from topicstrata.experiment.results import CONDITION, DIGESTS, UNKNOWN_CODE
from topicstrata.experiment.scores import LOWER_IS_BETTER, NEITHER_IS_BETTER, with_named_levels
from topicstrata.experiment.significance import best_and_worse

DIGITS = {"perplexity": 0, "epochs": 0, "fit_seconds": 1, "n_parameters": 0}
TUNED_NUMBER = r"(?<==)\d+\.\d{8,}(e-\d+)?"  # results.csv keeps all its digits.
# The paper's Table 1. A file that merely has a benchmark's name has another vocabulary.
PAPERS_VOCABULARY = {"20news": 3997, "nips": 3531, "wikitext103": 20_000}


def for_tables(results: pd.DataFrame) -> pd.DataFrame:
    """Each seed of a condition once, with a name for the condition in "run"."""
    defaults = {"code": UNKNOWN_CODE, "reference": ""}
    runs = results.assign(**{name: results.get(name, x) for name, x in defaults.items()})
    runs = runs.drop_duplicates([*CONDITION, "seed"])
    names = runs["model"] + " " + runs["ablation"].replace("none", "") + " " + runs["settings"]
    for column in DIGESTS:
        among = {"code": ["model"], "reference": []}.get(column, [names])  # Else rows of one name.
        alike = runs.groupby(["dataset", "reference_split", *among])
        varies = alike[column].transform("nunique") > 1
        names += (f" {column}=" + runs[column]).where(varies & (runs[column] != ""), "")
    names = names.str.replace(TUNED_NUMBER, lambda x: f"{float(x[0]):.4g}", regex=True)
    lists = runs.filter(like="_by_level").map(json.loads, na_action="ignore")
    named = [with_named_levels(row.dropna().to_dict()) for _, row in lists.iterrows()]
    return runs.assign(
        run=names.str.split().str.join(" "),
        topics=runs["topics"].str.replace("_", "/"),
        **pd.DataFrame(named, runs.index).drop(columns=lists.columns, errors="ignore"),
    )


def score_table(runs: pd.DataFrame, scores: list[str], marked: bool = False) -> pd.DataFrame:
    """With the scores that any condition has. If `marked`, the best are **bold**."""
    conditions = [seeds for _, seeds in runs.groupby(CONDITION, sort=False)]
    table = pd.DataFrame(
        {"model": x["run"].iloc[0], "topics": ", ".join(x["topics"].unique()), "seeds": len(x)}
        for x in conditions
    )
    papers = [_published(seeds.iloc[0]) for seeds in conditions]
    for score in scores:
        if score in runs and runs[score].notna().any():
            cells = _column([seeds.set_index("seed")[score] for seeds in conditions], score, marked)
            table[score] = [
                f"{cell} [{paper[score]:.3f}]" if cell and score in paper else cell
                for cell, paper in zip(cells, papers, strict=True)
            ]
    return table


def is_papers(run: pd.Series) -> bool:
    """Whether it was scored on the test documents of one of the paper's own corpora."""
    has_vocabulary = PAPERS_VOCABULARY.get(run["dataset"]) == run["vocabulary_size"]
    return has_vocabulary and run["reference_split"] == "test"


def _column(by_seed: list[pd.Series], score: str, marked: bool) -> list[str]:
    cells = [_cell(values, DIGITS.get(score, 3)) for values in by_seed]
    if marked and score not in NEITHER_IS_BETTER:
        best, worse = best_and_worse([-x if score in LOWER_IS_BETTER else x for x in by_seed])
        for place in best:
            cells[place] = f"**{cells[place]}**"
        for place in worse:
            cells[place] += "†"
    return cells


def _cell(values: pd.Series, digits: int) -> str:
    if values.isna().all():
        return ""
    spread = f" ± {values.std():,.{digits}f}" if values.count() > 1 else ""
    return f"{values.mean():,.{digits}f}{spread}"


def _published(run: pd.Series) -> dict[str, float]:
    if not is_papers(run):
        return {}
    paper, keys = _papers_tables(), ["dataset", "model", "ablation"]
    rows = paper[(paper[keys] == run[keys]).all(axis=1)]
    rows = rows[rows["topics"].isna() | (rows["topics"] == run["topics"])]
    return rows.iloc[0].dropna().to_dict() if len(rows) else {}


@cache
def _papers_tables() -> pd.DataFrame:
    with files("topicstrata.experiment").joinpath("published.csv").open() as file:
        return pd.read_csv(file, comment="#", dtype={"topics": str})
