"""Streams of words to counts of a vocabulary's entries."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, repeat

import numpy as np
import polars as pl
from scipy import sparse

from topicstrata.data.text.spelling import END, MARKS, PAUSE
from topicstrata.data.text.stop_lists import strays
from topicstrata.data.text.stream import Numbering, Streams, documents_of, scan
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.support.arrays import joined

FIRST = len(MARKS)  # The number of a vocabulary's first entry.

Counted = tuple[sparse.csr_array, np.ndarray]  # The counts, and each document's unknown words.


class Runs:
    """Finds given runs of numbers in a stream."""

    def __init__(self, runs: list[list[int]], n_numbers: int) -> None:
        self.lengths = np.array(list(map(len, runs)), int)
        self.steps = []  # A trie: each step leads from a node and a number to the next node.
        self.n_numbers = n_numbers
        self.is_first = np.zeros(n_numbers, bool)
        nodes = np.array([run[0] for run in runs], np.int64)
        self.is_first[nodes] = True
        for depth in range(1, self.lengths.max(initial=0)):
            live = np.flatnonzero(self.lengths > depth)
            keys = nodes[live] * n_numbers + [runs[i][depth] for i in live]
            keys, nodes[live] = np.unique(keys, return_inverse=True)
            ending = np.full(len(keys), -1)
            complete = np.flatnonzero(self.lengths == depth + 1)
            ending[nodes[complete]] = complete
            self.steps.append((keys, ending))

    def matches(self, stream: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each match starts, and which run it is."""
        starts = np.flatnonzero(self.is_first[stream])
        nodes = stream[starts].astype(np.int64)
        found = [np.empty((2, 0), int)]
        for depth, (keys, ending) in enumerate(self.steps, 1):
            wanted = nodes * self.n_numbers + stream[starts + depth]  # No run goes past an END.
            nodes = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            goes_on = keys[nodes] == wanted
            starts, nodes = starts[goes_on], nodes[goes_on]
            found.append(np.stack([starts, ending[nodes]])[:, ending[nodes] >= 0])
        starts, runs = np.hstack(found)
        return starts, runs

    def merged(self, stream: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """With each run as its number, then pauses. Of two that overlap, the first listed wins."""
        starts, runs = self.matches(stream)
        lengths = self.lengths[runs]
        match = np.repeat(np.arange(len(runs)), lengths)
        places = starts[match] + np.arange(len(match)) - (lengths.cumsum() - lengths)[match]
        winner = np.full(len(stream), len(self.lengths), np.int32)
        np.minimum.at(winner, places, runs[match].astype(np.int32))
        wins = np.bincount(match, winner[places] != runs[match], len(runs)) == 0
        stream = stream.copy()
        stream[places[wins[match]]] = PAUSE
        stream[starts[wins]] = numbers[runs[wins]]
        return stream


class Counter:
    """Counts a vocabulary's entries as a tokenizer says. It is slow to make and quick to use."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: Sequence[str]) -> None:
        self.tokenizer, self.size = tokenizer, len(vocabulary)
        self.is_foreign = tokenizer.style == "terms" and tokenizer.phrases is None
        numbers = dict(zip(vocabulary, count(FIRST))) | Numbering()  # A mark is never an entry.
        if self.is_foreign:
            phrases = self._spell_out(vocabulary, numbers)
        else:
            phrases = [(run, entry) for entry, *run in tokenizer.phrases or ()]
        ignored = set(tokenizer.function_words if tokenizer.ignored is None else tokenizer.ignored)
        # Further numbers are for the words of phrases, then for any ignored or unknown word.
        others = {x for run, entry in phrases for x in (*run, entry) if x not in numbers}
        self.skipped = FIRST + self.size + len(others)
        self.unknown = self.skipped + 1
        numbers.update(zip(others, count(FIRST + self.size)))
        self.is_unknown = np.arange(self.unknown + 1) == self.unknown
        self.is_unknown[[numbers[x] for x in others - ignored - strays(others)]] = True
        self.runs = Runs([[numbers[x] for x in run] for run, _ in phrases], self.unknown + 1)
        self.phrase_numbers = np.array([numbers[entry] for _, entry in phrases], np.int32)
        self.numbers = dict.fromkeys(ignored, self.skipped) | numbers
        self.numbers |= {x: self.numbers.get(y, self.unknown) for x, y in tokenizer.forms.items()}

    def _spell_out(
        self, vocabulary: Sequence[str], numbers: dict[str, int]
    ) -> list[tuple[list[str], str]]:
        """The entries that are several words in a text. The others get their spellings numbered."""
        lowered = self.tokenizer.lower(pl.Series(vocabulary, dtype=pl.String)).to_list()
        for spelled, entry in zip(lowered, vocabulary, strict=True):
            numbers.setdefault(spelled, numbers[entry])
        entries = [entry for entry in vocabulary if not entry.isalnum()]
        numbering = Numbering()
        stream = scan([entry.replace("_", " ") for entry in entries], self.tokenizer, numbering)
        words = list(numbering)
        runs = np.split(stream, np.flatnonzero(stream == END) + 1)[:-1]
        return [
            ([words[number] for number in run[:-1]], entry)
            for run, entry in zip(runs, entries, strict=True)
            if len(run) > 2 and run[:-1].min() >= FIRST
        ]

    def count_all(self, streams: Streams) -> Counted:
        return self.stacked(self.count_blocks(streams))

    def count_blocks(self, streams: Streams) -> Iterator[Counted]:
        """A compound that is not known counts as its parts."""
        if self.tokenizer.style == "terms":
            streams = streams.split_compounds(self.numbers)
        words = streams.words
        numbers = np.fromiter(map(self.numbers.get, words, repeat(self.unknown)), np.int32)
        skipped = (word for word in strays(words) if word not in self.numbers)
        numbers[streams.numbering.of(skipped)] = self.skipped
        return (self._count(numbers[block]) for block in streams.reported("Counting words"))

    def stacked(self, parts: Iterable[Counted]) -> Counted:
        empty = sparse.csr_array((0, self.size), dtype=np.float32), np.empty(0, np.int32)
        values, words, lengths, unknown = joined(
            (x.data, x.indices, np.diff(x.indptr), unknown) for x, unknown in chain([empty], parts)
        )
        bounds = np.zeros(len(lengths) + 1, np.int32 if len(words) < 2**31 else np.int64)
        lengths.cumsum(out=bounds[1:])
        return sparse.csr_array((values, words, bounds), (len(lengths), self.size)), unknown

    def _count(self, stream: np.ndarray) -> Counted:
        if len(self.phrase_numbers) and not self.is_foreign:
            stream = self.runs.merged(stream, self.phrase_numbers)
        ends = np.flatnonzero(stream == END)
        unknown = np.diff(np.searchsorted(np.flatnonzero(self.is_unknown[stream]), ends), prepend=0)
        places = np.flatnonzero((stream >= FIRST) & (stream < FIRST + self.size))
        bounds = np.append(0, np.searchsorted(places, ends)).astype(np.int32)
        ones, shape = np.ones(len(places), np.float32), (len(ends), self.size)
        counts = sparse.csr_array((ones, stream[places] - FIRST, bounds), shape)
        counts.sum_duplicates()
        if len(self.phrase_numbers) and self.is_foreign:
            # As CountVectorizer does, which takes out stop words and punctuation first.
            stream = stream[(stream == END) | ((stream >= FIRST) & (stream != self.skipped))]
            starts, runs = self.runs.matches(stream)
            at = documents_of(stream)[starts], self.phrase_numbers[runs] - FIRST
            counts += sparse.csr_array((np.ones(len(runs), np.float32), at), shape)
        return counts, unknown.astype(np.int32)
