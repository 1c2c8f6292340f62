"""The paper's four figures as vector graphics, and the relations as a graph file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import networkx as nx
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from topicstrata.support.files import atomic

Summary = dict[str, Any]
LINE_INCHES = 0.16


@contextmanager
def figure(path: Path, size: tuple[float, float] = (7, 4.5)) -> Iterator[Axes]:
    """Axes that are saved to `path`. Text stays text: it is neither TeX nor outlines."""
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        canvas = Figure(size, layout="constrained")
        yield canvas.subplots()
        with atomic(path) as draft, warnings.catch_warnings():
            if path.suffix == ".svg":  # Its viewer supplies the letters that our font lacks.
                warnings.filterwarnings("ignore", "Glyph .* missing")
            canvas.savefig(draft)


def export(summary: Summary, folder: Path, suffix: str) -> None:
    """Write each figure for which the model has the data."""
    _tree(summary, folder / f"tree.{suffix}")
    if "specialization" in summary["scores"]:
        _specialization(summary, folder / f"specialization.{suffix}")
    if summary["map"]:
        _map(summary, folder / f"map.{suffix}")
    if summary["networks"]:
        graph = _graph(summary)
        _relations(graph, folder / f"relations.{suffix}")
        with atomic(folder / "relations.gexf") as draft:
            nx.write_gexf(graph, draft)


def _specialization(summary: Summary, path: Path) -> None:
    values = summary["scores"]["specialization"]
    with figure(path) as axes:
        axes.plot(values, "o-")
        axes.set(xlabel="Level, coarse to fine", ylabel="Specialization", xticks=range(len(values)))


def _tree(summary: Summary, path: Path) -> None:
    children: dict[str, list[Summary]] = {}
    for topic in sorted(summary["topics"], key=lambda topic: -topic["size"]):
        children.setdefault(topic["parent"], []).append(topic)
    n_rows = sum(topic["id"] not in children for topic in summary["topics"])
    n_levels, rows = summary["topics"][-1]["level"] + 1, iter(range(n_rows))

    def draw(axes: Axes, topic: Summary) -> float:
        below = [draw(axes, child) for child in children.get(topic["id"], [])]
        x, y = topic["level"], sum(below) / len(below) if below else next(rows)
        for child_y in below:
            axes.plot([x, x + 0.9, x + 0.9, x + 1], [y, y, child_y, child_y], color="0.7", lw=0.6)
        label = f"{topic['id']}  {' '.join(topic['words'][:6])}"
        axes.text(x, y, label, size=7, va="center", bbox={"color": "white", "pad": 1})
        return y

    with figure(path, (4.2 * n_levels, LINE_INCHES * (n_rows + 2))) as axes:
        for root in children[""]:
            draw(axes, root)
        axes.set(xlim=(0, n_levels), ylim=(n_rows, -1))
        axes.set_axis_off()


def _map(summary: Summary, path: Path) -> None:
    side = max(7, 1.6 * len(summary["topics"]) ** 0.5)
    with figure(path, (side, side)) as axes:
        colours = [f"C{topic['level']}" for topic in summary["topics"]]
        x, y = zip(*summary["map"]["topics"], strict=True)
        axes.scatter(x, y, c=colours, s=14)
        for word in summary["map"]["words"]:
            axes.text(word["x"], word["y"], word["word"], size=5, ha="center", va="center")
        axes.set_axis_off()


def _graph(summary: Summary) -> nx.Graph:
    """The finest level's network."""
    names = {topic["id"]: topic["name"] for topic in summary["topics"]}
    network, graph = summary["networks"][-1], nx.Graph()
    for node in network["nodes"]:
        place = {"position": {"x": 100 * node["x"], "y": 100 * node["y"], "z": 0.0}}
        graph.add_node(node["id"], label=names[node["id"]], community=node["community"], viz=place)
    graph.add_weighted_edges_from((x["id"], x["other"], x["weight"]) for x in network["edges"])
    return graph


def _relations(graph: nx.Graph, path: Path) -> None:
    places = {node: (x["position"]["x"], x["position"]["y"]) for node, x in graph.nodes("viz")}
    labels = {node: label.replace(", ", "\n") for node, label in graph.nodes("label")}
    colours = [f"C{community}" for _, community in graph.nodes("community")]
    with figure(path, (16, 11)) as axes:
        nx.draw(graph, places, axes, node_color=colours, edge_color="0.6", alpha=0.45)
        nx.draw_networkx_labels(graph, places, labels, font_size=6, ax=axes)
