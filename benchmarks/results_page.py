"""Fill the tables of docs/results.md from the committed results. Each follows a <!-- name -->."""

import re
from pathlib import Path

import pandas as pd

from topicstrata.experiment.tables import for_tables, score_table

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "results.md"
COHERENCE = "npmi npmi_strict c_v external_npmi"
LISTS = "npmi npmi_strict tu clnpmi_published overlap"
DOCUMENTS = "perplexity leaf_nmi ari accuracy macro_f1"
BRIEF = f"{LISTS} perplexity leaf_nmi accuracy"
AGREEMENT = "topics best_ami root_ami root_stability leaf_stability root_resampled leaf_resampled"
NOVELTY = "auc caught false_alarms false_alarms_unseen"
PLUS = "model == 'nsem_gmhtm_plus'"


def read(name: str, **options: object) -> pd.DataFrame:
    return pd.read_csv(ROOT / "multirun" / f"measured_{name}" / "results.csv", **options)


def load(sweep: str) -> pd.DataFrame:
    """The page's prose names the outside corpus and the short ablations, so the rows do not."""
    text = dict.fromkeys(["topics", "sizes", "settings", "documents", "code"], str)
    results = read(sweep, dtype=text).fillna({"sizes": "", "settings": ""}).assign(reference="")
    if sweep == "paper":  # Runs that were cut short would flatter the others.
        results = results[~results["settings"].str.contains("epochs=")]
    results["settings"] = results["settings"].str.replace("epochs=150", "")
    return for_tables(results)


def table(runs: pd.DataFrame, scores: str, *hidden: str) -> pd.DataFrame:
    if runs["dataset"].nunique() > 1:
        runs = runs.assign(run=runs["dataset"] + ": " + runs["run"])
    return score_table(runs, scores.split()).drop(columns=["seeds", *hidden])


def tables() -> dict[str, pd.DataFrame]:
    paper = load("paper")
    whole = dict(list(paper.query("ablation == 'none'").groupby("dataset")))
    lists = f"{COHERENCE} tu clnpmi_published overlap"
    every = f"{lists} root_npmi tree_npmi relation_npmi root_nmi cluster_nmi {DOCUMENTS}"
    plus = load("plus").groupby("dataset")
    by_corpus = {name: table(runs, every, "model", "topics").iloc[0] for name, runs in plus}
    sizes = load("topic_sizes").sort_values(["dataset", "model", "n_parameters"])
    trees = read("trees").map(lambda x: x if isinstance(x, str) else f"{x:.3f}")
    topmost = read("topmost").map(lambda x: f"{x:.3f}" if isinstance(x, float) else str(x))
    return {
        "agreement": trees[["corpus", "reads", *AGREEMENT.split()]],
        "novelty": trees[["corpus", "reads", *NOVELTY.split()]],
        "20news_topics": table(whole["20news"], lists),
        "20news_documents": table(whole["20news"], f"{DOCUMENTS} epochs n_parameters"),
        "nips_1987_1999": table(whole["nips_1987_1999"], f"{lists} perplexity"),
        "wikipedia": table(whole["wikipedia"], f"{lists} perplexity"),
        "topmost": topmost,
        "plus": pd.DataFrame(by_corpus).reindex(every.split()).fillna("").reset_index(names=""),
        "ablation": table(load("ablation"), BRIEF, "topics"),
        "ablation_plus": table(paper.query(PLUS), f"{BRIEF} root_nmi"),
        "additions": table(load("additions"), f"{BRIEF} tree_npmi", "topics"),
        "sizes": table(sizes, "npmi npmi_strict tu perplexity accuracy"),
    }


def filled(page: str) -> str:
    for name, cells in tables().items():
        rows = [cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()]
        text = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        page = re.sub(rf"(<!-- {name} -->\n\n)(\|.*\n)+", rf"\g<1>{text}", page)
    return page


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text("utf-8")), "utf-8")
