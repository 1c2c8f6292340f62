"""Fill the tables of docs/results.md from the committed results. Each follows a <!-- name -->."""

import json
import re
from pathlib import Path

import pandas as pd

from topicstrata.experiment.tables import for_tables, score_table

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "results.md"
TOPICS = "npmi npmi_strict tu clnpmi_published overlap perplexity"
DOCUMENTS = "leaf_nmi accuracy"
COST = "epochs fit_seconds n_parameters"
AGREEMENT = "topics best_ami root_ami root_stability leaf_stability root_resampled leaf_resampled"
NOVELTY = "auc caught false_alarms false_alarms_unseen"
PLUS = "model == 'nsem_gmhtm_plus'"


def load(sweep: str) -> pd.DataFrame:
    text = dict.fromkeys(["topics", "sizes", "settings", "documents"], str)
    results = pd.read_csv(ROOT / "multirun" / f"measured_{sweep}" / "results.csv", dtype=text)
    results = results.fillna({"sizes": "", "settings": ""})
    results["settings"] = results["settings"].replace("epochs=150", "")  # The page says it once.
    runs = for_tables(results)
    return runs.assign(root_npmi=runs["npmi_by_level"].map(json.loads).str[0])


def tables() -> dict[str, pd.DataFrame]:
    baselines, ablation, sizes = load("baselines"), load("ablation"), load("topic_sizes")
    others, ablated = baselines.query(f"not {PLUS}"), ablation.query("ablation != 'none'")
    sizes = sizes.sort_values(["dataset", "model", "n_parameters"])
    news = "dataset == '20news'"

    def table(runs: pd.DataFrame, scores: str, *hidden: str) -> pd.DataFrame:
        if runs["dataset"].nunique() > 1:
            runs = runs.assign(run=runs["dataset"] + ": " + runs["run"])
        return score_table(runs, scores.split()).drop(columns=["seeds", *hidden])

    plus = ablation.query(f"{PLUS} and ablation == 'none'").groupby("dataset")
    every = f"{TOPICS} root_npmi tree_npmi relation_npmi root_nmi cluster_nmi {DOCUMENTS}"
    by_corpus = {name: table(runs, every, "model", "topics").iloc[0] for name, runs in plus}
    trees = pd.read_csv(ROOT / "multirun" / "measured_trees" / "results.csv")
    trees = trees.map(lambda x: x if isinstance(x, str) else f"{x:.3f}")
    return {
        "agreement": trees[["corpus", "reads", *AGREEMENT.split()]],
        "novelty": trees[["corpus", "reads", *NOVELTY.split()]],
        "plus": pd.DataFrame(by_corpus).reindex(every.split()).fillna("").reset_index(names=""),
        **{
            str(name): table(runs, f"{TOPICS} {DOCUMENTS}")
            for name, runs in others.groupby("dataset")
        },
        "cost": table(others.query(f"{news} and seed == 0"), COST),
        "ablation_20news": table(ablated.query(news), f"{TOPICS} {DOCUMENTS}", "topics"),
        "ablation_others": table(ablated.query(f"not {news}"), TOPICS, "topics"),
        "additions": table(load("additions"), f"{TOPICS} tree_npmi {DOCUMENTS}", "topics"),
        "sizes": table(sizes, "npmi npmi_strict tu perplexity accuracy"),
    }


def filled(page: str) -> str:
    for name, table in tables().items():
        rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
        text = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        page = re.sub(rf"(<!-- {name} -->\n\n)(\|.*\n)+", rf"\g<1>{text}", page)
    return page


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text("utf-8")), "utf-8")
