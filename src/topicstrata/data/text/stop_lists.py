"""Each language's function words: articles, pronouns, auxiliaries, prepositions and the like."""

import re
from functools import cache
from pathlib import Path

import polars as pl
import stopwordsiso

from topicstrata.data.text.spelling import folded

OUR_LISTS = Path(__file__).with_name("stop_words")
LANGUAGES = ("en", *sorted(stopwordsiso.langs() - {"en"}))  # English wins a tie.
WORD_OF_ONE_CHARACTER = re.compile("[rc\u3400-\u9fff\uac00-\ud7a3]")  # Han and Hangul

NEGATIONS = {
    "en": "not no never",
    "de": "nicht kein keine keinen nie",
    "fr": "pas jamais aucun aucune",
    "es": "no nunca",
    "it": "non mai",
    "pt": "não nunca",
    "nl": "niet geen nooit",
    "ru": "не нет",
    "sv": "inte",
    "da": "ikke",
    "no": "ikke",
    "pl": "nie",
    "id": "tidak",
    "vi": "không",
    "zh": "不 没 没有",
}
# What may stand between a negation and the word that it negates.
DEGREES = {
    "en": "very so too really even that quite always as a be been",
    "de": "sehr so mehr zu ganz wirklich",
    "fr": "très trop si de vraiment",
    "es": "muy tan es me lo se",
    "it": "molto è lo si mi",
    "pt": "muito tão é",
    "nl": "erg zo meer echt",
    "ru": "очень",
}
# What joins the words of a phrase, as in "bank of america", and what ends one, as in "log in".
LINKS = {"en": "of to", "fr": "de du à", "es": "de del", "it": "di del", "pt": "de do da"}
PARTICLES = {"en": "up down off out"}
# English contractions, as they are left when their apostrophe is dropped or made a space.
STEMS = "ain aren couldn didn doesn don hadn hasn isn mustn needn shouldn wasn weren wouldn"
BARE_NEGATIONS = frozenset(
    [*STEMS.split(), *(f"{x}t" for x in STEMS.split()), "cant", "cannot", "havent", "wont"]
)


@cache
def function_words(language: str) -> frozenset[str]:
    """From our own list where there is one, since stopwords-iso's have such words as "work"."""
    path = OUR_LISTS / f"{language}.txt"
    listed = path.read_text("utf-8").split() if path.exists() else stopwordsiso.stopwords(language)
    words = {word.lower() for word in listed} | of_kind(NEGATIONS, (language,))
    if language == "en":
        words |= BARE_NEGATIONS
    return frozenset(folded(pl.Series(list(words), dtype=pl.String))) - {"r", "c"}


def of_kind(kind: dict[str, str], languages: tuple[str, ...]) -> set[str]:
    return {word for language in languages for word in kind.get(language, "").split()}


def is_stray(word: str) -> bool:
    """One character, in a script whose words have more."""
    return len(word) == 1 and not WORD_OF_ONE_CHARACTER.match(word)
