"""Arguments. Nothing heavy is imported until they have been checked."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from topicstrata.data.readers.source import HUB_PREFIX, Source
from topicstrata.models import DEFAULT_MODEL, model_names
from topicstrata.support.command import plain_errors, run_command


def main(arguments: Sequence[str] | None = None) -> None:
    options = parser().parse_args(arguments)
    if "files" in options:
        with plain_errors():
            options.source = _source(options)
    run_command(options.run, options)


def parser() -> ArgumentParser:
    root = ArgumentParser("topicstrata", description="A tree of topics from your texts.")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, purpose: str) -> Any:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        sub.set_defaults(run=f"{module}:{name}")
        return sub.add_argument

    add = command("fit", "cli.commands", "Find the topics of some texts.")
    _input_arguments(add)
    add("--out", type=Path, required=True, metavar="RUN", help="the folder for the results")
    add("--overwrite", action="store_true", help="replace the results that are there")
    add("--label-column", help="known classes, to compare the topics with (default: label)")
    add("--date-column", help="ISO dates or years, to show topics over time")
    add("--language", help="an ISO 639-1 code, such as de (default: told from the texts)")
    add("--model", default=DEFAULT_MODEL, choices=model_names(), metavar="NAME", help="%(choices)s")
    add("--topics", type=_sizes, metavar="8,32,128", help="per level (default: to suit the corpus)")
    add("--seed", type=int, default=0)
    add("--epochs", type=int, help="replaces the model's own number")
    sources = "corpus, pretrained, random, transformer[:NAME], or a file"
    add("--embeddings", default="auto", help=sources)
    add("--min-documents", type=int, help="that a word must be in (default: 2 to 10)")
    add("--max-words", type=int, help="in the vocabulary")
    add("--stop-words", type=lambda text: text.replace(",", " ").split(), default=[], metavar="A,B")
    add("--keep-repeated-lines", action="store_true", help="learn from every copy of a signature")
    add("--held-out", type=float, default=0, metavar="SHARE", help="of documents, to score on")
    add("--no-excerpts", action="store_true", help="keep the documents' text out of the results")

    add = command("apply", "cli.commands", "Give new documents their topics.")
    add("folder", type=_existing, metavar="RUN")
    _input_arguments(add)
    add("--out", type=Path, required=True, metavar="TABLE.csv")
    add("--overwrite", action="store_true", help="replace that table")

    add = command("report", "cli.commands", "Write a run's explorer page again.")
    add("folder", type=_existing, metavar="RUN")
    add("--no-excerpts", action="store_true", help="leave the documents' text out of the page")
    add("--umap", action="store_true", help="draw the map with UMAP (an extra)")
    add("--figures", choices=["svg", "pdf"], help="also write figures, and GEXF, to RUN/figures")

    add = command("score", "cli.commands", "Rate any tool's word lists against a corpus.")
    add("lists", type=_existing, metavar="LISTS", help="one topic a line, strongest word first")
    _input_arguments(add)
    add("--language", help="an ISO 639-1 code (default: told from the texts)")

    add = command("compare", "experiment.compare", "Make a sweep's tables and plots.")
    add("sweep", type=_existing, metavar="SWEEP")

    add = command("dashboard", "experiment.dashboard", "Create the W&B dashboard (an extra).")
    add("entity")
    add("--project", default="topicstrata")
    return root


def _input_arguments(add: Any) -> None:
    formats = "CSV, TSV, JSON Lines, Parquet, Excel, text with a document a line, a folder"
    add("files", nargs="+", metavar="FILE", help=f"{formats}, or {HUB_PREFIX}owner/name")
    add("--text-column", help="(default: found, if it is obvious)")
    add("--id-column", help="(default: id, or else the row's number)")
    add("--encoding", help="(default: detected)")
    add("--sheet", help="of a workbook that has several")
    add("--split", default=Source.split, help="of a Hub data set")
    add("--config", help="of a Hub data set")


def _source(options: Namespace) -> Source:
    given = {name: value for name, value in vars(options).items() if name in vars(Source())}
    source = Source(options.files, **given)
    source.check()
    return source


def _sizes(text: str) -> list[int]:
    try:
        return [int(size) for size in text.replace(",", " ").replace("/", " ").split()]
    except ValueError:
        raise ArgumentTypeError(f"give whole numbers such as 8,32,128, not {text!r}") from None


def _existing(text: str) -> Path:
    if not Path(text).expanduser().exists():
        raise ArgumentTypeError(f"there is no file or folder {text}")
    return Path(text).expanduser()
