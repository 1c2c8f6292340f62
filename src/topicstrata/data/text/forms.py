"""Which words are forms of one word. It is shown in the form that the corpus uses most."""

import re
from collections import defaultdict
from collections.abc import Callable

# Affixes that the dictionaries lack: a new word's plural, Korean's particles, Arabic's article.
AFFIXES = {
    "en": re.compile(r"(.{2,}[^su])s"),
    "ko": re.compile(r"([가-힣]+?)들?(?:에서는?|으로|에게|까지|부터|[이가은는을를의에도와과로])"),
    "ar": re.compile(r"[وب]?ال(.{3,})"),
}


def shown_forms(uses: dict[str, int], languages: tuple[str, ...], lemmas: bool) -> dict[str, str]:
    """The commonest form of each word, from how often each is used.

    >>> shown_forms({"phone": 2, "phones": 5, "wifi": 1, "wi-fi": 3}, ("en",), True)
    {'phones': 'phones', 'phone': 'phones', 'wi-fi': 'wi-fi', 'wifi': 'wi-fi'}
    """
    lemma_of = _lemmatizer(uses, languages) if lemmas else str
    groups = defaultdict(list)
    for word in sorted(sorted(uses), key=uses.__getitem__, reverse=True):
        if "-" in word and lemmas:
            head, _, last = word.rpartition("-")
            key = lemma_of(head.replace("-", "") + lemma_of(last))
        else:
            key = lemma_of(word)
        if key[0] == "ı":  # "Istanbul" in Turkish, typed without its dot.
            key = f"i{key[1:]}"
        groups[key].append(word)
    return {word: group[0] for group in groups.values() for word in group}


def _lemmatizer(uses: dict[str, int], languages: tuple[str, ...]) -> Callable[[str], str]:
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    codes = [{"no": "nb", "hr": "hbs"}.get(code, code) for code in languages]
    lookups = [
        DEFAULT_DICTIONARY_FACTORY.get_dictionary(code).get
        for code in codes
        if code in SUPPORTED_LANGUAGES
    ]
    affixes = [AFFIXES[code] for code in languages if code in AFFIXES]
    has_capitals = "de" in languages

    def listed(word: str) -> str | None:
        for lookup in lookups:
            if lemma := lookup(word) or (has_capitals and lookup(word.capitalize())):
                return lemma.lower()
        return None

    def lemma_of(word: str) -> str:
        lemma = listed(word)
        for affix in affixes if lemma is None or "ar" in languages else ():
            if (found := affix.fullmatch(word)) and _is_stem(found[1], word, uses):
                return listed(found[1]) or found[1]
        if lemma is None or lemma == word:
            return word
        return listed(lemma) or lemma  # "meetings" leads to "meeting", and that to "meet".

    return lemma_of


def _is_stem(stem: str, word: str, uses: dict[str, int]) -> bool:
    """The corpus must use it, unless it is Korean of two syllables, which is seldom left bare."""
    return 10 * uses.get(stem, 0) >= uses.get(word, 1) or (len(stem) > 1 and stem >= "가")
