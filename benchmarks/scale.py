"""Time and peak memory of `fit`, and of the commands that follow it, on millions of short texts.

Each document is two texts of the given file, drawn at random and joined.
"""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import polars as pl

from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source

WRITERS = {"parquet": "sink_parquet", "csv": "sink_csv", "jsonl": "sink_ndjson"}
START, SPAN, N_LABELS = 1_600_000_000, 100_000_000, 20  # The first two are in seconds.
MAIN = "from topicstrata.cli.main import main; main()"


def write_documents(texts: list[str], n_documents: int, path: Path, with_columns: bool) -> None:
    random = np.random.default_rng(0)
    first, second, label, seconds = (
        random.integers(n, size=n_documents, dtype=np.int32)
        for n in (len(texts), len(texts), N_LABELS, SPAN)
    )
    draws = pl.LazyFrame({"first": first, "second": second, "label": label, "seconds": seconds})
    known = pl.LazyFrame({"text": texts}).with_row_index("row").cast({"row": pl.Int32})
    for draw in ("first", "second"):
        draws = draws.join(
            known.select("row", **{f"{draw} text": "text"}),
            left_on=draw,
            right_on="row",
            maintain_order="left",
        )
    columns = {"text": pl.format("{} {}", "first text", "second text")}
    if with_columns:
        columns["id"] = pl.format("ticket-{}-{}", "first", "second")
        columns["label"] = pl.format("team {}", "label")
        columns["date"] = pl.from_epoch(pl.col("seconds") + START).dt.to_string("%F %T")
    getattr(draws.select(**columns), WRITERS[path.suffix[1:]])(path)


def command(title: str, source: Path, *arguments: str | Path) -> None:
    start, variables = perf_counter(), os.environ | {"PYTHONPATH": str(source)}
    process = subprocess.Popen(
        [sys.executable, "-c", MAIN, *arguments], stdout=subprocess.DEVNULL, env=variables
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {title}")
    seconds, processor = perf_counter() - start, usage.ru_utime + usage.ru_stime
    figures = f"{seconds:7.1f} s {processor:7.1f} s of CPU {usage.ru_maxrss * 1024 / 1e9:5.2f} GB"
    print(f"{title:36}{figures}", flush=True)


def measure(file: Path, title: str, options: Namespace) -> None:
    run, table = file.with_name("run"), file.with_name("table.csv")
    arguments = {
        "fit": [file, "--out", run, *(["--date-column", "date"] if options.columns else [])],
        "apply": [run, file, "--out", table],
        "edit": [run, "--drop", "L0-1"],
        "report": [run],
        "export": [run, "--out", file.with_name("export.csv")],
    }
    for name in ("fit", *options.then):
        command(f"{name}, {title}", options.source, name, *arguments[name])


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", help="of short texts, in any format that fit reads")
    parser.add_argument("--sizes", nargs="+", type=int, default=[300_000, 1_000_000])
    parser.add_argument("--format", choices=WRITERS, default="parquet")
    parser.add_argument("--columns", action="store_true", help="add an id, a label and a date")
    parser.add_argument(
        "--then", nargs="*", choices=["apply", "edit", "report", "export"], default=["apply"]
    )
    parser.add_argument(
        "--source", type=Path, default=Path(__file__).parents[1] / "src", help="a checkout's src/"
    )
    options = parser.parse_args()
    texts = list(Documents(Source([options.file])))
    for size in options.sizes:
        with TemporaryDirectory() as scratch:
            file = Path(scratch, f"texts.{options.format}")
            # Elsewhere, as Linux counts a parent's peak memory towards its children's.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(write_documents, texts, size, file, options.columns).result()
            measure(file, f"{size:,} in {options.format}", options)
