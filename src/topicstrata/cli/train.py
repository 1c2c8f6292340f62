"""The `topicstrata-train` command."""

from topicstrata.support.command import run_command


def main() -> None:
    run_command("experiment.main:main")
