"""Each feature's time and peak memory, through the commands and in Python, beside its peer."""

import os
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import pandas as pd

BIN = Path(sys.executable).parent


def command(name: str, *arguments: Any) -> None:
    start = perf_counter()
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    outcome = f"{usage.ru_maxrss / 2**20:5.2f} GB" + (" (failed)" if status else "")
    print(f"{name:44}{perf_counter() - start:8.3f} s {outcome}", flush=True)


def call(name: str, function: Callable[[], Any], repeats: int = 3) -> Any:
    """Prints the best time."""
    times = []
    for _ in range(repeats):
        start, result = perf_counter(), function()
        times.append(perf_counter() - start)
    print(f"{name:44}{min(times):8.3f} s", flush=True)
    return result


def time_commands(file: Path, scratch: Path) -> None:
    program, run = BIN / "topicstrata", scratch / "run"
    command("import torch", sys.executable, "-c", "import torch")
    command("topicstrata --help", program, "--help")
    command("topicstrata fit, mistyped name", program, "fit", "typo.csv", "--out", run)
    command("topicstrata fit", program, "fit", file, "--out", run)
    command("topicstrata apply", program, "apply", run, file, "--out", scratch / "topics.csv")
    command("topicstrata report", program, "report", run)
    command("topicstrata-train", BIN / "topicstrata-train", f"hydra.run.dir={scratch / 'hydra'}")


def time_python(texts: list[str], scratch: Path) -> None:
    from sklearn.feature_extraction.text import CountVectorizer

    from topicstrata import TopicModel
    from topicstrata.data.preparation import choose_tokenizer, corpus_from_texts
    from topicstrata.data.text import VocabularyRule
    from topicstrata.data.vectors import Embeddings
    from topicstrata.metrics.topics import topic_scores

    def count() -> Any:
        tokenizer, stream = choose_tokenizer(texts, None)
        return corpus_from_texts(stream, VocabularyRule(), tokenizer)

    corpus = call("count", count)
    vectorizer = CountVectorizer(stop_words="english", min_df=10, max_df=0.5)
    call("  CountVectorizer.fit_transform", lambda: vectorizer.fit_transform(texts))
    call("word vectors", lambda: Embeddings("corpus").vectors(corpus, 0), 1)
    model = call("load", lambda: TopicModel.load(scratch / "run" / "model"))
    call("save", lambda: model.save(scratch / "saved"))
    call("transform, all texts", lambda: model.transform(texts))
    call("  CountVectorizer.transform", lambda: vectorizer.transform(texts))
    call("transform, one text", lambda: model.transform(texts[:1]))
    many = (texts * (100_000 // len(texts) + 1))[:100_000]
    call("transform, 100,000 texts", lambda: model.transform(many), 1)
    call("scores of topics and tree", lambda: topic_scores(model.fitted_.hierarchy, corpus.counts))
    call("report", lambda: model.report(corpus).save(scratch / "report.html"), 1)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="Parquet, with a text column")
    file = parser.parse_args().file
    with TemporaryDirectory() as scratch:
        time_commands(file, Path(scratch))
        time_python(pd.read_parquet(file)["text"].tolist(), Path(scratch))
