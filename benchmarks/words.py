"""Text to counts, against CountVectorizer, and what lemmas and phrases do to labelled texts.

python -m benchmarks.words TEXTS.parquet
"""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from topicstrata.data.text.preparation import counted, prepare
from topicstrata.data.text.settings import TextSettings

VARIANTS = {
    "neither": TextSettings(lemmas=False, phrases=False),
    "lemmas": TextSettings(phrases=False),
    "lemmas and phrases": TextSettings(),
}


def neighbours_agreement(texts: list[str], labels: np.ndarray, settings: TextSettings) -> float:
    """Of the ten nearest by TF-IDF to each of 3,000 texts. A missing neighbour disagrees."""
    vectors = TfidfTransformer().fit_transform(prepare(texts, settings).counts)
    by_word, rng = vectors.T.tocsr(), np.random.default_rng(0)
    shares = []
    for row in rng.permutation(len(texts))[:3000]:
        near = vectors[[row]] @ by_word
        order = np.lexsort((rng.random(near.nnz), -near.data))  # Ties are broken by lot.
        nearest = [other for other in near.indices[order[:11]] if other != row][:10]
        shares.append((labels[nearest] == labels[row]).sum() / 10)
    return float(np.mean(shares))


def compare(
    name: str, ours: Callable[[], Any], theirs: Callable[[], Any], clock: Callable[[], float]
) -> None:
    """The best of three turns each."""
    times: list[list[float]] = [[], []]
    for _ in range(3):
        for function, taken in zip((ours, theirs), times, strict=True):
            start = clock()
            function()
            taken.append(clock() - start)
    our_time, their_time = map(min, times)
    print(f"{name:52}{our_time:8.3f} s{their_time:8.3f} s{their_time / our_time:6.1f}×", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", type=Path, nargs="+", help="Parquet, with a text column and any label"
    )
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    options = parser.parse_args()
    for file in options.files:
        table = pl.read_parquet(file)
        texts = table["text"].to_list()
        print(f"{f'{file.name}, {len(texts):,} texts':52}{'ours':>10}{'theirs':>10}")
        measure(texts, process_time if options.cpu_time else perf_counter)
        for name, settings in VARIANTS.items() if "label" in table.columns else ():
            share = neighbours_agreement(texts, table["label"].to_numpy(), settings)
            print(f"  neighbours with the same label, {name:18}{share:8.3f}", flush=True)


def measure(texts: list[str], clock: Callable[[], float]) -> None:
    corpus, plain = prepare(texts, TextSettings()), CountVectorizer().fit(texts)
    compare(
        "  learn and count, against ngram_range=(1, 2)",
        lambda: prepare(texts, TextSettings()),
        lambda: CountVectorizer(ngram_range=(1, 2)).fit_transform(texts),
        clock,
    )
    compare(
        "  count for a fitted model, against transform",
        lambda: counted(texts, corpus.tokenizer, corpus.vocabulary),
        lambda: plain.transform(texts),
        clock,
    )


if __name__ == "__main__":
    main()
