"""What a run shows in the terminal. Text is never read as markup."""

import errno
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import TextIOWrapper
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from topicstrata.errors import TopicstrataError

if TYPE_CHECKING:
    import pandas as pd

WORDS_PER_LINE = 8


def say(message: str) -> None:
    Console(markup=False, highlight=False, emoji=False, soft_wrap=True).print(message)


def show_figures(title: str, figures: Mapping[str, Any]) -> None:
    table = Table(title=Text(title, "bold"), title_justify="left", show_header=False, box=None)
    for name, value in figures.items():
        table.add_row(Text(name, "cyan"), Text(_format(value)))
    Console().print(table, "")


def show_tree(topics: "pd.DataFrame") -> None:
    nodes = {"": Tree(Text("Topics", "bold"))}
    for _, topic in topics.sort_values(["level", "size"], ascending=[True, False]).iterrows():
        words = " ".join(topic["top_words"].split()[:WORDS_PER_LINE])
        label = Text.assemble((f"{topic['id']} {topic['size']:.1%} ", "cyan"), words)
        nodes[topic["id"]] = nodes[topic["parent"]].add(label)
    Console().print(nodes[""], "")


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the command with the message alone, where the cause is not a fault in the code."""
    if isinstance(sys.stdout, TextIOWrapper):  # A terminal's encoding may lack the topics' letters.
        sys.stdout.reconfigure(errors="replace")
    try:
        yield
    except (TopicstrataError, OSError) as error:
        is_full = getattr(error, "errno", None) == errno.ENOSPC
        remedy = ". Free some space, and run the same command again." if is_full else ""
        raise SystemExit(f"Error: {error}{remedy}") from None
    except KeyboardInterrupt:
        raise SystemExit("Interrupted. To carry on, run it again into the same folder.") from None


def _format(value: Any) -> str:
    if isinstance(value, list):
        return " / ".join(map(_format, value))
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
