"""What a run shows in the terminal. Text is never read as markup."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], " ")
T = TypeVar("T")


def say(message: str) -> None:
    Console(markup=False, highlight=False, emoji=False, soft_wrap=True).print(plain(message))


def progress(steps: Iterable[T], title: str, total: int, is_shown: bool = True) -> Iterable[T]:
    """The steps, with a bar on the standard error."""
    return track(steps, title, total, console=Console(stderr=True)) if is_shown and total else steps


def plain(text: str) -> str:
    """Without the characters that a terminal would take for commands."""
    return text.translate(CONTROLS)


def show_figures(title: str, figures: Mapping[str, Any]) -> None:
    table = Table(title=Text(title, "bold"), title_justify="left", show_header=False, box=None)
    for name, value in figures.items():
        table.add_row(Text(name, "cyan"), Text(_format(value)))
    Console().print(table, "")


def _format(value: Any) -> str:
    if isinstance(value, list):
        return " / ".join(map(_format, value))
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
