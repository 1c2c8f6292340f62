"""The `score` command."""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from topicstrata.errors import InputError
from topicstrata.runs.folder import RunFolder
from topicstrata.runs.word_lists import score_lists


def score(options: Namespace) -> None:
    if RunFolder(run := Path(options.source.paths[0])).identity():
        from topicstrata.experiment.rivals import score_beside

        if options.language or len(options.source.paths) > 1:
            raise InputError("A run has its own documents and language: give it alone.")
        moved = options.input and replace(options.source, paths=options.input)
        scores = score_beside(options.lists, run, moved)
    elif options.input:
        raise InputError("--input is for a run whose documents have moved.")
    else:
        scores = score_lists(options.lists, options.source, options.language)
    print(json.dumps(scores, indent=2))
