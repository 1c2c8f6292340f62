"""The paper's four figures as vector graphics, and the relations as a graph file."""

import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from topicstrata.support.files import atomic

if TYPE_CHECKING:  # Both are slow to import, and the page does without them.
    from matplotlib.axes import Axes
    from networkx import Graph

Summary = dict[str, Any]
LINE_INCHES = 0.16
N_RELATIONS = 100


@contextmanager
def figure(path: Path, size: tuple[float, float] = (7, 4.5)) -> Iterator["Axes"]:
    """Axes that are saved to `path`. Text stays text: it is neither TeX nor outlines."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        canvas = Figure(size, layout="constrained")
        yield canvas.subplots()
        with atomic(path) as draft, warnings.catch_warnings():
            if path.suffix == ".svg":  # Its viewer supplies the letters that our font lacks.
                warnings.filterwarnings("ignore", "Glyph .* missing")
            canvas.savefig(draft)


def export(summary: Summary, folder: Path, suffix: str) -> None:
    """Write each figure for which the model has the data."""
    import networkx as nx

    _tree(summary["topics"], folder / f"tree.{suffix}")
    if "specialization" in summary["scores"]:
        _specialization(summary["scores"]["specialization"], folder / f"specialization.{suffix}")
    if summary["map"]:
        _map(summary["topics"], folder / f"map.{suffix}")
    if graph := _graph(summary):
        _relations(graph, folder / f"relations.{suffix}")
        with atomic(folder / "relations.gexf") as draft:
            nx.write_gexf(graph, draft)


def _specialization(values: list[float], path: Path) -> None:
    with figure(path) as axes:
        axes.plot(values, "o-")
        axes.set(xlabel="Level, coarse to fine", ylabel="Specialization", xticks=range(len(values)))


def _tree(topics: list[Summary], path: Path) -> None:
    children: dict[str, list[Summary]] = {}
    for topic in sorted(topics, key=lambda topic: -topic["size"]):
        children.setdefault(topic["parent"], []).append(topic)
    n_rows = sum(topic["id"] not in children for topic in topics)
    n_levels, rows = topics[-1]["level"] + 1, iter(range(n_rows))

    def draw(axes: "Axes", topic: Summary) -> float:
        below = [draw(axes, child) for child in children.get(topic["id"], [])]
        x, y = topic["level"], sum(below) / len(below) if below else next(rows)
        for child_y in below:
            axes.plot([x, x + 0.9, x + 0.9, x + 1], [y, y, child_y, child_y], color="0.7", lw=0.6)
        label = f"{topic['id']}  {topic['name']}"
        axes.text(x, y, label, size=7, va="center", bbox={"color": "white", "pad": 1})
        return y

    with figure(path, (4.2 * n_levels, LINE_INCHES * (n_rows + 2))) as axes:
        for root in children[""]:
            draw(axes, root)
        axes.set(xlim=(0, n_levels), ylim=(n_rows, -1))
        axes.set_axis_off()


def _map(topics: list[Summary], path: Path) -> None:
    """The leaves, coloured by their top-level topics."""
    colours: dict[str, str] = {}
    for number, topic in enumerate(topics):
        colours[topic["id"]] = colours.get(topic["parent"], f"C{number}")
    leaves = [topic for topic in topics if topic["level"] == topics[-1]["level"]]
    side = max(7, 1.6 * len(leaves) ** 0.5)
    with figure(path, (side, side)) as axes:
        places = [(leaf["x"], 1 - leaf["y"]) for leaf in leaves]  # The same way up as the page.
        x, y = np.transpose(places)
        axes.scatter(x, y, c=[colours[leaf["id"]] for leaf in leaves], s=30)
        for leaf, place in zip(leaves, places, strict=True):
            name = _wrapped(leaf["name"])
            axes.annotate(name, place, (5, 0), textcoords="offset points", size=6, va="center")
        axes.set_axis_off()


def _graph(summary: Summary) -> "Graph":
    """The finest level's strongest relations. Each Louvain community is a ring."""
    import networkx as nx

    topics, graph = summary["topics"], nx.Graph()
    finest = [x for x in summary["relations"] if topics[x[0]]["level"] == topics[-1]["level"]]
    for first, second, weight in sorted(finest, key=lambda x: -x[2])[:N_RELATIONS]:
        graph.add_nodes_from(
            (topics[x]["id"], {"label": topics[x]["name"]}) for x in (first, second)
        )
        graph.add_edge(topics[first]["id"], topics[second]["id"], weight=weight)
    found = nx.community.louvain_communities(graph, seed=0)
    communities = sorted(map(sorted, found), key=len, reverse=True)
    for number, places in enumerate(_rings([len(members) for members in communities])):
        order = nx.dfs_preorder_nodes(graph.subgraph(communities[number]), sort_neighbors=sorted)
        for topic, place in zip(order, (100 * places).tolist(), strict=True):
            position = {"x": place.real, "y": place.imag, "z": 0.0}
            graph.add_node(topic, community=number, viz={"position": position})
    return graph


def _rings(sizes: list[int]) -> Iterator[np.ndarray]:
    """Complex points on a ring for each size, largest first, in rows and with room for labels."""
    radii = [0.45 + size / 7 for size in sizes]
    row_width = np.sqrt(1.6 * sum((2 * radius + 1.4) ** 2 for radius in radii))
    left, top, row_radius = 0.0, 0.0, max(radii, default=0)
    for size, radius in zip(sizes, radii, strict=True):
        if left and left + 2 * radius > row_width:
            left, top, row_radius = 0, top + 2 * row_radius + 0.9, radius
        ring = 1j * np.exp(2j * np.pi * (np.arange(size) + 0.25) / size)
        yield complex(left + radius, -top - row_radius) + radius * ring
        left += 2 * radius + 1.4


def _relations(graph: "Graph", path: Path) -> None:
    import networkx as nx

    places = {node: (x["position"]["x"], x["position"]["y"]) for node, x in graph.nodes("viz")}
    labels = {node: _wrapped(label) for node, label in graph.nodes("label")}
    colours = [f"C{community}" for _, community in graph.nodes("community")]
    with figure(path, (16, 11)) as axes:
        nx.draw(graph, places, axes, node_color=colours, edge_color="0.6", alpha=0.45)
        nx.draw_networkx_labels(graph, places, labels, font_size=6, ax=axes)


def _wrapped(name: str) -> str:
    return textwrap.fill(name, 16, break_long_words=False)
