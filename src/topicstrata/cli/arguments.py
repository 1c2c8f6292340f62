"""The commands and their arguments."""

import json
from argparse import Action, ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from topicstrata.data.readers.source import HUB_PREFIX, Source
from topicstrata.data.text.settings import TextSettings
from topicstrata.models import DEFAULT_MODEL, model_names

PERIODS = "year", "quarter", "month", "week", "day"


def parser() -> ArgumentParser:
    root = ArgumentParser("topicstrata", description="A tree of topics from your texts.")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, purpose: str) -> Any:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        sub.set_defaults(run=f"{module}:{name}")
        return sub

    _fit(command("fit", "cli.fit", "Find the topics of some texts."))
    _apply(command("apply", "cli.apply", "Give new documents their topics."))
    _edit(command("edit", "cli.revise", "Correct a run's tree, and rewrite all that shows it."))
    _name(command("name", "cli.naming", "Have a language model name and describe a run's topics."))
    _export(command("export", "cli.revise", "Make a workbook of a run's themes and documents."))
    _report(command("report", "cli.revise", "Write a run's explorer page again."))
    _score(command("score", "cli.score", "Rate any tool's word lists on a corpus or a run."))

    add = command("compare", "experiment.compare", "Make a sweep's tables and plots.").add_argument
    add("sweep", type=_existing, metavar="SWEEP")
    add("--scores", type=lambda x: x.split(","), metavar="A,B", help="one table, of these scores")
    add("--runs", nargs="+", metavar="PATTERN", help="only these models, rows or data sets")
    add("--out", type=_path, metavar="FOLDER", help="by default, the sweep's own")

    purpose = "Create the W&B dashboard (an extra)."
    add = command("dashboard", "experiment.dashboard", purpose).add_argument
    add("entity")
    add("--project", default="topicstrata")
    return root


def _fit(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=_path, required=True, metavar="RUN", help="the folder for the results")
    add("--overwrite", action="store_true", help="replace the run that is there")
    add("--no-excerpts", action="store_true", help="keep the documents' text out of the results")
    _period(add)

    add = _reading(command)
    add("--label-column", action="append", metavar="NAME", help="known classes; may be repeated")
    add("--date-column", metavar="NAME", help="to show topics over time")
    add("--date-format", metavar="FORMAT", help="day-first, month-first, or such as %%d.%%m.%%y")

    add = command.add_argument_group("words").add_argument
    add("--language", metavar="CODE", help="such as de or en,de (default: told from the texts)")
    add("--min-documents", type=_number, metavar="N", help="that a word must be in, or a share")
    add("--max-words", type=int, default=TextSettings.max_words, metavar="N", help="to keep")
    add("--stop-words", metavar="A,B|FILE", help="further words to drop")
    add("--keep-words", metavar="A,B|FILE", help="to keep even if stop words, rare or common")
    add("--no-lemmas", action="store_true", help="count each form of a word by itself")
    add("--no-phrases", action="store_true", help="count single words only")
    add("--keep-repeated-lines", action="store_true", help="learn from every copy of a signature")

    add = command.add_argument_group("the model").add_argument
    add(
        "--encoder", metavar="NAME", help="a sentence-transformers model, for short texts above all"
    )
    _vectors(add)
    add("--themes", type=_existing, metavar="FILE", help="your own topics: 'Name: word, phrase'")
    add("--topics", type=_sizes, metavar="8,32,128", help="per level (default: to suit the corpus)")
    add("--model", default=DEFAULT_MODEL, choices=model_names(), metavar="NAME", help="%(choices)s")
    add("--option", type=_option, action="append", default=[], metavar="NAME=VALUE", help="its own")
    sources = "word vectors: corpus, pretrained, random, transformer[:NAME], or a file"
    add("--embeddings", default="auto", metavar="SOURCE", help=sources)
    add("--seed", type=int, default=0, metavar="N")
    add("--epochs", type=int, metavar="N", help="replaces the model's own number")
    add("--accelerator", default="auto", choices=["auto", "cpu", "cuda"])
    add("--held-out", type=float, default=0, metavar="SHARE", help="of documents, to score on")


def _apply(command: ArgumentParser) -> None:
    add = _run(command)
    add("--out", type=_path, required=True, metavar="TABLE", help="a .csv or .xlsx file")
    add("--overwrite", action="store_true", help="replace an earlier table")
    _vectors(add)
    _reading(command)


