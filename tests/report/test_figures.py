import subprocess
import sys

import networkx as nx
import pytest

from tests.report.pages import summary_of
from topicstrata.report.figures import export


def test_figures_show_the_edited_tree_by_name(taxonomy, results, tmp_path):
    edits = [{"rename": "L2-0", "name": "$5 & up$"}, {"merge": ["L2-0", "L2-1"]}, {"drop": "L2-2"}]
    edited = taxonomy.edited(edits)
    export(summary_of(edited, results), tmp_path, "svg")
    for name in ("tree", "map", "relations"):
        drawn = (tmp_path / f"{name}.svg").read_text("utf-8")
        assert "$5 &amp; up$" in drawn
        assert "手机电池" in drawn
        assert "Battery" not in drawn
        assert "vouchers" not in drawn
    graph, weights = nx.read_gexf(tmp_path / "relations.gexf"), edited.relations(2)
    assert graph.nodes["L2-0"]["label"] == "$5 & up$"
    closest = edited.level(2)[weights[0].argmax()].id
    assert graph.edges["L2-0", closest]["weight"] == pytest.approx(weights[0].max(), 1e-3)


def test_the_report_imports_nothing_slow():
    code = (
        "import sys, topicstrata.taxonomy.summary, topicstrata.report.figures,"
        "topicstrata.report.explorer;"
        "print(*{'torch', 'sklearn', 'matplotlib', 'networkx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
