"""Time and peak memory of `topicstrata fit` on made-up documents, to show how they grow."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import PROGRAM, command

N_SUBJECTS = 200
CASES = {  # Documents, words, topics.
    "base": (20_000, 5000, "4,16,64"),
    "documents": (200_000, 5000, "4,16,64"),
    "words": (20_000, 50_000, "4,16,64"),
    "topics": (20_000, 5000, "40,160,640"),
    "million": (1_000_000, 50_000, "8,32,128"),
}
LENGTH = 30  # Of a document. Enough for every word to be in several.


def write_documents(path: Path, n_documents: int, n_words: int) -> None:
    """Half of a document's words follow Zipf's law, and half belong to its subject."""
    random, words = np.random.default_rng(0), np.array([f"w{i}" for i in range(n_words)], object)
    with path.open("w") as file:
        for start in range(0, n_documents, 10_000):
            shape = min(10_000, n_documents - start), LENGTH // 2
            common = (n_words ** random.random(shape)).astype(int)
            own = random.integers(n_words // N_SUBJECTS, size=shape) * N_SUBJECTS
            own += random.integers(N_SUBJECTS, size=(len(own), 1))
            file.writelines(" ".join(row) + "\n" for row in words[np.hstack([common, own])])


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    for case in parser.parse_args().cases:
        n_documents, n_words, topics = CASES[case]
        with TemporaryDirectory() as scratch:
            file = Path(scratch, "texts.txt")
            write_documents(file, n_documents, n_words)
            settings = "--out", Path(scratch, "run"), "--topics", topics, "--min-documents", "2"
            command(f"{n_documents:,} × {n_words:,}, {topics}", PROGRAM, "fit", file, *settings)
