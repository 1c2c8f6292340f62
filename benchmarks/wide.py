"""A whole default fit of long documents: its time, peak memory and held-out scores.

With --against, another checkout's source fits them too.
"""

import json
import resource
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.timing import measure

SCORES = "topics", "npmi", "npmi_strict", "tu", "overlap", "perplexity"
HELD_OUT = 0.1  # Of a file. A prepared corpus has its own test documents.


def whole_fit(checkout: Path, corpus: Path, run: Path) -> dict:
    if corpus.is_dir():
        module, settings = "train", ["dataset=folder", f"dataset.path={corpus}", "logger=none"]
        settings.append(f"hydra.run.dir={run}")
    else:
        module, settings = "main", ["fit", corpus, "--out", run, "--held-out", str(HELD_OUT)]
    program = f"from topicstrata.cli.{module} import main; main()"
    command = "env", f"PYTHONPATH={checkout / 'src'}", sys.executable, "-c", program
    before = _processor_seconds()
    seconds, peak = measure(*command, *settings)
    scores = json.loads((run / "metrics.json").read_text())
    times = {"seconds": seconds, "cpu_seconds": _processor_seconds() - before}
    return times | {"peak_gib": peak} | {name: scores[name] for name in ("fit_seconds", *SCORES)}


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="files of texts, or prepared corpora")
    parser.add_argument("--against", type=Path, help="the folder of another checkout")
    options = parser.parse_args()
    checkouts = {"ours": Path(__file__).parents[1], "theirs": options.against}
    for corpus in options.corpora:
        with TemporaryDirectory() as scratch:
            rows = {
                name: whole_fit(checkout.resolve(), corpus.resolve(), Path(scratch, name))
                for name, checkout in checkouts.items()
                if checkout
            }
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(columns=corpus.name)
        print(table.round(3).to_string(), flush=True)
        if options.against:
            print(f"{table.seconds['theirs'] / table.seconds['ours']:.1f} times as fast\n")
