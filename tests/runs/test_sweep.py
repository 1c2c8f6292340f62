import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from tests.commands import quick, read, read_wandb, start_training
from topicstrata.cli.main import main
from topicstrata.experiment import sweep
from topicstrata.files import write_json


def launch(*overrides):
    with start_training("-m", *overrides) as process:
        return process.stdout.read(), process.wait()


def test_a_sweep_names_its_failures_and_repeats_only_what_it_must(corpus_folder, tmp_path):
    common = [*quick(corpus_folder), "logger=offline", f"hydra.sweep.dir={tmp_path}"]
    output, code = launch(*common, "model=etm,nsem_gmhtm")
    assert code == 1
    assert "1 of the jobs failed" in output
    assert "This model has one level" in output
    (first,) = tmp_path.glob("planted/nsem_gmhtm-2_4-seed0-*")
    scores = read(first / "metrics.json")
    assert read_wandb(first)["config"]["logger"]["group"] == tmp_path.name

    output, code = launch(*common, "trainer.max_epochs=3,4")
    assert code == 0, output
    assert read(first / "metrics.json") == scores
    main(["compare", str(tmp_path)])
    assert pd.read_csv(tmp_path / "results.csv")["epochs"].tolist() == [3, 4]


def test_jobs_never_share_a_gpu(tmp_path):
    busy, guard = [], threading.Lock()

    def job(n_gpus):
        with sweep._holding(["a", "b", "c"], n_gpus, tmp_path) as held:
            with guard:
                clash = set(held) & set(busy)
                busy.extend(held)
            time.sleep(0.05)
            with guard:
                [busy.remove(gpu) for gpu in held]
        return len(held), clash

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, [1, 2, 1, 2, 1])) == [(n, set()) for n in [1, 2, 1, 2, 1]]


@pytest.mark.parametrize(("dataset", "cell"), [("20news", "[0.307]"), ("stand_in", "|")])
def test_compare_averages_seeds_and_cites_the_paper_only_on_its_corpora(tmp_path, dataset, cell):
    for seed, npmi, options in [(0, 0.2, {}), (1, 0.4, {}), (0, 0.9, {"gmm": False})]:
        run = Path(tmp_path, f"{npmi}")
        identity = {"dataset": dataset, "model": "nsem_gmhtm", "sizes": None, "documents": "x"}
        write_json(run / "run.json", identity | {"seed": seed, "options": options})
        scores = {
            "topics": [8, 32, 128],
            "npmi": npmi,
            "tu": 0.5,
            "specialization": [0.1, 0.2, 0.3],
        }
        write_json(
            run / "metrics.json", scores | {"reference_split": "test", "embeddings": "glove"}
        )
    main(["compare", str(tmp_path)])
    results = pd.read_csv(tmp_path / "results.csv")
    assert sorted(results["ablation"]) == ["no_gmm", "none", "none"]
    assert f"0.300 ± 0.141 {cell}" in " ".join((tmp_path / "tables.md").read_text().split())
    assert r"0.300 $\pm$ 0.141" in (tmp_path / "tables.tex").read_text()
    assert len(list(tmp_path.glob(f"plots/{dataset}/*.svg"))) == 5
