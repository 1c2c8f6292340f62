"""Learns a tokenizer and a vocabulary from a corpus's streams of words."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import polars as pl

from topicstrata.data.text import boilerplate
from topicstrata.data.text.counting import Counter
from topicstrata.data.text.forms import shown_forms
from topicstrata.data.text.languages import stop_words_in_use, with_other_languages
from topicstrata.data.text.phrases import Phrase, PhraseFinder
from topicstrata.data.text.settings import TextSettings
from topicstrata.data.text.spelling import MARKS, parts_of
from topicstrata.data.text.stop_lists import BARE_NEGATIONS, strays
from topicstrata.data.text.stream import Streams, among
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.data.text.vocabulary import VocabularyRule

SAMPLE_SIZE = 8_000_000  # Words in which passages and phrases are looked for, to bound memory.
LANGUAGE_SAMPLE = 300_000, 3000  # Words and documents.


class Learner:
    """Its steps go from words to entries, which are what the vocabulary lists.

    Attributes
    ----------
    train
        The streams to learn from.
    ignored
        Stop words, and all else that is left out on purpose.
    forms, phrases
        As the tokenizer will have them.
    """

    def __init__(self, train: Streams, tokenizer: Tokenizer, settings: TextSettings) -> None:
        words, sample = train.words, train.sample(*LANGUAGE_SAMPLE)
        if not settings.language:
            tokenizer = with_other_languages(tokenizer, sample, words)
        self.train, self.tokenizer, self.settings = train, tokenizer, settings
        self.dropped, self.kept = self._lower(settings.stop_words), self._lower(settings.keep_words)
        self.ignored = (stop_words_in_use(tokenizer, sample, words) | strays(words)) - self.kept
        self.rule = VocabularyRule(
            settings.min_documents, max_words=settings.max_words, keep_words=self.kept
        )
        self.least = self.rule.least(train.n_documents)
        self.forms: dict[str, str] = {}
        self.phrases: dict[tuple[str, ...], str] = {}

    def learn(self) -> tuple[Tokenizer, list[str], Streams | None]:
        """Also gives the streams without their repeated passages, if they have any."""
        fresh = None if self.settings.keep_repeated_lines else self._remove_boilerplate()
        self._split_rare_compounds()
        uses = self._join_forms()
        self._join_phrases(uses)
        entries = {*uses, *self.kept, *self.phrases.values()}
        candidates = [x for x in entries - self.ignored if x not in self.forms]
        counts, _ = Counter(self._tokenizer_of(entries), candidates).count_all(self.train)
        vocabulary = self.rule.select(counts, candidates)
        self.ignored.update(compress(candidates, self.rule.too_common(counts)))
        self.ignored.difference_update(vocabulary)
        return self._tokenizer_of(vocabulary), vocabulary, fresh

    def _lower(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(self.tokenizer.lower(pl.Series(list(words), dtype=pl.String))) - {""}

    def _remove_boilerplate(self) -> Streams | None:
        words = self.train.words
        fresh = boilerplate.removed(self.train, ~among(words, self.ignored), SAMPLE_SIZE)
        if fresh:
            # A word that only notices use is no subject, and is not an unknown word either.
            left = fresh.uses()
            only_there = (left < boilerplate.MIN_DOCUMENTS) & (self.train.uses() > 4 * left)
            self.ignored |= set(compress(words, only_there)) - self.kept - set(MARKS)
            self.train = fresh
        return fresh

    def _split_rare_compounds(self) -> None:
        """A frequent "wi-fi" is a word, but a rare "wifi-enabled" is two, as is "end.The"."""
        words = self.train.words
        frequent = compress(words, self.train.uses() >= max(self.least, 2))
        stop_words = self.ignored - set(MARKS)
        terms = {x for x in frequent if "." not in x or stop_words.isdisjoint(parts_of(x))}
        self.train = self.train.split_compounds(terms | self.ignored | self.dropped | self.kept)

    def _join_forms(self) -> dict[str, int]:
        """Gives the uses of each entry that is frequent enough."""
        uses = dict(zip(self.train.words, self.train.uses().tolist(), strict=True))
        self.ignored |= strays(uses) - self.kept
        uses = {x: n for x, n in uses.items() if n and x not in self.ignored and x not in MARKS}
        # The user's words stand for all their forms.
        named = dict.fromkeys(self.dropped, 2**40) | dict.fromkeys(self.kept, 2**41)
        self.forms = shown_forms(uses | named, self.tokenizer.languages, self.settings.lemmas)
        for word in named:
            self.forms.pop(word, None)
        for word, entry in self.forms.items():
            uses[entry] = uses.get(entry, 0) + uses.pop(word)
        if "en" in self.tokenizer.languages:
            self.forms |= dict.fromkeys(BARE_NEGATIONS - self.kept, "not")
        self.ignored |= self.dropped
        return {entry: n for entry, n in uses.items() if n >= min(self.least, 2)}

    def _join_phrases(self, uses: dict[str, int]) -> None:
        named = sorted(x for x in self.dropped | self.kept if " " in x)
        phrases = [Phrase(x, tuple(x.split()), 2**40) for x in named]
        if self.settings.phrases:
            numbering = self.train.numbering
            entries = numbering.of([self.forms.get(word, word) for word in numbering])
            words = self.train.words
            is_content = among(words, uses.keys() - self.ignored)[entries]
            finder = PhraseFinder(self.train.sample(SAMPLE_SIZE), words, entries, is_content)
            phrases += finder.phrases(self.tokenizer.languages, self.least)
        shown = [x.shown if x.shown in named else self._spelling(x, uses) for x in phrases]
        self.forms = {word: self.forms.get(entry, entry) for word, entry in self.forms.items()}
        for phrase, entry in zip(phrases, shown, strict=True):
            run = tuple(self.forms.get(word, word) for word in phrase.entries)
            self.phrases.setdefault(run, self.forms.get(entry, entry))

    def _spelling(self, phrase: Phrase, uses: dict[str, int]) -> str:
        """Makes one entry of "data set", "data-set" and "dataset", spelled as most people do."""
        closed, hyphened = (phrase.shown.replace(" ", joint) for joint in ("", "-"))
        if self.tokenizer.language == "zh" and not closed[0].isascii():
            return closed
        for twin in (self.forms.get(word, word) for word in (closed, hyphened)):
            if twin in uses and twin not in self.kept:
                if uses[twin] >= phrase.uses:
                    return twin
                self.forms[twin] = phrase.shown
        return phrase.shown

    def _tokenizer_of(self, entries: Iterable[str]) -> Tokenizer:
        """With only what bears on these entries. Any other phrase gives its words back."""
        wanted = {*entries, *self.ignored}
        phrases = [(entry, *run) for run, entry in self.phrases.items() if entry in wanted]
        wanted.update(*phrases)
        return replace(
            self.tokenizer,
            forms={word: entry for word, entry in self.forms.items() if entry in wanted},
            phrases=tuple(phrases),
            ignored=tuple(sorted(self.ignored - strays(self.ignored))),
        )
