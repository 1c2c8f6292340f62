"""The W&B dashboard, as code."""

from argparse import Namespace
from typing import Any

from topicstrata.errors import optional_import
from topicstrata.support.terminal import say

CURVES = ("loss", "reconstruction", "seconds")
BARS = {
    "Topics": ("npmi", "npmi_strict", "tu", "specialization/0"),
    "Tree": ("tree_npmi", "clnpmi", "overlap", "relation_npmi"),
    "Documents": ("perplexity", "accuracy", "purity", "top_share"),
    "Cost": ("fit_seconds", "n_parameters"),
}
TABLES = ("topics", "tree", "relations")


def workspace(entity: str, project: str) -> Any:
    spaces = optional_import("wandb_workspaces.workspaces", extra="dashboard")
    panels = optional_import("wandb_workspaces.reports.v2", extra="dashboard")
    sections = {
        "Training": [panels.LinePlot(x="epoch", y=[f"train/{term}"]) for term in CURVES],
        **{
            name: [panels.BarPlot(metrics=[f"scores/{key}"], title=key) for key in keys]
            for name, keys in BARS.items()
        },
        "Reading": [
            panels.MediaBrowser(media_keys=["report"]),
            *(panels.WeavePanelSummaryTable(table_name=name) for name in TABLES),
        ],
    }
    sections["Topics"].append(panels.ScatterPlot(x="scores/tu", y="scores/npmi"))
    return spaces.Workspace(
        entity=entity,
        project=project,
        name="topicstrata",
        sections=[
            spaces.Section(name=name, panels=x, is_open=True) for name, x in sections.items()
        ],
    )


def dashboard(options: Namespace) -> None:
    say(workspace(options.entity, options.project).save().url)
