"""The explorer: one HTML file that needs no network."""

import html
import re
from dataclasses import dataclass
from graphlib import TopologicalSorter
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from topicstrata.support.files import as_json, write_text

PAGE = files("topicstrata.report") / "page"
STYLES = "frame.css", "views.css"
IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Explorer:
    summary: dict[str, Any]

    def html(self) -> str:
        return Template(_read("page.html")).substitute(
            style="\n".join(map(_read, STYLES)),
            # With no "<" left in it, no text can end the script element that holds the data.
            data=as_json(self.summary).replace("<", "\\u003c"),
            script=_script(),
        )

    def save(self, path: str | Path) -> None:
        write_text(Path(path).expanduser(), self.html())

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 820px; border: 0"
        sandbox, source = "allow-scripts allow-downloads", html.escape(self.html())
        return f'<iframe sandbox="{sandbox}" style="{style}" srcdoc="{source}"></iframe>'


def _script() -> str:
    """The page's modules as one, each after those that it imports. They share their names."""
    sources = {x.name: _read(x.name) for x in PAGE.iterdir() if x.name.endswith(".js")}
    imports = {name: IMPORT.findall(sources[name]) for name in sorted(sources)}
    order = TopologicalSorter(imports).static_order()
    return "\n".join(IMPORT.sub("", sources[name]) for name in order)


def _read(name: str) -> str:
    return (PAGE / name).read_text("utf-8")
