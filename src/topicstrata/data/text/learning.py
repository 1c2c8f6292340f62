"""Learns a tokenizer and a vocabulary from a corpus's streams of words."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, compress

import numpy as np
import polars as pl

from topicstrata.data.text.boilerplate import Boilerplate
from topicstrata.data.text.counting import FIRST, Counter, parts_of
from topicstrata.data.text.forms import shown_forms
from topicstrata.data.text.languages import stop_words_in_use, with_other_languages
from topicstrata.data.text.phrases import Phrase, PhraseFinder
from topicstrata.data.text.settings import TextSettings
from topicstrata.data.text.spelling import MARKS
from topicstrata.data.text.stop_lists import BARE_NEGATIONS, is_stray
from topicstrata.data.text.stream import Numbering, Streams, among, expand
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.data.text.vocabulary import VocabularyRule

SAMPLE_SIZE = 8_000_000  # Words in which passages and phrases are looked for, to bound memory.
LANGUAGE_SAMPLE_SIZE = 300_000


def learn(
    streams: Streams, chosen: np.ndarray, tokenizer: Tokenizer, settings: TextSettings
) -> tuple[Tokenizer, list[str], Streams]:
    """From the documents of a mask. Also gives the streams without their repeated passages."""
    words = list(streams.numbering)
    sample = streams.select(chosen).sample(LANGUAGE_SAMPLE_SIZE)
    if not settings.language:
        tokenizer = with_other_languages(tokenizer, sample, words)
    dropped, kept = (_spelled(x, tokenizer) for x in (settings.stop_words, settings.keep_words))
    stop_words = (stop_words_in_use(tokenizer, sample, words) | {*filter(is_stray, words)}) - kept

    fresh = streams
    if not settings.keep_repeated_lines:
        sample = streams.select(chosen).sample(SAMPLE_SIZE)
        boilerplate = Boilerplate(sample, words, ~among(words, stop_words))
        if len(boilerplate.passages):
            fresh = replace(
                streams, blocks=boilerplate.removed(streams.blocks, streams.by_block(chosen))
            )

    rule = VocabularyRule(settings.min_documents, max_words=settings.max_words, keep_words=kept)
    least = rule.least(int(chosen.sum()))
    train = _without_rare_compounds(fresh.select(chosen), max(least, 2), stop_words, dropped | kept)
    words = list(train.numbering)
    stop_words |= {*filter(is_stray, words)} - kept
    uses = {
        x: n for x, n in zip(words, train.uses().tolist(), strict=True) if n and x not in stop_words
    }
    for word in chain(MARKS, kept):
        uses.pop(word, None)
    forms = shown_forms(dict.fromkeys(dropped, 0) | uses, tokenizer.languages, settings.lemmas)
    dropped |= {forms[word] for word in dropped}
    if "en" in tokenizer.languages:
        forms |= dict.fromkeys(BARE_NEGATIONS - kept, "not")
    stop_words |= dropped

    phrases = [(_entries(x, forms), x) for x in sorted(dropped | kept) if " " in x]
    if settings.phrases:
        sample = train.sample(SAMPLE_SIZE)
        shown = train.numbering.of(forms.get(word, word) for word in words)
        is_content = ~among(list(train.numbering), chain(MARKS, stop_words))[shown]
        finder = PhraseFinder(sample, list(train.numbering), shown, is_content)
        phrases += _with_compounds(finder.phrases(tokenizer.languages, least), forms)
    phrases = list(dict(reversed(phrases)).items())[::-1]  # The user's come before ours.

    forms = {word: entry for word, entry in forms.items() if word != entry}
    entries = {forms.get(x, x) for x in uses} | kept | {entry for _, entry in phrases}
    candidates = sorted(entries - stop_words)
    tokenizer = replace(tokenizer, forms=forms, phrases=tuple(phrases), ignored=tuple(stop_words))
    counts, _ = Counter(tokenizer, candidates).count_all(train)
    vocabulary = rule.select(counts, candidates)

    is_common = (
        np.bincount(counts.indices, minlength=len(candidates)) > rule.max_share * counts.shape[0]
    )
    stop_words |= set(compress(candidates, is_common))
    if fresh is not streams:  # The words of a notice are not unknown ones.
        is_repeated = streams.uses() > 2 * fresh.uses()
        stop_words |= {forms.get(x, x) for x in compress(streams.numbering, is_repeated)}
    return _trimmed(tokenizer, set(vocabulary), stop_words), vocabulary, fresh


def _spelled(words: Iterable[str], tokenizer: Tokenizer) -> frozenset[str]:
    return frozenset(tokenizer.lower(pl.Series(list(words), dtype=pl.String))) - {""}


def _entries(phrase: str, forms: dict[str, str]) -> str:
    return " ".join(forms.get(word, word) for word in phrase.split())


def _without_rare_compounds(
    streams: Streams, least: int, stop_words: set[str], named: frozenset[str]
) -> Streams:
    """ "wi-fi" is a word, but "wifi-enabled" and "end.The" are likely to be two."""
    numbering = Numbering(list(streams.numbering)[FIRST:])
    lists = []
    for word, n in zip(streams.numbering, streams.uses().tolist(), strict=True):
        parts = parts_of(word)
        is_slip = "." in word and any(len(x) > 1 and x in stop_words for x in parts)
        is_word = (n >= least and not is_slip) or word in named or word in stop_words
        lists.append([word] if is_word else parts)
    values, bounds = numbering.of(chain.from_iterable(lists)), np.cumsum([0, *map(len, lists)])
    return Streams([expand(block, values, bounds) for block in streams.blocks], numbering)


def _with_compounds(phrases: list[Phrase], forms: dict[str, str]) -> list[Phrase]:
    """Makes one entry of "real time" and "real-time"."""
    twins = {forms.get(x.replace(" ", "-")): x for _, x in phrases}
    for word, entry in forms.items():
        if entry in twins and "-" in entry:
            forms[word] = twins[entry]
    return [
        (" ".join(x), shown)
        for run, shown in phrases
        if " " not in "".join(x := [forms.get(y, y) for y in run.split()])
    ]


def _trimmed(tokenizer: Tokenizer, vocabulary: set[str], ignored: set[str]) -> Tokenizer:
    """With only what bears on the vocabulary. A phrase that it lacks gives its words back."""
    wanted = vocabulary | ignored
    phrases = tuple((run, entry) for run, entry in tokenizer.phrases or () if entry in wanted)
    wanted.update(word for run, _ in phrases for word in run.split())
    forms = {word: entry for word, entry in tokenizer.forms.items() if entry in wanted}
    ignored = {word for word in ignored - vocabulary if not is_stray(word) or word in "rc"}
    return replace(tokenizer, forms=forms, phrases=phrases, ignored=tuple(sorted(ignored)))
