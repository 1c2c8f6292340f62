"""`topicstrata name`: names and descriptions from a language model."""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from topicstrata.runs import screens
from topicstrata.runs.folder import RunFolder
from topicstrata.runs.run import Run
from topicstrata.support.terminal import progress, say
from topicstrata.taxonomy.edits import Edit
from topicstrata.taxonomy.llm import Namer


def name(options: Namespace) -> None:
    folder = RunFolder(options.folder)
    with Run.held(folder) as run:
        before = run.taxonomy
        # Each answer is noted as it comes, so that even a killed process loses none.
        notes = folder.path / f".answers-{before.state}.jsonl"
        edits = _noted(notes)
        results = None if options.no_excerpts else run.shown
        namer = Namer(before.edited(edits), results, options.llm, options.url)
        say(namer.notice())
        try:
            for edit in progress(namer.edits(), "Naming", len(namer.waiting)):
                edits.append(edit)
                with notes.open("a") as file:
                    file.write(json.dumps(edit) + "\n")
        finally:
            if edits:
                run = replace(run, taxonomy=before.edited(edits))
                run.publish(folder, model=True)
                screens.show_changes(before, run.taxonomy)
                say(f"Updated {folder.path}. To take this back, use edit --undo.")
            notes.unlink(missing_ok=True)


def _noted(notes: Path) -> list[Edit]:
    """A line that was cut short is removed."""
    if not notes.exists():
        return []
    whole = notes.read_text().split("\n")[:-1]
    notes.write_text("".join(f"{line}\n" for line in whole))
    return list(map(json.loads, whole))
