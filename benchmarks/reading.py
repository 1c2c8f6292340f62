"""How reading grows with a file's size, and how many tables of real prose come back exactly.

python -m benchmarks.reading TEXTS [--rows 100000]
"""

import csv
import json
import random
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import pandas as pd

from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.errors import InputError

WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "a.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "a.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "a.json": lambda frame, path: frame.to_json(path, orient="records"),
    "new_keys.jsonl": lambda frame, path: path.write_text(
        "\n".join(json.dumps(row | {row["id"]: 1}) for row in frame.to_dict("records"))
    ),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def growth(texts: list[str], n_rows: int, folder: Path) -> None:
    """Seconds of CPU for the texts, ids, labels and dates, at a size and at ten times that."""
    for name, write in WRITERS.items():
        n, seconds = n_rows // 10 if name == "a.xlsx" else n_rows, []
        for size in (100, n, 10 * n):  # The first loads the libraries.
            dates = pd.date_range("2020-01-01", periods=size, freq="min").astype(str)
            columns = {"id": map(str, range(size)), "text": islice(cycle(texts), size)}
            write(pd.DataFrame(columns | {"label": "a", "date": dates}), folder / name)
            start = process_time()
            Documents(Source([str(folder / name)], date_column="date")).fields()
            seconds.append(process_time() - start)
        _, small, large = seconds
        print(f"{name:16}{n:9,} rows {small:6.2f} s{10 * n:11,} rows {large:6.2f} s", flush=True)


def exactness(texts: list[str], folder: Path) -> None:
    path, outcomes, rng = folder / "a.csv", Counter[str](), random.Random(0)
    layouts = [["text"], ["id", "text"], ["text", "id", "price"]]
    quotings, encodings = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL], ["utf-8", "utf-8-sig", "utf-16"]
    for separator, columns, quoting, encoding in product(",;\t|", layouts, quotings, encodings):
        sample = rng.sample(texts, 60)
        frame = pd.DataFrame({"id": range(60), "text": sample, "price": "1,5"})[columns]
        frame.to_csv(path, sep=separator, quoting=quoting, encoding=encoding, index=False)
        try:
            outcomes["exact" if list(Documents(Source([str(path)]))) == sample else "altered"] += 1
        except InputError:
            outcomes["refused"] += 1
    print(dict(outcomes))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("texts")
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    prose = [text for text in Documents(Source([options.texts])) if text.strip()]
    with TemporaryDirectory() as scratch:
        exactness(prose, Path(scratch))
        growth(prose, options.rows, Path(scratch))
