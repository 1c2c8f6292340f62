"""The `compare` command: tables and plots, from a sweep's folder alone."""

import re
from argparse import Namespace
from fnmatch import fnmatch

import pandas as pd
import polars as pl

from topicstrata.errors import InputError
from topicstrata.experiment.plots import PLOT_NAMES, draw_plots
from topicstrata.experiment.results import CONDITION, collect, without_results
from topicstrata.experiment.significance import METHOD
from topicstrata.experiment.tables import for_tables, is_papers, score_table
from topicstrata.experiment.typesetting import Tables, latex, markdown
from topicstrata.runs.folder import LEDGER, RunFolder
from topicstrata.support.files import file_digest, write_text
from topicstrata.support.spreadsheet import write_csv
from topicstrata.support.terminal import say

TABLES = {
    "Coherence": "npmi npmi_strict c_v external_npmi external_c_v",
    "Documents": "perplexity accuracy macro_f1 leaf_nmi ari",
    "Hierarchy": "clnpmi_published tu overlap tree_npmi",
    "Ablations": "npmi tu overlap clnpmi_published leaf_nmi root_nmi",
    "Cost": "epochs seconds_per_epoch fit_seconds n_parameters",
}
IN_THE_PAPER = {"Coherence": 2, "Hierarchy": 3, "Ablations": 7, "Cost": 8}
NOTE = f"Mean ± standard deviation over seeds. The paper's figure, if any, is in brackets. {METHOD}"


def compare(options: Namespace) -> None:
    results, lacking = collect(options.sweep), without_results(options.sweep)
    runs = _chosen(for_tables(results), options.runs)
    groups = dict(list(runs.groupby(["dataset", "reference_split"])))
    wanted = _wanted(runs, options.scores)
    tables: Tables = {}
    for group in groups.values():
        tables |= _tables(group, wanted)
    if len(lacking):
        tables["Jobs without results"] = lacking
    folder = ComparisonFolder(options.out or options.sweep)
    with folder.locked(), folder.publishing(replaces_all=not folder.identity()) as stage:
        write_csv([pl.from_pandas(results)], stage / "results.csv")
        write_text(stage / "tables.md", markdown(NOTE, tables))
        write_text(stage / "tables.tex", latex(NOTE, tables))
        for (dataset, split), group in groups.items():
            has_others = sum(name == dataset for name, _ in groups) > 1
            name = f"{dataset}-{split}" if has_others and split != "test" else dataset
            draw_plots(group, stage / "plots" / re.sub(r"^\.|[/\\]", "_", name))
    say(markdown(NOTE, tables))
    say(f"Wrote results.csv, tables.md, tables.tex and plots/ in {folder.path}")


class ComparisonFolder(RunFolder):
    def written(self) -> dict[str, str]:
        """Where there is no ledger, as in 0.1.0, the outputs are known by how they start."""
        starts = {
            "results.csv": b"dataset,model,ablation,topics,seed,sizes,settings,",
            "tables.md": b"Mean \xc2\xb1 standard deviation over seeds.",
            "tables.tex": b"\\begin{table}\n\\caption{",
        }
        if (self.path / LEDGER).exists():
            return super().written()
        ours = [self.path / name for name, start in starts.items() if self._starts(name, start)]
        if self.path / "tables.md" in ours:
            ours += [path for name in PLOT_NAMES for path in self.path.glob(f"plots/*/{name}.svg")]
        else:
            ours = [path for path in ours if path.name == "results.csv"]
        digests = {path.relative_to(self.path).as_posix(): file_digest(path) for path in ours}
        return super().written() | digests

    def _starts(self, name: str, start: bytes) -> bool:
        return (self.path / name).is_file() and (self.path / name).read_bytes().startswith(start)


def _chosen(runs: pd.DataFrame, patterns: list[str] | None) -> pd.DataFrame:
    """A pattern may match a row's name, its model or its data set."""
    if not patterns:
        return runs
    names = runs[["run", "model", "dataset"]]
    matches = [names.map(fnmatch, pat=pattern).any(axis=1) for pattern in patterns]
    for pattern, matched in zip(patterns, matches, strict=True):
        if not matched.any():
            raise InputError(
                f"No run is like {pattern!r}. There are: {', '.join(runs['run'].unique())}."
            )
    return runs[pd.concat(matches, axis=1).any(axis=1)]


def _wanted(runs: pd.DataFrame, scores: list[str] | None) -> dict[str, str]:
    known = runs.select_dtypes("number").columns.drop(["seed", "vocabulary_size"])
    for score in scores or []:
        if score not in known:
            raise InputError(f"No run has the score {score!r}; choose from {', '.join(known)}.")
    return {"Scores": " ".join(scores)} if scores else TABLES


def _tables(runs: pd.DataFrame, wanted: dict[str, str]) -> Tables:
    """Of the runs that were scored on one split of one data set."""
    first, tables = runs.iloc[0], {}
    scored_on = f"the {first['reference_split']} documents"
    if first["reference"] and runs["reference"].nunique() == 1:
        scored_on += f" (outside corpus: {first['reference'].rpartition(' ')[0]})"
    for title, scores in wanted.items():
        rows = _rows_for(title, runs)
        table = score_table(rows, scores.split(), marked=True)
        if table.columns.intersection(scores.split()).empty:
            continue
        n_seeds = table["seeds"].max()
        table["seeds"] = [str(n) if n == n_seeds else f"{n} of {n_seeds}" for n in table["seeds"]]
        vectors = rows.groupby(CONDITION, sort=False)["embeddings"].first()
        table.insert(3, "vectors", vectors.to_numpy())
        if title in IN_THE_PAPER and rows.apply(is_papers, axis=1).all():
            title += f" (Table {IN_THE_PAPER[title]})"
        tables[f"{first['dataset']}: {title}, on {scored_on}"] = table
    return tables


def _rows_for(title: str, runs: pd.DataFrame) -> pd.DataFrame:
    is_ablated = runs["ablation"] != "none"
    if title == "Ablations":
        return runs[runs["model"].isin(runs.loc[is_ablated, "model"])]
    if title == "Hierarchy":
        return runs[~is_ablated & runs["topics"].str.contains("/")]
    return runs[~is_ablated] if title in TABLES else runs
