"""One job of a sweep: `python -m topicstrata.experiment.worker FOLDER SETTINGS PARENT`."""

import json
import os
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Thread

import psutil

from topicstrata.experiment.attempts import note_failure
from topicstrata.support.command import run_command


@cache
def exit_with(parent: int) -> None:
    """End this process when `parent` ends, so that a killed sweep leaves no job running."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def main(folder: Path, settings: str) -> None:
    try:
        run_command("experiment.job:run_job", json.loads(settings), folder)
    except (Exception, SystemExit) as error:
        if isinstance(error, Exception) or isinstance(error.code, str):
            note_failure(folder, repr(error) if isinstance(error, Exception) else str(error))
        raise


if __name__ == "__main__":
    exit_with(int(sys.argv[3]))
    main(Path(sys.argv[1]), sys.argv[2])
