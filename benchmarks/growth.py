"""Time and peak memory of `topicstrata fit` on made-up documents, to show how they grow."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.features import BIN, command

N_SUBJECTS = 200


def write_documents(path: Path, n_documents: int, n_words: int, length: int) -> None:
    """Half of a document's words follow Zipf's law, and half belong to its subject."""
    random, words = np.random.default_rng(0), np.array([f"w{i}" for i in range(n_words)], object)
    with path.open("w") as file:
        for start in range(0, n_documents, 10_000):
            shape = min(10_000, n_documents - start), length // 2
            common = (n_words ** random.random(shape)).astype(int)
            own = random.integers(n_words // N_SUBJECTS, size=shape) * N_SUBJECTS
            own += random.integers(N_SUBJECTS, size=(len(own), 1))
            file.writelines(" ".join(row) + "\n" for row in words[np.hstack([common, own])])


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    for name, default in {"documents": 10_000, "words": 5000, "length": 12}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--topics", default="8,32,128")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "texts.txt")
        write_documents(file, options.documents, options.words, options.length)
        name = f"{options.documents:,} × {options.words:,} words, {options.topics}"
        settings = "--topics", options.topics, "--min-documents", "2"
        command(name, BIN / "topicstrata", "fit", file, "--out", Path(scratch, "run"), *settings)
