"""The process of one job of a sweep: `python -m topicstrata.experiment.worker FOLDER SETTINGS`."""

import json
import sys
from pathlib import Path

from topicstrata.experiment.job import run_job
from topicstrata.terminal import plain_errors

if __name__ == "__main__":
    with plain_errors():
        run_job(json.loads(sys.argv[2]), Path(sys.argv[1]))
