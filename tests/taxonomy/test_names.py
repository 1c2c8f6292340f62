from dataclasses import replace

import numpy as np
import pytest

from topicstrata.data.corpus import Corpus
from topicstrata.data.excerpts import excerpts
from topicstrata.data.text.preparation import prepare
from topicstrata.data.text.settings import TextSettings
from topicstrata.taxonomy import names as module
from topicstrata.taxonomy.names import name_topics

FILLERS = ["today", "please", "quickly", "tomorrow", "friend", "tonight", "urgently", "somehow"]


def varied(*templates):
    """Different texts, whose other words every topic has."""
    return [f"{a} {x} {b}" for x in templates for a, b in zip(FILLERS, FILLERS[::-1], strict=True)]


def corpus_of(texts, **settings):
    corpus = prepare(texts, TextSettings(**settings))
    return replace(corpus, excerpts=np.array(excerpts(texts), object))


def flat_names(*topics, top_words=None, **settings):
    corpus = corpus_of([text for topic in topics for text in topic], **settings)
    members = np.repeat(np.arange(len(topics)), list(map(len, topics)))[:, None]
    return name_topics(corpus, members, np.full(len(topics), -1), top_words or [[]] * len(topics))


OTHERS = varied("weather"), varied("recipe"), varied("music")


@pytest.mark.parametrize("phrase", ["book a flight", "New York", "C++", "where are you from"])
def test_a_name_is_a_shared_phrase_as_it_is_written(phrase):
    assert flat_names(varied(phrase), *OTHERS)[0] == phrase


def test_a_parents_name_covers_its_children_and_theirs_tell_them_apart():
    texts = varied("pet cat", "pet dog", "oak", "elm")
    leaves = np.repeat(np.arange(4), 8)
    members, parents = np.c_[leaves // 2, leaves + 2], np.array([-1, -1, 0, 0, 1, 1])
    pets, trees, *children = name_topics(corpus_of(texts), members, parents, [[]] * 6)
    assert pets.startswith("pet")
    assert sorted(trees.split(", ")) == ["elm", "oak"]
    assert children == ["pet cat", "pet dog", "oak", "elm"]


def test_forms_of_one_word_are_not_repeated():
    assert flat_names(varied("Israel", "Israel, Israeli"), *OTHERS)[0] == "Israel"


def test_what_one_document_alone_says_is_never_in_a_name():
    private = ["refund for Zebedee Quux, Zebedee Quux, Zebedee Quux"]
    words = [["zebedee", "quux", "refund"]] * 5
    names = flat_names(private, varied("refund"), *OTHERS, top_words=words, min_documents=1)
    assert names[0] == "refund"


def test_the_users_stop_words_are_not_in_phrases():
    assert "acme" not in flat_names(varied("red acme rocket"), *OTHERS, stop_words=["acme"])[0]


def test_a_subject_that_replies_repeat_is_not_a_phrase():
    mails = [f"From: a@b.org\nSubject: Re: cheap and nasty\n\n{x}" for x in varied("tyres")]
    assert "cheap and nasty" not in flat_names(mails, *OTHERS)[0]


def test_siblings_without_documents_get_different_names_from_their_words():
    words = [[]] * 3 + [["music", "recipe"]] * 2 + [[]]
    names = flat_names(*OTHERS, [], [], [], top_words=words)
    assert names[3] == "music, recipe"
    assert len(set(names)) == 6


def test_a_long_document_is_about_what_it_says_often():
    vocabulary = ["cited", "kernel", "neuron", "padding"]
    counts = [[1, 30, 0, 2000]] * 10 + [[0, 1, 30, 2000]] * 10
    members = np.repeat([[0], [1]], 10, axis=0)
    names = name_topics(Corpus.of(counts, vocabulary), members, np.array([-1, -1]), [[], []])
    assert [name.split(",")[0] for name in names] == ["kernel", "neuron"]


def test_an_encoder_puts_first_the_term_that_is_nearest_the_documents():
    corpus = corpus_of([*varied("alpha, beta"), *OTHERS[0], *OTHERS[1]])
    leaves = np.repeat([0, 1, 2], 8)
    corpus = replace(corpus, document_vectors=np.eye(4, dtype=np.float32)[leaves])
    for nearest in ("alpha", "beta"):

        def encode(terms, nearest=nearest):
            return np.eye(4)[[0 if term == nearest else 3 for term in terms]]

        names = name_topics(corpus, leaves[:, None], np.full(3, -1), [[]] * 3, encode)
        assert names[0].startswith(nearest)


def test_a_small_topic_of_a_sampled_corpus_keeps_its_name(monkeypatch):
    monkeypatch.setattr(module, "SAMPLE_DOCUMENTS", 30)
    names = flat_names(varied("lost luggage"), *(topic * 100 for topic in OTHERS))
    assert names[0] == "lost luggage"
