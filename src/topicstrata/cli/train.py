"""The `topicstrata-train` command."""

from topicstrata.command import run_command


def main() -> None:
    run_command("experiment.main:main")
