"""Which words are forms of one word. It is shown in the form that the corpus uses most."""

import re
from collections import defaultdict

from topicstrata.data.text.stop_lists import function_words

# Affixes that the dictionaries lack: a new word's plural, Korean's particles, Arabic's article.
AFFIXES = {
    "en": r"(.{2,}[^su])s",
    "ko": r"([가-힣]+?)들?(?:에서는?|으로|에게|까지|부터|[이가은는을를의에도와과로])",
    "ar": r"[وب]?ال(.{3,})",
}
DICTIONARY_CODES = {"no": "nb", "hr": "hbs"}


def shown_forms(uses: dict[str, int], languages: tuple[str, ...], lemmas: bool) -> dict[str, str]:
    """The commonest form of each word that is not that form itself.

    >>> shown_forms({"phone": 2, "phones": 5, "wifi": 1, "wi-fi": 3}, ("en",), True)
    {'phone': 'phones', 'wifi': 'wi-fi'}
    """
    lemma_of = Lemmas(uses, languages).of if lemmas else str
    groups = defaultdict(list)
    for word in uses:
        head, _, last = word.rpartition("-") if lemmas else ("", "", word)
        key = lemma_of(head.replace("-", "") + lemma_of(last) if head else word)
        groups[f"i{key[1:]}" if key[0] == "ı" else key].append(word)  # "Istanbul" is "İstanbul".
    forms: dict[str, str] = {}
    for group in groups.values():
        if len(group) > 1:
            shown, *others = sorted(group, key=lambda word: (-uses[word], word))
            forms |= dict.fromkeys(others, shown)
    return forms


class Lemmas:
    """From simplemma's dictionaries alone. Its rules would take names apart, and are slow."""

    def __init__(self, uses: dict[str, int], languages: tuple[str, ...]) -> None:
        from simplemma.strategies.dictionaries import dictionary_factory

        factory = dictionary_factory.DEFAULT_DICTIONARY_FACTORY
        codes = [DICTIONARY_CODES.get(code, code) for code in languages]
        listed = [code for code in codes if code in dictionary_factory.SUPPORTED_LANGUAGES]
        self.dictionaries = [factory.get_dictionary(code) for code in listed]
        self.affixes = [re.compile(AFFIXES[code]) for code in languages if code in AFFIXES]
        self.function_words = frozenset().union(*map(function_words, languages))
        self.uses = uses

    def of(self, word: str) -> str:
        lemma = self._listed(word)
        for affix in self.affixes if lemma is None or not word.isascii() else ():
            if (found := affix.fullmatch(word)) and self._is_stem(found[1], word):
                return self._listed(found[1]) or found[1]
        if lemma is None or lemma == word:
            return word
        if lemma in self.function_words or (len(word) < 3 and word.isascii()):
            return word  # Or else "AI" and "beings" would meet in "be".
        # "meetings" leads to "meeting" and that to "meet", but "founded" not on to "find".
        further = self._listed(lemma) or lemma
        return further if further[:3] == lemma[:3] else lemma

    def _listed(self, word: str) -> str | None:
        """German's nouns and English's "Germans" lead to their lemmas only with a capital."""
        for dictionary in self.dictionaries:
            lemma = dictionary.get(word)
            if lemma is None or lemma == word:
                lemma = dictionary.get(word.capitalize()) or lemma
            if lemma:
                return lemma.lower()
        return None

    def _is_stem(self, stem: str, word: str) -> bool:
        """The corpus must use it, unless it is Korean of two syllables, which is seldom bare."""
        is_korean = len(stem) > 1 and stem >= "가"
        return is_korean or 10 * self.uses.get(stem, 0) >= min(self.uses.get(word, 1), 100)
