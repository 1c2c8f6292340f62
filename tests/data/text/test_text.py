import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from topicstrata.data.text import counting as text
from topicstrata.data.text.counting import VocabularyRule, count_words
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.errors import InputError

texts = st.lists(st.text("abAÉéß²_1 .-\n\t\u00a0'ж", max_size=40), max_size=8)


def bags(documents, tokenizer=None, vocabulary=None):
    counts, words = count_words(documents, tokenizer or Tokenizer(), vocabulary)
    return [{w: n for w, n in zip(words, row, strict=True) if n} for row in counts.toarray()]


@given(texts)
def test_letters_are_the_papers_tokens(documents):
    expected = [re.findall(r"[^\W\d]{2,}", document.lower()) for document in documents]
    assert bags(documents, Tokenizer("letters")) == [{w: x.count(w) for w in x} for x in expected]


@given(texts)
def test_decomposed_text_counts_as_composed(documents):
    assert bags([unicodedata.normalize("NFD", x) for x in documents]) == bags(documents)


@given(texts)
def test_chunks_do_not_change_the_counts(documents):
    whole = bags(documents)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "CHARACTERS_PER_CHUNK", 100)
        patch.setattr(text, "TEXTS_PER_CHECK", 2)
        assert bags(documents) == whole


def test_any_kind_of_space_ends_an_address():
    assert bags(["see\u00a0www.example.org\u3000today"]) == [{"see": 1, "today": 1}]


def test_counts_equal_count_vectorizers():
    documents = ["The cat, the CAT and a dog.", "", "dog-eat-dog", "bird"]
    vocabulary = ["dog", "cat", "fish"]
    expected = CountVectorizer(vocabulary=vocabulary).transform(documents).toarray()
    assert np.array_equal(count_words(documents, Tokenizer(), vocabulary)[0].toarray(), expected)


def test_marks_survive_and_addresses_and_missing_texts_give_no_words():
    documents = ["हिन्दी भाषा", "see https://a.org/page or me@a.org", None, float("nan"), "x" * 99]
    assert bags(documents) == [{"हिन्दी": 1, "भाषा": 1}, {"see": 1, "or": 1}, {}, {}, {}]


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "The cat sat on the mat with all of her kittens"),
        ("en", "linq query syntax"),
        ("de", "Die Katze sitzt mit ihren Jungen auf der Matte und schläft"),
        ("fr", "Le chat est assis sur le tapis avec tous ses petits"),
        ("ru", "Кошка сидит на ковре со своими котятами и не спит"),
        ("zh", "我们在大学里学习计算机科学"),
    ],
)
def test_the_language_is_told_from_the_text(language, sentence):
    assert Tokenizer.suited_to([sentence]).language == language


def test_chinese_is_segmented_and_other_unspaced_text_is_refused():
    assert {"大学", "学习"} <= set(bags(["我们在大学里学习"], Tokenizer(language="zh"))[0])
    assert bags(["notes 我们在大学里学习"]) == [{"notes": 1}]
    for sample, language in [
        ("わたしは大学でコンピュータを勉強しています", None),
        ("我们在大学里学习", "en"),
    ]:
        with pytest.raises(InputError, match="no spaces"):
            Tokenizer.suited_to([sample], language)


def test_the_vocabulary_drops_stop_words_and_rare_and_common_ones():
    tokenizer = Tokenizer(language="de")
    documents = [
        "der Hund überall Katze Maus",
        "der hund überall katze maus",
        "überall selten",
        "x",
    ]
    counts, words = count_words(documents, tokenizer)
    kept = VocabularyRule(stop_words=frozenset({"Maus"})).select(counts, words, tokenizer)
    assert words[kept].to_list() == ["hund", "katze"]


@pytest.mark.parametrize(
    "documents", ["one text", [["a", "b"]], np.ones((3, 3)), ["a" * 20_000_001]]
)
def test_what_is_not_a_list_of_documents_is_refused(documents):
    with pytest.raises(InputError):
        count_words(documents, Tokenizer())
