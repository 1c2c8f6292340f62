import numpy as np
import pytest

from tests.planted import as_texts, planted_corpus
from topicstrata import TopicModel
from topicstrata.data.text import counting as text
from topicstrata.data.text.counting import VocabularyRule
from topicstrata.data.text.preparation import corpus_from_texts
from topicstrata.data.text.tokenizer import Tokenizer

POSTS = as_texts(planted_corpus(120))
SIGNATURE = "Acme Widgets, cata department, Springfield"
MARGINS = ["", "> ", ">>\t", "  "]
SIGNED = [
    f"{post}\r\n{MARGINS[i % 4]}{SIGNATURE}\n" if i % 3 == 0 else post
    for i, post in enumerate(POSTS)
]


def prepare(texts, *mask):
    return corpus_from_texts(texts, VocabularyRule(), Tokenizer(), *mask)


@pytest.mark.parametrize("chunk", [10**6, 3000])
def test_a_repeated_line_is_learned_from_once(chunk, monkeypatch):
    monkeypatch.setattr(text, "CHARACTERS_PER_CHUNK", chunk)
    signed, once = prepare(SIGNED), prepare([SIGNED[0], *POSTS[1:]])
    assert signed.vocabulary == once.vocabulary
    assert (signed.without_repeats().counts != once.counts).nnz == 0
    assert (signed.counts - once.counts).sum() == 39  # The other copies of "cata".


def test_a_fit_ignores_signatures_unless_it_is_asked_to_keep_them():
    signed, once = (TopicModel(max_epochs=2).fit(x) for x in (SIGNED, [SIGNED[0], *POSTS[1:]]))
    assert np.array_equal(signed.topic_word_[-1], once.topic_word_[-1])
    assert "acme" in TopicModel(max_epochs=1, keep_repeated_lines=True).fit(SIGNED).vocabulary_


@pytest.mark.parametrize(
    "texts",
    [
        POSTS + [f"{SIGNATURE}\n"] * 20,
        [f"{post}\ntwo fresh eggs" if i % 3 == 0 else post for i, post in enumerate(POSTS)],
        [f"Number {i}\n{POSTS[i % 10]}" for i in range(120)],
        SIGNED[:21] + POSTS[21:],
    ],
    ids=["whole documents", "short lines", "nearly all the text", "too few copies"],
)
def test_other_repetition_is_content(texts):
    assert prepare(texts).repeats is None


def test_held_out_documents_do_not_make_a_line_repeated():
    assert prepare(SIGNED, np.arange(120) < 21).repeats is None
