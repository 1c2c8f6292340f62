from copy import copy
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from tests.reviews import reviews
from topicstrata import TopicModel
from topicstrata.data.text.preparation import counted
from topicstrata.errors import InputError

REVIEWS = reviews(120)


@pytest.fixture(scope="module")
def fitted():
    return TopicModel(n_topics=(2, 4, 6), max_epochs=30).fit([*REVIEWS["text"], ""])


@pytest.fixture
def model(fitted):
    return copy(fitted)


@pytest.fixture(scope="module")
def counts(fitted):
    texts = [*REVIEWS["text"], ""]
    return counted(texts, fitted.fitted_.tokenizer, fitted.vocabulary_).counts


@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["rename", "merge", "move", "drop", "split", "undo"]),
            st.integers(0, 99),
            st.integers(0, 99),
        ),
        min_size=3,
        max_size=8,
    )
)
def test_any_edits_leave_a_whole_tree_that_can_be_saved_and_undone(fitted, counts, edits):
    model = copy(fitted)
    ever = set(model.topics()["id"])
    for kind, first, second in edits:
        before = model.topics()
        topic = before.iloc[first % len(before)]
        others = before["id"][before["level"] == max(topic.level - (kind == "move"), 0)].tolist()
        other = others[second % len(others)]
        arguments = {
            "rename": (topic.id, f"Name {second}"),
            "merge": ([topic.id, other],),
            "move": (topic.id, other),
            "drop": (topic.id,),
            "split": (topic.id, counts),
            "undo": (),
        }
        try:
            getattr(model, kind)(*arguments[kind])
        except InputError:
            assert model.topics().equals(before)
        new = set(model.topics()["id"]) - set(before["id"])
        assert kind == "undo" or new.isdisjoint(ever)
        ever |= new

    topics, documents = model.topics().set_index("id"), model.document_topics(counts)[:-1]
    for level in range(3):
        own, column = topics[topics["level"] == level], documents[f"topic_{level}"]
        assert column.value_counts().to_dict() == own["documents"].to_dict()
        assert own["documents"].sum() == 120 and own["size"].sum() == pytest.approx(1)
        if level:
            assert topics["parent"][column].tolist() == documents[f"topic_{level - 1}"].tolist()
        shares = model.transform(counts, level)
        assert shares.sum(1) == pytest.approx(1, abs=1e-4)
        listed = shares[np.arange(120), own.index.get_indexer(column)]
        assert listed == pytest.approx(documents[f"share_{level}"], abs=1e-3)
    with TemporaryDirectory() as folder:
        model.save(folder)
        loaded = TopicModel.load(folder)
    assert loaded.topics().equals(model.topics())
    assert loaded.document_topics(counts)[:-1].equals(documents)
    while loaded.taxonomy_.steps:
        loaded.undo()
    assert loaded.topics().equals(fitted.topics())
    assert loaded.document_topics(counts).equals(fitted.document_topics(counts))


def test_a_dropped_topics_documents_go_to_their_next_best(model, counts):
    shares = model.transform(counts)[:-1]
    shares[:, 2] = 0
    found = model.drop("L2-2").document_topics(counts)["topic_2"][:-1]
    assert found.tolist() == [f"L2-{leaf}" for leaf in shares.argmax(1)]


def test_a_merge_moves_no_other_document(model, counts):
    before = model.document_topics(counts)["topic_2"].astype(object)
    after = model.merge(["L2-4", "L2-1"]).document_topics(counts)["topic_2"].astype(object)
    assert after.equals(before.replace("L2-1", "L2-4"))


def test_a_split_parts_two_themes_and_divides_new_documents_alike(model):
    leaves = model.document_topics(REVIEWS["text"])["topic_2"]
    model.merge([leaves[0], leaves[4]]).split(leaves[0], REVIEWS["text"])
    new = reviews(60, seed=1, themes=("late", "screen"))
    found = model.document_topics(new["text"])
    assert set(found["topic_2"]) == {"L2-6", "L2-7"}
    assert adjusted_rand_score(new["label"], found["topic_2"]) == 1
    assert model.nearest_topics("cracked screen")["id"][0] == found["topic_2"][1]
    assert found["name"][0] != found["name"][1]
    assert set(model.undo().split(leaves[0], REVIEWS["text"]).topics()["id"][-2:]) == {
        "L2-8",
        "L2-9",
    }


def test_copies_of_one_message_cannot_be_split(model):
    copies = pd.Series([REVIEWS["text"][0]] * 20)
    with pytest.raises(InputError, match="same words"):
        model.split(model.document_topics(copies)["topic_2"][0], copies)
