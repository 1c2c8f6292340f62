import json
import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest

from tests.commands import read, table, topicstrata
from tests.planted import as_texts, planted_corpus
from tests.programs import ROOT
from topicstrata import TopicModel

IDS = ["007", "=SUM(A1)", "NA", *map(str, range(100, 157))]


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    path, corpus = tmp_path_factory.mktemp("input") / "posts.csv", planted_corpus(60)
    texts = [f"Private{i}x {text}" for i, text in enumerate(as_texts(corpus))]
    texts[2] = "nothing known"
    pd.DataFrame({"Key": IDS, "Body": texts, "Kind": corpus.labels}).to_csv(
        path, sep=";", index=False
    )
    return path


@pytest.fixture(scope="module")
def run(posts):
    folder = posts.with_name("run")
    topicstrata("fit", posts, "--out", folder, "--id-column", "key", "--label-column", "kind")
    return folder


def test_fit_uses_every_document_and_keeps_each_row(run):
    documents = pd.read_csv(run / "documents.csv", dtype=str, keep_default_na=False)
    assert documents["id"].tolist() == ["007", "'=SUM(A1)", *IDS[2:]]
    assert documents.loc[2, ["topic_0", "share_1", "note"]].tolist() == ["", "", "no known word"]
    assert read(run / "corpus.json")["empty_documents"] == 1
    scores = read(run / "metrics.json")
    assert (scores["reference_split"], scores["topics"]) == ("train", [2, 4])
    assert scores["purity"] > 0.9
    assert "accuracy" not in scores


def test_apply_repeats_the_runs_own_table(run, posts, tmp_path, capsys):
    topicstrata("apply", run, posts, "--id-column", "key", "--out", tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text() == (run / "documents.csv").read_text()
    assert "1 had no known word" in capsys.readouterr().out


def test_text_that_was_cut_inside_an_emoji_is_read(run, tmp_path):
    (tmp_path / "cut.jsonl").write_text(r'{"id": "a\ud83d", "text": "cata catb \ud83d"}')
    topicstrata("apply", run, tmp_path / "cut.jsonl", "--out", tmp_path / "new.csv")
    (row,) = pd.read_csv(tmp_path / "new.csv").itertuples()
    assert (row.id, row.topic_1[:3]) == ("a?", "L1-")


def test_nothing_is_overwritten_unasked(run, posts):
    with pytest.raises(SystemExit, match="--overwrite"):
        topicstrata("fit", posts, "--out", run)
    with pytest.raises(SystemExit, match="fewer topics"):
        topicstrata("fit", posts, "--out", run, "--overwrite", "--topics", "500")
    assert (run / "metrics.json").exists()


def test_report_can_leave_out_excerpts_and_export_figures(run):
    assert "Private" in (run / "report.html").read_text().split("</script>")[0]
    topicstrata("report", run, "--no-excerpts", "--figures", "svg")
    assert "Private" not in (run / "report.html").read_text().split("</script>")[0]
    assert len(list(run.glob("figures/*.svg"))) == 4
    assert nx.read_gexf(run / "figures" / "relations.gexf").number_of_edges() == 2


def test_score_rates_another_tools_lists(tmp_path, capsys):
    (tmp_path / "texts.txt").write_text("The apple and pear\nred green\n" * 6)
    (tmp_path / "lists.txt").write_text("Apple, pear, the\n\nred unseen\n")
    topicstrata("score", tmp_path / "lists.txt", tmp_path / "texts.txt")
    scores = json.loads(capsys.readouterr().out)
    expected = {"npmi": 0.5, "npmi_strict": 0, "tu": 1, "unknown_words": 1}
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


def test_a_mistyped_name_is_refused_before_torch_is_imported():
    program = (
        "import sys; sys.modules.update(torch=None, numpy=None)\n"
        "from topicstrata.cli.main import main; main(['fit', 'typo.csv', '--out', 'run'])"
    )
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ended.stderr == "Error: There is no file or folder typo.csv\n"


def test_applying_the_default_model_imports_nothing_that_trains(corpus, tmp_path):
    TopicModel(max_epochs=1).fit(corpus).save(tmp_path / "model")
    (tmp_path / "new.txt").write_text(" ".join(corpus.vocabulary[:5]))
    program = (
        "import sys; sys.modules.update(lightning=None, sklearn=None, torchmetrics=None)\n"
        "from topicstrata.cli.main import main\n"
        "for run in sys.argv[1:]: main(['apply', run, 'new.txt', '--out=a.csv', '--overwrite'])\n"
        "del sys.modules['sklearn']; from topicstrata import TopicModel\n"
        "TopicModel.load(run).document_topics(['In Python too'])"
    )
    models = ROOT / "tests/saved/v1/run", "model"
    subprocess.run([sys.executable, "-c", program, *models], cwd=tmp_path, check=True)
    assert table(tmp_path / "a.csv")["fit"][0] > 0