def _edit(command: ArgumentParser) -> None:
    add = _run(command)

    def edit(flag: str, *metavar: str, **more: Any) -> None:
        add(flag, action=AddEdit, dest="edits", nargs=len(metavar), metavar=metavar, **more)

    edit("--rename", "ID", "NAME")
    edit("--merge", "ID,ID", help="into the first, which keeps its id and name")
    edit("--move", "ID", "PARENT")
    edit("--drop", "ID", help="its documents go to their next best topics")
    edit("--split", "ID", help="in two")
    edit("--from", "EDITS.json", type=_existing, help="as the explorer saves them")
    add("--undo", action="store_true", help="take back the last edit command")
    _input_again(command)


def _name(command: ArgumentParser) -> None:
    add = _run(command)
    add("--llm", required=True, metavar="MODEL", help="its name on the server")
    server = "of an OpenAI-compatible server; any key is read from OPENAI_API_KEY"
    add("--url", required=True, metavar="BASE_URL", help=server)
    add("--no-excerpts", action="store_true", help="send no quotes from the documents")


def _export(command: ArgumentParser) -> None:
    add = _run(command)
    add("--out", type=_path, required=True, metavar="FILE", help="an .xlsx or .csv file")
    add("--overwrite", action="store_true", help="replace an earlier export")
    add("--topic", metavar="ID", help="only this theme and its documents")
    _period(add)
    _input_again(command)


def _report(command: ArgumentParser) -> None:
    add = _run(command)
    shown = {"dest": "excerpts", "action": "store_const"}
    add("--no-excerpts", **shown, const=False, help="keep the documents' text out of the page")
    add("--excerpts", **shown, const=True, help="put it back")
    add("--umap", action="store_true", help="draw the map with UMAP (an extra)")
    add("--figures", choices=["svg", "pdf"], help="also write figures, and GEXF, to RUN/figures")
    _period(add)
    _input_again(command)


def _score(command: ArgumentParser) -> None:
    add = command.add_argument
    add("lists", type=_existing, metavar="LISTS", help="one topic a line, strongest word first")
    add("--language", help="an ISO 639-1 code (default: told from the texts)")
    add("--input", nargs="+", metavar="FILE", help="if FILE is a run, and its input has moved")
    _reading(command)


def _run(command: ArgumentParser) -> Any:
    command.add_argument("folder", type=_existing, metavar="RUN")
    return command.add_argument


def _reading(command: ArgumentParser) -> Any:
    formats = "a table, JSON, text with a document a line, a folder of documents"
    command.add_argument("files", nargs="+", metavar="FILE", help=f"{formats}, or {HUB_PREFIX}NAME")
    add = command.add_argument_group("reading").add_argument
    _columns(add)
    add("--split", default=Source.split, help="of a Hub data set")
    add("--config", help="of a Hub data set")
    return add


def _input_again(command: ArgumentParser) -> None:
    add = command.add_argument_group("if the run's input is needed, and has moved").add_argument
    add("--input", dest="files", nargs="+", metavar="FILE")
    _columns(add)


def _columns(add: Any) -> None:
    add("--text-column", action="append", metavar="NAME", help="repeat it to join title and body")
    add("--id-column", metavar="NAME", help="(default: id, or else the row's number)")
    add("--delimiter", metavar="CHARACTER", help="(default: detected)")
    add("--encoding", metavar="NAME", help="(default: detected)")
    add("--sheet", metavar="NAME", help="of a workbook, or the key of a JSON object")


def _vectors(add: Any) -> None:
    add("--document-vectors", type=_existing, metavar="FILE.npy", help="one row per input row")


def _period(add: Any) -> None:
    add("--period", choices=PERIODS, help="for trends (default: to suit the dates)")


class AddEdit(Action):
    """Edits are made in the order in which they are typed."""

    def __call__(self, parser: Any, options: Any, values: Any, flag: Any = None) -> None:
        kind = self.option_strings[0].removeprefix("--")
        subject = values[0].replace(",", " ").split() if kind == "merge" else values[0]
        more = {"name" if kind == "rename" else "parent": value for value in values[1:]}
        options.edits = [*(options.edits or []), {kind: subject, **more}]


def _sizes(text: str) -> list[int]:
    try:
        return [int(size) for size in text.replace(",", " ").replace("/", " ").split()]
    except ValueError:
        raise ArgumentTypeError(f"give whole numbers such as 8,32,128, not {text!r}") from None


def _number(text: str) -> int | float:
    try:
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    except ValueError:
        raise ArgumentTypeError(f"give a number, not {text!r}") from None


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"give a name and a value, such as batch_size=256, not {text!r}")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        return name, value


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _existing(text: str) -> Path:
    if not _path(text).exists():
        raise ArgumentTypeError(f"there is no file or folder {text}")
    return _path(text)
