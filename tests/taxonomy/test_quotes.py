from dataclasses import replace

import numpy as np

from topicstrata.data.corpus import Corpus
from topicstrata.data.excerpts import excerpts
from topicstrata.data.text.preparation import counted
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.taxonomy.quotes import choose_quotes

WORDS = ["parcel", "late", "courier", "door", "battery", "charge"]


def quotes(texts, leaves=None, n=10):
    corpus = counted(texts, Tokenizer(), WORDS)
    corpus = replace(corpus, excerpts=np.array(excerpts(texts), object))
    leaves = np.array(leaves or [0] * len(texts))
    return choose_quotes(corpus, leaves, np.ones(len(texts)), n)


def test_copies_near_copies_and_one_word_answers_are_left_out():
    texts = [
        *["The parcel was late and the courier never rang"] * 100,
        "the parcel was late, and the courier never called!",
        "Late",
        "A courier left my parcel at somebody else's door",
    ]
    chosen = quotes(texts)
    assert len(chosen) == 2
    assert list(chosen)[1] == len(texts) - 1


def test_different_texts_with_the_same_known_words_are_all_quoted():
    texts = ["My parcel came late on Monday", "Why is every single parcel so late?"]
    assert sorted(quotes(texts).values()) == texts


def test_each_leaf_gets_its_most_typical_first_and_unplaced_documents_none():
    texts = [
        "Somebody has been painting our front door green",
        "The courier was late again with my parcel today",
        "One more parcel that turned up very late",
        "This battery will not hold its charge overnight",
        "A late parcel from a late courier, in no topic",
    ]
    assert list(quotes(texts, [0, 0, 0, 3, -1], n=1)) in ([1, 3], [2, 3])


def test_prose_beats_code():
    texts = ["parcel[0] = {late: 1}; // #42 *a* b=c+d, if (e) f", "My parcel is late by a week"]
    assert list(quotes(texts, n=1)) == [1]


def test_a_topic_of_one_word_answers_still_has_a_quote():
    assert list(quotes(["Late", "late!", "Late"]).values()) in (["Late"], ["late!"])


def test_headers_quoted_lines_markup_and_addresses_are_not_shown():
    headers = "From: al@example.org\n" + "X-Relay: a long way round\n" * 40 + "Subject: Re: Parcel"
    mail = f"{headers}\n\nBo wrote:\n> Is it here?\nNo, it is late. See https://example.org/42\n"
    page = f"<style>{'p {color: red} ' * 50}</style><p>The battery &amp; its <b>charge</b></p>"
    assert quotes([mail, page], [0, 1]) == {
        0: "Parcel: No, it is late. See",
        1: "The battery & its charge",
    }


def test_a_long_text_ends_with_a_whole_sentence_or_word():
    chosen = quotes(["The parcel came very late. " * 40, "battery charge runs down " * 40], [0, 1])
    assert chosen[0] == ("The parcel came very late. " * 18).strip()
    assert chosen[1].endswith("runs…")
    assert len(chosen[1]) <= 500


def test_bare_counts_show_their_commonest_words():
    corpus = Corpus.of([[1, 3, 2, 0, 0, 0]], WORDS)
    assert choose_quotes(corpus, np.array([0]), np.ones(1), 3) == {0: "late courier parcel"}
