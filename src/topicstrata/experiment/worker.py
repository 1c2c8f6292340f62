"""The process of one job of a sweep: `python -m topicstrata.experiment.worker FOLDER SETTINGS`."""

import json
import os
import sys
import time
from functools import cache
from pathlib import Path
from threading import Thread

from topicstrata.support.command import run_command


@cache
def exit_with(parent: int) -> None:
    """End this process when its parent ends, so that a killed sweep leaves no job running."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    exit_with(os.getppid())
    run_command("experiment.job:run_job", json.loads(sys.argv[2]), Path(sys.argv[1]))
