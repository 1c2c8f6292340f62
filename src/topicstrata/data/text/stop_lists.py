"""Each language's function words: articles, pronouns, auxiliaries, prepositions and the like."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import polars as pl
import stopwordsiso

from topicstrata.data.text.spelling import folded

OUR_LISTS = Path(__file__).with_name("stop_words")
LANGUAGES = ("en", *sorted(stopwordsiso.langs() - {"en"}))  # English wins a tie.
WORD_OF_ONE_CHARACTER = re.compile("[rc\u3400-\u9fff\uac00-\ud7a3]")  # Han and Hangul

# The function words that can be part of a phrase.
KINDS = {
    "negation": {
        **{"en": "not no never", "de": "nicht kein keine keinen nie", "nl": "niet geen nooit"},
        **{"fr": "pas jamais aucun aucune", "es": "no nunca", "it": "non mai", "pt": "não nunca"},
        **{"sv": "inte", "da": "ikke", "no": "ikke", "pl": "nie", "ru": "не нет"},
        **{"id": "tidak", "vi": "không", "zh": "不 没 没有"},
    },
    "degree": {  # It may stand between a negation and the word that is negated.
        "en": "very so too really even that quite always as a be been",
        **{"de": "sehr so mehr zu ganz wirklich", "nl": "erg zo meer echt", "ru": "очень"},
        **{"fr": "très trop si de vraiment", "es": "muy tan es me lo se"},
        **{"it": "molto è lo si mi", "pt": "muito tão é"},
    },
    "link": {"en": "of to", "fr": "de du à", "es": "de del", "it": "di del", "pt": "de do da"},
    "particle": {"en": "up down off out"},
    # A question word says little alone, but "how long" and "how much" are what a request asks.
    "question": {"en": "how what", "de": "wie", "nl": "hoe"},
    "amount": {"en": "much many often soon", "de": "viel viele oft", "nl": "veel vaak"},
}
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
    words = {word.lower() for word in listed} | of_kind("negation", (language,))
    if language == "en":
        words |= BARE_NEGATIONS
    return frozenset(folded(pl.Series(list(words), dtype=pl.String))) - {"r", "c"}


def of_kind(kind: str, languages: tuple[str, ...]) -> set[str]:
    return {word for language in languages for word in KINDS[kind].get(language, "").split()}


def strays(words: Iterable[str]) -> set[str]:
    """Those of one character, in a script whose words have more."""
    return {word for word in words if len(word) == 1 and not WORD_OF_ONE_CHARACTER.match(word)}
