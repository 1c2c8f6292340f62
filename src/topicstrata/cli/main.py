"""The `topicstrata` command. Nothing heavy is imported until the arguments have been checked."""

from argparse import Namespace
from collections.abc import Sequence

from topicstrata.cli.arguments import parser
from topicstrata.data.readers.source import Source
from topicstrata.support.command import plain_errors, run_command


def main(arguments: Sequence[str] | None = None) -> None:
    options = parser().parse_args(arguments)
    if "files" in options:
        with plain_errors():
            options.source = _source(options) if options.files else None
    run_command(options.run, options)


def _source(options: Namespace) -> Source:
    given = {name: value for name, value in vars(options).items() if name in vars(Source())}
    source = Source(options.files, **given)
    source.check()
    return source
