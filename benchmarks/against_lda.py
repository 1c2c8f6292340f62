"""NSEM-GMHTM+ against tomotopy's LDA (128 topics, 1,000 sweeps), in time and on held-out scores."""

from argparse import ArgumentParser
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from omegaconf import OmegaConf

from topicstrata import TopicModel
from topicstrata.data.corpus import Corpus
from topicstrata.data.datasets.docstrings import docstring_corpus
from topicstrata.data.datasets.folder import read_folder
from topicstrata.data.text.preparation import prepare
from topicstrata.data.text.settings import TextSettings
from topicstrata.experiment.main import CONF

SCORES = ["npmi", "npmi_strict", "tu", "overlap", "leaf_nmi", "accuracy", "fit_seconds", "training"]


def load(name: str, sample: int | None) -> Corpus:
    if name == "docstrings":
        config = OmegaConf.load(CONF / "dataset" / "docstrings.yaml")
        return docstring_corpus(name, config.packages, config.per_package, config.test)
    if Path(name).is_dir():
        return read_folder(name)
    table = pd.read_parquet(name)
    table = table.sample(sample, random_state=0) if sample else table
    return replace(prepare(table["text"], TextSettings(), 0.25), labels=table["label"].to_numpy())


def scores(model: TopicModel, corpus: Corpus) -> dict:
    model.fit(corpus)
    found = model.evaluate(corpus)
    found["leaf_nmi"] = found.get("nmi_by_level", [np.nan])[-1]
    found["training"] = found["seconds_per_epoch"] * found["epochs"]
    return found | {"model": f"{model.model} {found['topics']}"}


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", help="a prepared corpus, Parquet with text and label, or docstrings"
    )
    parser.add_argument("--sample", type=int, help="use only so many rows of the Parquet file")
    parser.add_argument("--seeds", type=int, default=3, help="of NSEM-GMHTM+")
    parser.add_argument("--workers", type=int, default=1, help="of LDA")
    options = parser.parse_args()
    corpus = load(options.corpus, options.sample)
    settings = product([None, (8, 32, 128)], range(options.seeds))
    models = [TopicModel(n_topics=sizes, random_state=seed) for sizes, seed in settings]
    models.append(TopicModel("lda", options={"workers": options.workers}))
    table = pd.DataFrame(scores(model, corpus) for model in models)
    means = table.reindex(columns=["model", *SCORES]).groupby("model").mean()
    means["speed_up"] = table["fit_seconds"].iloc[-1] / means["fit_seconds"]
    print(means.round(3).to_string())
