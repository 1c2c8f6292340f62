import json
import pickle
import re
import subprocess
import sys
import unicodedata
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from tests.data.text.corpora import bags, notes, words_of
from topicstrata.data.text import stream
from topicstrata.data.text.preparation import choose_tokenizer, counted, prepare
from topicstrata.data.text.settings import TextSettings
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError

few = settings(max_examples=25, derandomize=True, deadline=None)
texts = st.lists(st.text("abAÉéß²_1 .-\n\t\u00a0'ж<>&\0\x01+", max_size=40), max_size=8)
RICH = notes(
    "The prime minister spoke.",
    "Phones and a phone, not very good.",
    "<p>Wi-Fi</p> and wifi-enabled",
    "prime\nministers. © 2020 Acme Press.",
)


@few
@given(texts)
def test_letters_are_the_papers_tokens(documents):
    expected = [re.findall(r"[^\W\d]{2,}", document.lower()) for document in documents]
    assert [words_of(x, Tokenizer("letters")) for x in documents] == expected


@few
@given(texts)
def test_decomposed_text_reads_as_composed(documents):
    text = " ".join(documents)
    assert words_of(unicodedata.normalize("NFD", text)) == words_of(text)


@few
@given(texts)
def test_a_text_is_counted_alike_in_any_company(documents):
    vocabulary = ["ab", "ba", "aa", "a-b", "ab ba", "éa"]
    together = bags(counted(documents, Tokenizer(), vocabulary))
    assert together == [bags(counted([x], Tokenizer(), vocabulary))[0] for x in documents]


@pytest.mark.parametrize("held_out", [0, 0.3])
def test_a_saved_tokenizer_counts_as_the_fit_did(held_out):
    corpus = prepare(iter(RICH), TextSettings(), held_out)
    saved = Tokenizer(**json.loads(json.dumps(asdict(corpus.tokenizer))))
    assert saved == corpus.tokenizer == pickle.loads(pickle.dumps(saved))
    again = counted(RICH, saved, corpus.vocabulary)
    assert bags(again) == bags(corpus)
    assert np.array_equal(again.unknown, corpus.unknown)


def test_chunks_do_not_change_the_corpus(monkeypatch):
    whole = prepare(RICH, TextSettings(), 0.2)
    monkeypatch.setattr(stream, "CHARACTERS_PER_CHUNK", 3000)
    monkeypatch.setattr(stream, "TEXTS_PER_CHECK", 8)
    chunked = prepare(RICH, TextSettings(), 0.2)
    assert (chunked.tokenizer, chunked.digest()) == (whole.tokenizer, whole.digest())


def test_nothing_is_learned_from_held_out_documents():
    first = prepare(RICH, TextSettings(), 0.3)
    changed = np.where(first.held_out, "quantum leaps and a Quantum Leap", RICH).tolist()
    second = prepare(changed, TextSettings(), 0.3)
    assert (second.vocabulary, second.tokenizer) == (first.vocabulary, first.tokenizer)


def test_unknown_words_are_neither_stop_words_nor_too_common():
    corpus = prepare(notes("everywhere ubiquitous", share=1), TextSettings(stop_words=["van"]))
    new = ["the ubiquitous van, x 42", "zebra parcel zebra-striped", ""]
    assert counted(new, corpus.tokenizer, corpus.vocabulary).unknown.tolist() == [0, 3, 0]


def test_a_vocabulary_from_count_vectorizer_gets_its_counts():
    documents = ["The cat, the CAT and a dog.", "", "dog-eat-dog", "sound quality: a sound dog"]
    vectorizer = CountVectorizer(ngram_range=(1, 3), stop_words=["the", "and"])
    expected = vectorizer.fit_transform(documents).toarray()
    found = counted(documents, Tokenizer(), list(vectorizer.get_feature_names_out()))
    assert np.array_equal(found.counts.toarray(), expected)


def test_a_users_vocabulary_may_have_capitals_and_underscores():
    found = counted(["New York, new_york, paris"], Tokenizer(), ["New_York", "Paris"])
    assert bags(found) == [{"New_York": 2, "Paris": 1}]


def test_other_tools_words_match_as_typed():
    text = "From: me@example.org\nLines: 4\n\n<div>The US phones don't get COVID-19</div>"
    tokenizer, _ = choose_tokenizer([text] * 12, None)
    words = ["lines", "the", "us", "phones", "don", "covid"]
    assert bags(counted([text], tokenizer, [*words, "phone"])) == [dict.fromkeys(words, 1)]


def test_format_1_reads_text_as_it_did():
    old = Tokenizer(**{"style": "words", "language": "en"})
    text = "<b>Wi-Fi</b> won't C++ 5G sound_quality me@a.org MP3"
    assert words_of(text, old) == ["wi", "fi", "won", "sound", "quality", "mp3"]
    assert bags(counted([text], old, ["sound quality", "wi"])) == [{"wi": 1}]


def test_missing_texts_are_empty_and_no_texts_are_no_rows():
    assert bags(counted([None, float("nan"), "cat"], Tokenizer(), ["cat"])) == [{}, {}, {"cat": 1}]
    assert counted([], Tokenizer(), ["cat"]).counts.shape == (0, 1)


@pytest.mark.parametrize(
    "documents", ["one text", [["a", "b"]], np.ones((3, 3)), ["a" * 20_000_001]]
)
def test_what_is_not_a_list_of_documents_is_refused(documents):
    with pytest.raises(InputError):
        counted(documents, Tokenizer(), ["cat"])


@pytest.mark.parametrize("text", ["", "the and of", "12 ?", "same words again"])
def test_texts_with_no_words_to_tell_them_apart_are_refused(text):
    with pytest.raises(InputError, match="Fewer than two words"):
        prepare([text] * 20, TextSettings())


def test_a_corpus_is_imported_without_the_heavy_libraries():
    code = "import sys, topicstrata.data.corpus; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"sklearn", "torch", "simplemma"}.isdisjoint(loaded)
