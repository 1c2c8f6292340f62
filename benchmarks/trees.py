"""The default model's trees against people's labels, and how well `fit` notices new subjects.

A label's coarse part is before its dot, as in `rec.autos`. No fit sees a label.
"""

from argparse import ArgumentParser
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import roc_auc_score

from topicstrata import TopicModel

LEFT_OUT_LABELS, LEFT_OUT_ROWS = 0.25, 0.1


def placed(
    texts: pd.Series, vectors: np.ndarray | None, rows: np.ndarray, seed: int
) -> pd.DataFrame:
    """Every text's row of `documents.csv`, after a fit to the `rows` that a mask picks."""
    # Training gives the topics their words and moves no document, so one epoch is enough here.
    model = TopicModel(random_state=seed, max_epochs=1)
    model.fit(texts[rows], document_vectors=None if vectors is None else vectors[rows])
    table = model.document_topics(texts, document_vectors=vectors)
    table.attrs["sizes"] = "/".join(str(len(level)) for level in model.topic_word_)
    return table


def levels(table: pd.DataFrame) -> list[pd.Series]:
    """Documents without a topic count as one more topic."""
    return [column.cat.codes for _, column in table.filter(regex=r"^topic_\d+$").items()]


def stability(tables: list[pd.DataFrame], level: int) -> float:
    return np.mean([ami(levels(a)[level], levels(b)[level]) for a, b in combinations(tables, 2)])


def scores(texts: pd.Series, labels: pd.Series, vectors: np.ndarray | None, n_seeds: int) -> dict:
    whole, most, runs = [], [], []
    for seed in range(n_seeds):
        random, names = np.random.default_rng(seed), np.unique(labels)
        is_kept = random.random(len(texts)) >= LEFT_OUT_ROWS
        new_names = random.permutation(names)[: round(LEFT_OUT_LABELS * len(names))]
        is_new = labels.isin(new_names).to_numpy()
        whole.append(placed(texts, vectors, np.ones(len(texts), bool), seed))
        most.append(placed(texts, vectors, is_kept, seed))
        partial = placed(texts, vectors, ~is_new, seed)
        is_noted = partial["note"].notna()
        runs.append(
            {
                "best_ami": max(ami(labels, level) for level in levels(whole[-1])),
                "root_ami": ami(labels.str.split(".").str[0], levels(whole[-1])[0]),
                "auc": roc_auc_score(is_new, -partial["fit"]),
                "caught": is_noted[is_new].mean(),
                "false_alarms": is_noted[~is_new].mean(),
                "false_alarms_unseen": most[-1]["note"][~is_kept].notna().mean(),
            }
        )
    stabilities = {
        f"{name}_{test}": stability(tables, level)
        for test, tables in [("stability", whole), ("resampled", most)]
        for name, level in [("root", 0), ("leaf", -1)]
    }
    return {"topics": whole[0].attrs["sizes"], **pd.DataFrame(runs).mean(), **stabilities}


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="Parquet with text and label")
    parser.add_argument("--vectors", type=Path, help="a folder with NAME.npy for each NAME.parquet")
    parser.add_argument("--seeds", type=int, default=3, help="at least 2")
    options = parser.parse_args()
    for number, file in enumerate(options.files):
        table = pd.read_parquet(file)
        vectors = np.load(options.vectors / f"{file.stem}.npy") if options.vectors else None
        row = scores(table["text"], table["label"].astype(str), vectors, options.seeds)
        row = {"corpus": file.stem, "reads": "vectors" if options.vectors else "words"} | row
        print(
            pd.DataFrame([row]).round(3).to_csv(index=False, header=not number), end="", flush=True
        )
