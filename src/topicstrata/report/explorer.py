"""The explorer: one HTML file that needs no network."""

import html
import json
from copy import deepcopy
from dataclasses import dataclass
from importlib.resources import files
from itertools import chain
from pathlib import Path
from string import Template
from typing import Any, Self

from topicstrata.support.files import write_text

SCRIPTS = ("common.js", "topic.js", "tree.js", "scatter.js", "quality.js", "groups.js", "main.js")


@dataclass(frozen=True, repr=False)
class Explorer:
    summary: dict[str, Any]

    def html(self) -> str:
        page = files("topicstrata.report") / "page"
        return Template((page / "page.html").read_text("utf-8")).substitute(
            style=(page / "style.css").read_text("utf-8"),
            plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
            # With no "<" left in it, no text can end the script element that holds the data.
            data=json.dumps(self.summary, ensure_ascii=False).replace("<", "\\u003c"),
            script="\n".join((page / name).read_text("utf-8") for name in SCRIPTS),
        )

    def without_excerpts(self) -> Self:
        summary = deepcopy(self.summary)
        for document in chain.from_iterable(summary["corpus"].get("documents", [])):
            document.pop("excerpt", None)
        return type(self)(summary)

    def save(self, path: str | Path) -> None:
        write_text(Path(path), self.html())

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 820px; border: 0"
        source = html.escape(self.html())
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>'
