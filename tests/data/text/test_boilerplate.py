import pytest

from tests.data.text.corpora import THEME_WORDS, bags, notes
from topicstrata.data.text import learning, stream
from topicstrata.data.text.preparation import prepare
from topicstrata.data.text.settings import TextSettings

POSTS = notes()
SIGNATURE = "Acme Widgets, pool department, Springfield"
MARGINS = ["", "> ", ">>\t", "  "]
DISCLAIMER = "this pool message is confidential and meant only for the person named above"


def with_every_third(template):
    return [
        template.format(post=post, margin=MARGINS[i % 4], year=1900 + i) if i % 3 == 0 else post
        for i, post in enumerate(POSTS)
    ]


@pytest.mark.parametrize("chunk", [10**6, 3000])
@pytest.mark.parametrize(
    "template",
    [
        "{post}\r\n{margin}" + SIGNATURE + "\n",
        "{post}\nSent from my pool",
        "{post}. © {year} Pool Press. All rights reserved.",
        "{post} ©{year} Pool",
        "[This review was collected as part of a pool promotion.] {post}",
        "{post} " + DISCLAIMER,
    ],
    ids=["signature", "short line", "notice", "short notice", "opening", "no full stop"],
)
def test_a_passage_is_learned_from_once(template, chunk, monkeypatch):
    monkeypatch.setattr(stream, "CHARACTERS_PER_CHUNK", chunk)
    corpus = prepare(with_every_third(template), TextSettings(phrases=False, keep_words=["pool"]))
    assert set(corpus.vocabulary) == THEME_WORDS
    pool = corpus.vocabulary.index("pool")
    in_posts = sum("pool" in post for post in POSTS)
    assert corpus.counts.sum(0)[pool] == in_posts + 67
    assert corpus.without_repeats().counts.sum(0)[pool] == in_posts + 1
    assert corpus.repeats.sum() == 66
    assert not corpus.unknown.any()


def test_a_passage_found_in_a_sample_is_removed_everywhere(monkeypatch):
    texts = with_every_third("{post}\n" + SIGNATURE)
    whole = prepare(texts, TextSettings())
    monkeypatch.setattr(learning, "SAMPLE_SIZE", 600)
    assert prepare(texts, TextSettings()).digest() == whole.digest()


def test_a_disclaimer_may_be_most_of_the_text():
    corpus = prepare([f"{post}\n{DISCLAIMER}\n{SIGNATURE}" for post in POSTS], TextSettings())
    assert set(corpus.vocabulary) == THEME_WORDS


def test_passages_can_be_kept():
    settings = TextSettings(keep_repeated_lines=True, phrases=False)
    corpus = prepare(with_every_third("{post}\n" + SIGNATURE), settings)
    assert corpus.repeats is None
    assert "acme" in bags(corpus)[3]


@pytest.mark.parametrize(
    "texts",
    [
        POSTS + [f"{SIGNATURE}\n"] * 20,
        with_every_third("{post}\ntwo fresh eggs"),
        with_every_third("{post}. I would not recommend it."),
        [f"Number {i}\n{POSTS[i % 10]}" for i in range(120)],
        with_every_third("{post}\n" + SIGNATURE)[:21] + POSTS[21:],
    ],
    ids=["whole documents", "short lines", "everyday sentences", "all the text", "too few copies"],
)
def test_other_repetition_is_content(texts):
    assert prepare(texts, TextSettings()).repeats is None
