"""The `score` command."""

import json
from argparse import Namespace

from topicstrata.runs.word_lists import score_lists


def score(options: Namespace) -> None:
    print(json.dumps(score_lists(options.lists, options.source, options.language), indent=2))
