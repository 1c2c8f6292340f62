"""Each feature's time and peak memory, through the commands and in Python, beside its peer."""

import csv
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import PROGRAM, TRAIN, call, command


def time_commands(file: Path, scratch: Path) -> None:
    run, lists = scratch / "run", scratch / "lists.txt"
    command("import torch", sys.executable, "-c", "import torch")
    command("topicstrata --help", PROGRAM, "--help")
    command("topicstrata fit, mistyped name", PROGRAM, "fit", "typo.csv", "--out", run, status=1)
    command("topicstrata fit", PROGRAM, "fit", file, "--out", run)
    command("topicstrata apply", PROGRAM, "apply", run, file, "--out", scratch / "topics.csv")
    command("topicstrata report", PROGRAM, "report", run)
    with (run / "topics.csv").open(encoding="utf-8", newline="") as table:
        topics = list(csv.DictReader(table))
    *_, first, second = (topic["id"] for topic in topics)
    command("topicstrata edit --drop", PROGRAM, "edit", run, "--drop", first)
    command("topicstrata edit --split", PROGRAM, "edit", run, "--split", second)
    command("topicstrata export", PROGRAM, "export", run, "--out", scratch / "themes.xlsx")
    lists.write_text("\n".join(topic["top_words"] for topic in topics), "utf-8")
    command("topicstrata score", PROGRAM, "score", lists, file)
    dataset = "dataset=file", f"dataset.path={file}"
    command("topicstrata-train", TRAIN, *dataset, f"hydra.run.dir={scratch / 'hydra'}")
    command("topicstrata compare", PROGRAM, "compare", scratch)


def time_python(file: Path, scratch: Path) -> None:
    # Imported late, because a command's peak memory would count what its parent held.
    import pandas as pd
    from sklearn.feature_extraction.text import CountVectorizer

    from topicstrata import TopicModel
    from topicstrata.data.readers.documents import Documents
    from topicstrata.data.readers.source import Source
    from topicstrata.data.text.preparation import prepare
    from topicstrata.data.text.settings import TextSettings
    from topicstrata.data.vectors import Embeddings

    table = pd.read_parquet(file)
    table.to_csv(scratch / "texts.csv", index=False)
    table.to_json(scratch / "texts.jsonl", orient="records", lines=True)
    for path in (scratch / "texts.csv", scratch / "texts.jsonl", file):
        texts = call(f"read {path.suffix}", lambda p=path: list(Documents(Source([str(p)]))))
    call("  pandas.read_csv", lambda: pd.read_csv(scratch / "texts.csv"))

    corpus = call("count", lambda: prepare(texts, TextSettings()))
    vectorizer = CountVectorizer(stop_words="english", min_df=5, max_df=0.5)
    call("  CountVectorizer.fit_transform", lambda: vectorizer.fit_transform(texts))
    call("word vectors", lambda: Embeddings("corpus").vectors(corpus, 0), 1)
    model = call("fit", lambda: TopicModel().fit(texts), 1)
    print(f"  {len(texts):,} texts, {len(model.vocabulary_):,} words, {len(model.topics())} topics")
    call("save", lambda: model.save(scratch / "saved"))
    call("load", lambda: TopicModel.load(scratch / "saved"))
    call("transform, all texts", lambda: model.transform(texts))
    call("  CountVectorizer.transform", lambda: vectorizer.transform(texts))
    call("transform, one text", lambda: model.transform(texts[:1]))
    many = (texts * (100_000 // len(texts) + 1))[:100_000]
    call("transform, 100,000 texts", lambda: model.transform(many), 1)
    call("every score", lambda: model.evaluate(corpus))
    call("report", lambda: model.report(corpus).save(scratch / "report.html"), 1)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="Parquet, with a text column")
    file = parser.parse_args().file
    with TemporaryDirectory() as scratch:
        time_commands(file, Path(scratch))
        time_python(file, Path(scratch))
