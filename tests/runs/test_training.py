import numpy as np
import pandas as pd
import pytest

from tests.commands import read, table, topicstrata, train
from tests.reviews import reviews
from topicstrata import TopicModel
from topicstrata.models.nsem_gmhtm import NsemGmhtm
from topicstrata.runs.screens import N_LINES

TIMES = {"fit_seconds", "seconds_per_epoch"}


def test_each_document_is_inferred_once(source, tmp_path, monkeypatch):
    tokens, doc_topic = [], NsemGmhtm.doc_topic

    def counting(model, batch):
        tokens.append((len(batch), float(batch.counts.sum())))
        return doc_topic(model, batch)

    monkeypatch.setattr(NsemGmhtm, "doc_topic", counting)
    topicstrata(
        "fit", source, "--out", tmp_path, "--model=nsem_gmhtm", "--epochs=1", "--topics=2,4"
    )
    (n_rows, whole), (_, halves) = tokens  # The perplexity reads a random half of each.
    assert n_rows == 239
    assert halves == pytest.approx(whole / 2, rel=0.1)
    documents, topics = table(tmp_path / "documents.csv"), table(tmp_path / "topics.csv")
    parents = dict(zip(topics["id"], topics["parent"], strict=True)) | {"": ""}
    assert documents["topic_1"].map(parents).equals(documents["topic_0"])


def test_the_three_ways_in_give_the_same_model_and_scores(source, tmp_path):
    (tmp_path / "stop.txt").write_text("parcel\n")
    topicstrata(
        *("fit", source, "--out", tmp_path / "command", "--topics=2,6", "--epochs=3"),
        *("--language=de", "--min-documents=5", "--stop-words", tmp_path / "stop.txt"),
        *("--no-phrases", "--option", "learning_rate=0.01"),
    )
    train(
        *("dataset=file", f"dataset.path={source}", "topics.sizes=[2,6]", "trainer.max_epochs=3"),
        *("dataset.language=de", "dataset.min_documents=5", "dataset.stop_words=[parcel]"),
        *("dataset.phrases=false", "model.learning_rate=0.01", "logger=none"),
        f"hydra.run.dir={tmp_path / 'hydra'}",
    )
    text = {"language": "de", "min_documents": 5, "stop_words": ["parcel"], "phrases": False}
    rows = pd.read_csv(source)
    model = TopicModel(n_topics=(2, 6), max_epochs=3, options={"learning_rate": 0.01}, **text)
    scores = model.fit(rows["review"]).evaluate(rows["review"], rows["label"])
    assert "parcel" not in model.vocabulary_
    for run in (tmp_path / "command", tmp_path / "hydra"):
        loaded, saved = TopicModel.load(run / "model"), read(run / "metrics.json")
        assert text.items() <= loaded.get_params().items()
        assert loaded.topics().equals(model.topics())
        assert saved.keys() == scores.keys()
        assert all(saved[name] == pytest.approx(scores[name]) for name in set(saved) - TIMES)


def test_fit_ends_on_one_screen(tmp_path, capsys):
    reviews().to_csv(tmp_path / "reviews.csv")
    topicstrata("fit", tmp_path / "reviews.csv", "--out", tmp_path, "--topics=4,9,40", "--epochs=1")
    shown = capsys.readouterr().out
    assert len(shown.split("topics in")[1].splitlines()) <= N_LINES + 10
    assert "--encoder" in shown and "npmi" not in shown
    assert all(name in shown for name in table(tmp_path / "topics.csv")["name"][:4])


def test_a_model_of_the_users_vectors_asks_for_them_again(source, tmp_path):
    vectors = np.eye(6)[np.arange(240) % 6] + np.random.default_rng(0).normal(0, 0.05, (240, 6))
    files = {"all": vectors, "narrow": vectors[:, :3], "short": vectors[:9]}
    for name, array in files.items():
        np.save(tmp_path / name, array)
    topicstrata("fit", source, "--out", tmp_path, "--document-vectors", tmp_path / "all.npy")
    assert table(tmp_path / "documents.csv")["topic_0"][3]  # It has a vector, though no word.
    command = "apply", tmp_path, source, "--out", tmp_path / "new.csv"
    with pytest.raises(SystemExit, match="--document-vectors"):
        topicstrata(*command)
    for name, message in {"narrow": "3 columns", "short": "9 rows"}.items():
        with pytest.raises(SystemExit, match=message):
            topicstrata(*command, "--document-vectors", tmp_path / f"{name}.npy")
    topicstrata(*command, "--document-vectors", tmp_path / "all.npy")
    assert table(tmp_path / "new.csv").equals(table(tmp_path / "documents.csv"))


def test_an_encoder_travels_with_the_model(source, tmp_path, tiny_encoder):
    overrides = "dataset=file", f"dataset.path={source}", "logger=none"
    train(*overrides, f"encoder.name={tiny_encoder}", f"hydra.run.dir={tmp_path}")
    assert TopicModel.load(tmp_path / "model").encoder == str(tiny_encoder)
    topicstrata("apply", tmp_path, source, "--out", tmp_path / "new.csv")
    assert table(tmp_path / "new.csv").equals(table(tmp_path / "documents.csv"))
    with pytest.raises(SystemExit, match="takes no encoder"):
        topicstrata(
            "fit", source, "--out", tmp_path / "lda", "--model=lda", "--encoder", tiny_encoder
        )


def test_themes_get_their_documents_under_the_users_names(source, tmp_path, capsys):
    themes = "Money: refunds, invoice\n\nWeather: rain, snow\nAudio: bass, treble\n"
    (tmp_path / "themes.txt").write_text(themes, "utf-8-sig", newline="\r\n")
    topicstrata("fit", source, "--out", tmp_path, "--themes", tmp_path / "themes.txt")
    assert "'Weather' gets no topic" in capsys.readouterr().out
    names, labels = table(tmp_path / "documents.csv")["name"], table(source)["label"]
    assert (names[labels == "refund"] == "Money").mean() > 0.9
    assert (labels[names == "Audio"] == "sound").mean() > 0.9
