"""What a run shows in the terminal. Text is never read as markup."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

WORDS_PER_LINE = 8


def say(message: str) -> None:
    Console(markup=False, highlight=False, emoji=False, soft_wrap=True).print(message)


def show_figures(title: str, figures: Mapping[str, Any]) -> None:
    table = Table(title=Text(title, "bold"), title_justify="left", show_header=False, box=None)
    for name, value in figures.items():
        table.add_row(Text(name, "cyan"), Text(_format(value)))
    Console().print(table, "")


def show_tree(topics: Iterable[Mapping[str, Any]]) -> None:
    nodes = {"": Tree(Text("Topics", "bold"))}
    for topic in sorted(topics, key=lambda topic: (topic["level"], -topic["size"])):
        words = " ".join(topic["words"][:WORDS_PER_LINE])
        label = Text.assemble((f"{topic['id']} {topic['size']:.1%} ", "cyan"), words)
        nodes[topic["id"]] = nodes[topic["parent"]].add(label)
    Console().print(nodes[""], "")


def _format(value: Any) -> str:
    if isinstance(value, list):
        return " / ".join(map(_format, value))
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
