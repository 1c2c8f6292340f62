"""The commands that work on a finished run without its model's code: edit, report and export."""

from argparse import Namespace
from dataclasses import replace

from topicstrata.errors import InputError
from topicstrata.runs import screens
from topicstrata.runs.editing import Editor
from topicstrata.runs.folder import RunFolder
from topicstrata.runs.run import Run
from topicstrata.support.terminal import say
from topicstrata.taxonomy.edit_files import read_edits


def edit(options: Namespace) -> None:
    if not (options.edits or options.undo) or (options.edits and options.undo):
        raise InputError(
            "Give --undo alone, or --rename, --merge, --move, --drop, --split or --from."
        )
    folder = RunFolder(options.folder)
    with Run.held(folder) as run:
        before, editor = run.taxonomy, Editor(run, options.source)
        if options.undo:
            run = editor.showing(before.undone())
        else:
            listed = [read_edits(x["from"], before) if "from" in x else [x] for x in options.edits]
            run = editor.edited([edit for edits in listed for edit in edits])
        run.publish(folder, model=True)
    screens.show_changes(before, run.taxonomy)
    say(f"Updated {folder.path}" + ("" if options.undo else "\nTo take this back, use --undo."))


def report(options: Namespace) -> None:
    folder = RunFolder(options.folder)
    with Run.held(folder) as run:
        if options.excerpts and not (run.results and run.results.has_excerpts):
            raise InputError("This run kept none of its documents' text. Fit again to have it.")
        if options.excerpts is not None:
            run = replace(run, shows_excerpts=options.excerpts)
        if options.period:
            if run.results is None or run.results.dates is None:
                raise InputError("This run has no dates. Fit again with --date-column.")
            run = replace(run, results=replace(run.results, period=options.period))
        run = Editor(run, options.source).showing(run.taxonomy)
        run.laid_out(options.umap).publish(folder, model=False, figures=options.figures)
    say(f"Wrote {folder.report}")
    if options.figures:
        say(f"Wrote the figures to {folder.path / 'figures'}")


def export(options: Namespace) -> None:
    from topicstrata.runs.exports import check_target, export_run

    run = Run.open(folder := RunFolder(options.folder))
    if run.results is None:
        raise InputError(f"{folder.path} holds a model but no documents. Use apply to sort some.")
    documents = (editor := Editor(run, options.source)).documents
    check_target(options.out, options.overwrite, folder, documents.files())
    run = editor.showing(run.taxonomy)
    for sentence in export_run(run, documents.tables(), options.out, options.topic, options.period):
        say(sentence)
