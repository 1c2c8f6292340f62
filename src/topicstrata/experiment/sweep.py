"""A sweep's jobs. Hydra's launchers schedule them; here each gets a folder and a process.

In a process of its own a job can crash, pick its GPUs or start DDP without touching the others.
"""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from itertools import product
from multiprocessing import parent_process
from pathlib import Path
from typing import Any

from hydra.conf import HydraConf
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from topicstrata.errors import InputError
from topicstrata.experiment import tuning, worker
from topicstrata.experiment.attempts import attempts, failure, note_failure, note_launch, note_start
from topicstrata.experiment.machine import share_of_machine
from topicstrata.experiment.overrides import resolved
from topicstrata.fitting.code import code_digest
from topicstrata.runs.folder import FINISHED, RunFolder
from topicstrata.support.files import peek_json
from topicstrata.support.terminal import say

LOG = "job.log"
QUOTES = "'\""
# These change no result.
INCIDENTAL = {"hydra", "launcher", "logger", "objective", "overwrite", "paths"}


def job_folder(_root_: DictConfig) -> str:
    """Named by what the job is rather than by its number, so that any later sweep finds it.

    Other code makes it another job, as do other defaults, which the config holds.
    """
    decisive = [str(key) for key in _root_ if key not in INCIDENTAL]
    config: Any = OmegaConf.to_container(OmegaConf.masked_copy(_root_, decisive))
    del config["trainer"]["checkpoint_seconds"], config["trainer"]["profiler"]
    config["code"] = code_digest(_root_.model.name)
    digest = hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:6]
    dataset = _root_.dataset.get("name") or Path(str(config["dataset"]["path"])).stem
    ablations = [f"no_{part}" for part in config["ablation"]]
    sizes = "_".join(map(str, config["topics"]["sizes"] or []))
    parts = [_root_.model.name, *ablations, sizes, f"seed{_root_.seed}", digest]
    return f"{dataset}/{'-'.join(filter(None, parts))}"


def job_name(overrides: Iterable[str]) -> str:
    """What sets a job apart from the defaults.

    >>> job_name(["experiment=ablation", "dataset.path='/data/news'", "logger=online", "seed=1"])
    'dataset.path=news seed=1'
    """
    parts = []
    for key, _, value in (override.lstrip("+").partition("=") for override in overrides):
        if key.partition(".")[0] not in {*INCIDENTAL, "experiment"}:
            parts.append(f"{key}={Path(value.strip(QUOTES)).name}")
    return " ".join(parts) or "defaults"


def _grid(launch: DictConfig) -> Iterable[tuple[str, ...]]:
    """Each job's overrides. As in Hydra's sweeper, a key's last values stand in its first place."""
    given = [f"{key}={value}" for key, value in (launch.sweeper.params or {}).items()]
    choices = {}
    for override in OverridesParser.create().parse_overrides([*given, *launch.overrides.task]):
        key, is_swept = override.get_key_element(), override.is_sweep_override()
        values = (
            override.sweep_string_iterator() if is_swept else [override.get_value_element_as_str()]
        )
        choices[key] = [f"{key}={value}" for value in values]
    return product(*choices.values())


def run_apart(config: DictConfig, launch: HydraConf) -> dict[str, Any]:
    """Run one job, and return its scores. A failure is noted instead of raised, and has none."""
    if (pool_owner := parent_process()) and pool_owner.pid:
        worker.exit_with(pool_owner.pid)
    if tuning.is_tuning(launch):
        tuning.check_tuning(config)
    folder, sweep = Path(launch.runtime.output_dir), Path(launch.sweep.dir).resolve()
    name = job_name(launch.overrides.task)
    was_done = RunFolder(folder).is_finished and not config.overwrite
    note_start(folder, name)
    try:
        settings = resolved(config)
        if "_target_" not in settings["logger"]:
            settings["logger"] = {"group": sweep.name, "name": name} | settings["logger"]
        n_jobs = settings["launcher"]["jobs_per_machine"]
        with share_of_machine(n_jobs, settings["trainer"], sweep) as share:
            _run_process(settings, folder, share)  # Even if done: its documents may have changed.
    except InputError as error:
        note_failure(folder, str(error))
    if failure(folder):
        say(f"Failed: {name}")
        return {}
    say(f"Skipped, as it had finished: {name}" if was_done else f"Finished: {name}")
    return peek_json(folder / FINISHED)


def _run_process(settings: dict[str, Any], folder: Path, share: dict[str, str]) -> None:
    arguments = str(folder), json.dumps(settings), str(os.getpid())
    with (folder / LOG).open("ab") as log:
        command = [sys.executable, "-m", worker.__name__, *arguments]
        code = subprocess.call(command, stdout=log, stderr=log, env=os.environ | share)
    if code < 0:
        cause = f"Signal {-code} killed it. If that is 9, it may have run out of memory."
        note_failure(folder, cause)
    elif code:
        note_failure(folder, f"It ended with status {code}. See its {LOG}.")


class ReportFailures(Callback):
    """Names each job that failed in this launch, and fails the command if there is one.

    Tuning is expected to try settings that diverge, so it fails only if all its trials do.
    """

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        self.sweep = Path(config.hydra.sweep.dir)
        self.earlier = attempts(self.sweep)
        if not tuning.is_tuning(config.hydra):
            note_launch(self.sweep, map(job_name, _grid(config.hydra)))
        say(f"Sweeping into {self.sweep}, where each job has its {LOG}")

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        launched = {at: x for at, x in attempts(self.sweep).items() if x != self.earlier.get(at)}
        causes = [f"  {at}\n    {x['failure']}" for at, x in launched.items() if x["failure"]]
        report = "\n".join([f"{len(causes)} of the jobs failed:", *causes])
        if tuning.is_tuning(config.hydra) and len(causes) < len(launched):
            if causes:
                say(report)
            best = " ".join(tuning.keep_best(self.sweep, config.hydra))
            say(f"The best {config.objective} on the validation documents came with: {best}")
            say(f"To score these on the test documents, run with: -m best={self.sweep} seed=0,1,2")
        elif causes:
            raise SystemExit(report)
        else:
            say(f"For tables and plots, run: topicstrata compare {self.sweep}")
