"""topicstrata against BERTopic: whole processes from a file to tables, and agreement with labels.

BERTopic has its defaults and English stop words. Its outliers go to their nearest topic, and its
topics are reduced to eight for a top level. No document vector is cached for either program.
Both first fit a few short texts, untimed, so that numba's cache holds their compiled loops.
It needs `pip install bertopic`.
"""

import os
import sys
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.timing import PROGRAM, measure

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # BERTopic's default.
N_ROOTS = 8
WARM_UP_TEXTS, WARM_UP_LENGTH = 5000, 80  # UMAP has other loops below 4,096 texts.


def run_bertopic(file: Path, out: Path) -> None:
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer
    from sklearn.feature_extraction.text import CountVectorizer

    texts = pd.read_parquet(file)["text"].tolist()
    vectors = SentenceTransformer(ENCODER).encode(texts)  # Here, or the outliers would go twice.
    model = BERTopic(vectorizer_model=CountVectorizer(stop_words="english"))
    found, _ = model.fit_transform(texts, vectors)
    leaves = found
    if -1 in found:
        leaves = model.reduce_outliers(texts, found, strategy="embeddings", embeddings=vectors)
    out.mkdir()
    model.get_topic_info().to_csv(out / "topics.csv")
    model.reduce_topics(texts, N_ROOTS + (-1 in found))  # It counts the outliers as a topic.
    root_of = dict(zip(found, model.topics_, strict=True))
    paths = pd.DataFrame({"topic_0": [root_of[leaf] for leaf in leaves], "topic_1": leaves})
    paths.to_csv(out / "documents.csv")


def agreement(run: Path, labels: pd.Series) -> dict:
    """Adjusted mutual information. A label's coarse part is before its dot, as in `rec.autos`."""
    paths = pd.read_csv(run / "documents.csv", dtype=str).filter(regex=r"^topic_\d+$").fillna("")
    levels = [paths[column] for column in paths]
    return {
        "topics": "/".join(str(level[level != ""].nunique()) for level in levels),
        "best_ami": max(adjusted_mutual_info_score(labels, level) for level in levels),
        "root_ami": adjusted_mutual_info_score(labels.str.split(".").str[0], levels[0]),
    }


def compare(table: pd.DataFrame, scratch: Path) -> pd.DataFrame:
    file = scratch / "texts.parquet"
    table[["text"]].to_parquet(file, index=False)
    os.environ["TOPICSTRATA_DATA"] = str(scratch / "cache")
    commands = {
        "BERTopic": [sys.executable, "-m", __spec__.name, file, "--bertopic-out"],
        "topicstrata": [PROGRAM, "fit", file, "--out"],
        "topicstrata --encoder": [PROGRAM, "fit", file, "--encoder", ENCODER, "--out"],
    }
    rows = {}
    for number, (name, command) in enumerate(commands.items()):
        seconds, gigabytes = measure(*command, run := scratch / f"run{number}")
        rows[name] = {"seconds": seconds, "GiB": gigabytes}
        rows[name] |= {"times_as_fast": rows["BERTopic"]["seconds"] / seconds}
        rows[name] |= agreement(run, table["label"].astype(str))
    return pd.DataFrame.from_dict(rows, orient="index")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="Parquet with the columns text and label")
    parser.add_argument("--sample", type=int, help="use only so many rows")
    parser.add_argument("--bertopic-out", type=Path, help=SUPPRESS)
    options = parser.parse_args()
    if options.bertopic_out:
        run_bertopic(options.file, options.bertopic_out)
    else:
        table = pd.read_parquet(options.file)
        table = table.sample(options.sample, random_state=0) if options.sample else table
        few = table.sample(min(WARM_UP_TEXTS, len(table)), random_state=0)
        with TemporaryDirectory() as scratch:
            compare(few.assign(text=few["text"].str[-WARM_UP_LENGTH:]), Path(scratch))
        with TemporaryDirectory() as scratch:
            print(compare(table, Path(scratch)).round(3).to_string())
