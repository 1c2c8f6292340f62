import numpy as np
import pytest

from tests.data.text.corpora import THEME_WORDS, bags, notes
from topicstrata.data.text.preparation import counted, prepare
from topicstrata.data.text.settings import TextSettings
from topicstrata.errors import InputError

GERMAN = "Die Lieferung kam nicht, und das ist für mich ein Problem"


def added(*endings, **settings):
    """What these endings add to the vocabulary."""
    settings = TextSettings(keep_repeated_lines=True, **settings)
    return set(prepare(notes(*endings, share=0.45), settings).vocabulary) - THEME_WORDS


def test_words_that_meet_in_any_order_make_no_phrase():
    assert set(prepare(notes(n=2000), TextSettings()).vocabulary) == THEME_WORDS
    bags_written_out = [" ".join(sorted(text.split())) for text in notes(n=2000)]
    assert set(prepare(bags_written_out, TextSettings()).vocabulary) == THEME_WORDS


@pytest.mark.parametrize(
    ("endings", "expected"),
    [
        (["phones", "phone", "Phones"], {"phones"}),
        (["mouse", "mice", "mouse", "bought", "buys", "bought"], {"mouse", "bought"}),
        (["chatbot", "chatbots", "chatbot", "news", "new"], {"chatbot", "news", "new"}),
        (["AI", "beings", "founded", "find"], {"ai", "beings", "founded", "find"}),
        (["Germans", "German", "German"], {"german"}),
        (["Wi-Fi", "wifi", "Wi-Fi", "e-mails", "email", "email"], {"wi-fi", "email"}),
        (["data set", "data sets", "data set", "dataset"], {"data set"}),
        (["data set", "dataset", "dataset"], {"dataset"}),
        (["the prime ministers", "a Prime Minister", "the prime minister"], {"prime minister"}),
        (["hidden Markov models", "Bank of America"], {"hidden markov models", "bank of america"}),
        (["log out", "how much", "sound_quality"], {"log out", "how much", "sound_quality"}),
        (["salt, pepper", "salt. Pepper"], {"salt", "pepper"}),
        (["won't dont im ive can’t didnt they’re"], set()),
        (["fire, show, bill, interest, system"], {"fire", "show", "bill", "interest", "system"}),
        (["zebra.The", "zebra"], {"zebra"}),
    ],
)
def test_entries(endings, expected):
    assert added(*endings) == expected


def test_lemmas_and_phrases_can_be_turned_off():
    endings = "prime minister", "prime ministers", "prime minister"
    assert added(*endings, lemmas=False) == {"prime minister", "prime ministers"}
    assert added(*endings, phrases=False) == {"prime", "minister"}


def test_a_phrase_takes_the_place_of_its_words_and_a_rare_compound_gives_them():
    corpus = prepare(notes("sound quality", "sound quality", "sound", "quality"), TextSettings())
    new = ["sound-quality", "pool-sound", "sound. Quality"]
    assert bags(counted(new, corpus.tokenizer, corpus.vocabulary)) == [
        {"sound quality": 1},
        {"pool": 1, "sound": 1},
        {"sound": 1, "quality": 1},
    ]
    wrapped = counted(["Sound\nquality, sound"], corpus.tokenizer, corpus.vocabulary)
    assert bags(wrapped) == [{"sound quality": 1, "sound": 1}]


def test_negation_changes_the_counts():
    endings = ["I would recommend it", "I wouldn't recommend it", "dont really recommend"]
    corpus = prepare(notes(*endings), TextSettings())
    found = bags(counted(endings, corpus.tokenizer, corpus.vocabulary))
    assert found == [{"recommend": 1}, {"not recommend": 1}, {"not recommend": 1}]


def test_the_users_words():
    assert added("phone", "phones", "cable", stop_words=["Phone"]) == {"cable"}
    assert added("mobile phones", stop_words=["phone"]) == {"mobile"}
    assert added("kind regards", "kind", stop_words=["kind regards"]) == {"kind"}
    assert added("the WHO", "Dr Who", keep_words=["WHO"], phrases=False) == {"who", "dr"}
    assert added("the who", keep_words=["The Who"]) == {"the who"}
    assert added("windows", "window", keep_words=["windows", "window"]) == {"windows", "window"}
    assert "echo" in prepare(notes("Echo", share=1), TextSettings(keep_words=["echo"])).vocabulary


def test_bounds_on_the_vocabulary():
    endings = ["rare"] + ["usual"] * 8
    assert added(*endings, min_documents=10) == added(*endings, min_documents=0.05) != {"usual"}
    assert added(*endings, min_documents=11) == added(*endings, min_documents=0.051) == {"usual"}
    assert len(prepare(notes(), TextSettings(max_words=5)).vocabulary) == 5


def test_one_more_headline_does_not_empty_others():
    headlines = [f"story{i // 2}" if i < 100 else f"saga{i // 5}" for i in range(300)]
    for n in (299, 300):
        assert prepare(headlines[:n], TextSettings()).has_words.all()


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "The cat sat on the mat with all of her kittens"),
        ("en", "linq query syntax van"),
        ("de", "Die Katze sitzt mit ihren Jungen auf der Matte und schläft"),
        ("fr", "Le chat est assis sur le tapis avec tous ses petits"),
        ("es", "El gato está en la alfombra con todos sus gatitos"),
        ("sv", "Katten sitter på mattan och den är inte ensam"),
        ("ru", "Кошка сидит на ковре со своими котятами и не спит"),
        ("ja", "猫 が 魚 を 食べる の は 朝"),
        ("zh", "我们在大学里学习计算机科学"),
    ],
)
def test_the_language_is_told_from_the_text(language, sentence):
    texts = [f"{sentence} w{i % 4}" for i in range(12)]
    assert prepare(texts, TextSettings()).tokenizer.languages == (language,)


def test_each_language_loses_its_own_stop_words():
    """The word "war" is a stop word in German only."""
    english = notes("about the war", share=0.4)
    corpus = prepare(english + [GERMAN] * 30, TextSettings(phrases=False))
    assert corpus.tokenizer.languages == ("en", "de")
    assert set(corpus.vocabulary) - THEME_WORDS == {"lieferung", "kam", "problem", "war"}
    assert prepare(english, TextSettings(language="DE, en")).tokenizer.languages == ("de", "en")


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", "Häuser Haus"),
        ("ko", "배송 배송이 배송을"),
        ("ar", "مدرسة المدرسة"),
        ("tr", "İzmir Izmir"),
    ],
)
def test_forms_in_other_languages(language, forms):
    assert len(added(*forms.split(), language=language) - {"and so", "and"}) == 1


def test_words_of_one_character_are_kept_where_the_script_has_them():
    assert added("雨", "밥", "R", "x", "é") == {"雨", "밥", "r"}


@pytest.mark.parametrize(
    ("text", "language", "message"),
    [
        ("わたしは大学でコンピュータを勉強しています", None, "no spaces"),
        ("我们在大学里学习", "en", "no spaces"),
        ("text", "english", "no stop words for 'english'"),
    ],
)
def test_a_language_that_cannot_be_read_is_refused(text, language, message):
    with pytest.raises(InputError, match=message):
        prepare(np.repeat(text, 12), TextSettings(language=language))
