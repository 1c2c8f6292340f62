"""The manual's examples run as they are written."""

import re
import shlex

import pandas as pd

from tests.commands import ROOT
from tests.planted import N_TOPICS, as_texts, planted_corpus, recovered
from topicstrata import TopicModel, models
from topicstrata.cli.main import main


def examples(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL
    )


def test_the_page_on_your_own_texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("reviews.csv", "more-reviews.csv"):
        pd.DataFrame({"text": as_texts(planted_corpus(80))}).to_csv(name, index=False)
    (tmp_path / "lists.txt").write_text("cata catb\n")
    for line in "".join(examples("your-texts.md", "sh")).splitlines():
        main(shlex.split(line)[1:])
    exec(*examples("your-texts.md", "python"), names := {})
    assert names["model"].topics()["name"][0] == "Shipping"
    assert len(pd.read_csv("topics.csv")) == 80


def test_the_model_that_the_guide_adds(corpus, tmp_path, monkeypatch):
    (tmp_path / "tiny.py").write_text(*examples("architecture.md", "python"))
    monkeypatch.setattr(models, "__path__", [*models.__path__, str(tmp_path)])
    model = TopicModel("tiny", n_topics=8, options={"batch_size": 50}).fit(corpus)
    assert len(recovered(model.topic_word_)) == N_TOPICS


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
