"""Each model's cost through Hydra: a few epochs, and then the transform of the saved model."""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

from benchmarks.timing import TRAIN, measure
from topicstrata.models import model_names

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a prepared corpus")
    parser.add_argument("--models", nargs="+", default=model_names())
    parser.add_argument("--epochs", type=int, default=6)
    options = parser.parse_args()
    settings = "dataset=folder", f"dataset.path={options.corpus}", "logger=none"
    with TemporaryDirectory() as scratch:
        runs = {
            name: measure(
                *(TRAIN, *settings, f"model={name}", f"trainer.max_epochs={options.epochs}"),
                f"hydra.run.dir={scratch}/{name}",
            )
            for name in options.models
        }
        # Imported late, because a command's peak memory would count what its parent held.
        from topicstrata import TopicModel
        from topicstrata.data.datasets.folder import read_folder

        corpus = read_folder(options.corpus)
        print("| Model | An epoch | Rest of the fit | Rest of the command | Transform | GiB |")
        for name, (seconds, gigabytes) in runs.items():
            scores = json.loads(Path(scratch, name, "metrics.json").read_text())
            epoch, fit = scores["seconds_per_epoch"], scores["fit_seconds"]
            model = TopicModel.load(Path(scratch, name, "model"))
            transform = min(repeat(lambda x=model: x.transform(corpus), number=1, repeat=2))
            print(
                f"| `{name}` | {epoch:.3f} | {fit - epoch * scores['epochs']:.1f} "
                f"| {seconds - fit:.1f} | {transform:.2f} | {gigabytes:.1f} |"
            )
