"""Names for topics, from the words and phrases that their documents share.

A term is worth its F1 as a test for the topic. With an encoder, the worthiest terms are then
ranked by how near they bring the name to the topic's documents, and how far from its siblings'.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.support.arrays import document_frequency, unit_rows
from topicstrata.taxonomy.terms import MIN_DOCUMENTS, Terms, incidence

MAX_TERMS, MAX_TOKENS = 4, 6  # In a name.
MIN_WORTH, MIN_USE = 0.05, 0.07  # A term's worth and documents, against those of the best.
N_CANDIDATES = 30
N_ENCODED = 8  # Of a leaf's candidates. A parent has all of its own encoded.
MIN_JOINED = 0.4  # The share of its rarer word's documents at which a phrase replaces its words.
COHESION = 0.8  # A phrase has its words' worth, times this power of its share of their documents.
CONTRAST, SHARPNESS, TRUST_IN_WORDS = 0.5, 10, 0.3  # With an encoder.
SAMPLE_DOCUMENTS, SAMPLE_PER_LEAF = 30_000, 50
SAMPLE_SIZE = 3_000_000  # Characters of excerpts, and counts that are not zero.
# English words that can tell topics apart, but tell a reader little.
VAGUE = frozenset(
    """able best come find give go going good help know like long look looking make need new people
    possible problem put question right said say see show take tell thing things think time try
    trying use used using want way well work""".split()  # noqa: SIM905
)
VAGUE_WORTH = 0.3


class Candidate(NamedTuple):
    text: str
    length: int
    words: frozenset[int]
    worth: float  # Against the topic's best.
    n_documents: float
    is_compact: bool


def name_topics(
    corpus: Corpus,
    members: np.ndarray,
    parents: np.ndarray,
    top_words: list[list[str]],
    encode: Callable[[list[str]], np.ndarray] | None = None,
) -> list[str]:
    """A name for each topic, different from its siblings'.

    Parameters
    ----------
    members
        (n_documents, n_levels) each document's topics, numbered through all levels, or -1.
    parents
        (n_topics,) with -1 at the top level.
    top_words
        Each topic's, for those whose documents share no term.
    encode
        From phrases to vectors like the corpus's own.
    """
    n_with = document_frequency(corpus.counts)
    shared = {corpus.vocabulary[word] for word in np.flatnonzero(n_with > 1)}
    chosen = _sample(corpus, members[:, -1])
    corpus, members = corpus.select(chosen), members[chosen]
    rows, levels = np.nonzero(members >= 0)
    held = incidence(members[rows, levels], rows, len(parents), len(corpus))
    terms = Terms.of(corpus)
    shortlists = _shortlists(terms, held, parents)
    reader = None
    if encode and corpus.document_vectors is not None:
        shortlists = [x if t in parents else x[:N_ENCODED] for t, x in enumerate(shortlists)]
        reader = _Reader(encode, shortlists, held @ corpus.document_vectors, parents)
    names: dict[tuple[int, frozenset[str]], str] = {}
    for topic, shortlist in enumerate(shortlists):
        parts = [term.text for term in _compose(shortlist, terms.spellings, topic, reader)]
        spare = [word for word in top_words[topic] if word in shared]
        parts = parts or spare[:MAX_TERMS] or ["other"]
        spare = [word for word in spare if word.lower() not in " ".join(parts).lower()]
        while (parents[topic], frozenset(parts)) in names:
            parts.append(spare.pop(0) if spare else str(topic))
        names[parents[topic], frozenset(parts)] = ", ".join(parts)
    return list(names.values())


def _sample(corpus: Corpus, leaves: np.ndarray) -> np.ndarray:
    """A mask of enough documents, in which small topics keep theirs."""
    excerpts = [""] if corpus.excerpts is None else corpus.excerpts[:: len(corpus) // 1000 + 1]
    size = 1 + np.mean(list(map(len, excerpts))) + corpus.counts.nnz / len(corpus)
    wanted = min(SAMPLE_DOCUMENTS, SAMPLE_SIZE / size)
    chance = np.maximum(wanted / len(corpus), SAMPLE_PER_LEAF / np.bincount(leaves + 1)[leaves + 1])
    return np.random.default_rng(0).random(len(corpus)) < chance


def _shortlists(terms: Terms, held: sparse.csr_array, parents: np.ndarray) -> list[list[Candidate]]:
    """Each topic's worthiest terms, in order. `held` is (n_topics, n_documents)."""
    inside, sizes, overall = held @ terms.found, held.sum(1), terms.found.sum(0)
    has = terms.found.sign()
    is_shared = sparse.csr_array((held @ has > 1) * (has.sum(0) >= MIN_DOCUMENTS))
    is_shared.eliminate_zeros()
    clarity = np.array(list(map(_clarity, terms.spellings[: terms.words.shape[1]])))
    shortlists = []
    for topic, parent in enumerate(parents):
        seen = np.sort(is_shared[[topic]].indices)
        counts, uses = inside[[topic]].toarray()[0, seen], overall[seen]
        hits = counts - uses * sizes[topic] / held.shape[1] - 0.5  # Beyond chance.
        if parent >= 0:  # A term must tell the topic from its siblings, and from all the rest.
            uses = np.sqrt(uses * inside[[parent]].toarray()[0, seen])
        f1 = 2 * np.maximum(hits, 0) / (sizes[topic] + uses)
        shortlists.append(_worthiest(terms, seen, counts, f1, clarity) if f1.any() else [])
    return shortlists


def _clarity(word: str) -> float:
    """One Chinese character seldom means much alone."""
    return VAGUE_WORTH if word.lower() in VAGUE or (len(word) == 1 and not word.isascii()) else 1


def _worthiest(
    terms: Terms, seen: np.ndarray, counts: np.ndarray, f1: np.ndarray, clarity: np.ndarray
) -> list[Candidate]:
    """Of the terms `seen` in a topic, with one wording for each set of words."""
    by_word, is_word = np.zeros(len(clarity)), seen < len(clarity)
    by_word[seen[is_word]] = (f1 / counts**COHESION)[is_word]
    worth = terms.words[seen] @ (by_word * clarity) * counts**COHESION
    # "Where are you from" is the name only of a topic that has no better.
    is_compact, lengths = terms.is_compact[seen], terms.lengths[seen]
    is_best = (f1 > f1[is_compact].max(initial=0)) & (lengths > 2)
    worth = np.where(is_compact, worth, is_best * np.maximum(worth, f1 * lengths**0.2))
    worth *= counts >= MIN_USE * counts[worth.argmax()]
    ranked = np.argsort(-worth, kind="stable")[: 2 * N_CANDIDATES]
    distinct: dict[frozenset[int], Candidate] = {}
    for i in ranked[worth[ranked] > 0]:
        text, words, share = (
            terms.spellings[seen[i]],
            terms.words_in(seen[i]),
            worth[i] / worth.max(),
        )
        distinct.setdefault(
            words, Candidate(text, lengths[i], words, share, counts[i], is_compact[i])
        )
    return list(distinct.values())[:N_CANDIDATES]


class _Reader:
    """Says how well a name points to its topic. A name's vector is the sum of its terms'."""

    def __init__(
        self,
        encode: Callable[[list[str]], np.ndarray],
        shortlists: list[list[Candidate]],
        sums: np.ndarray,
        parents: np.ndarray,
    ) -> None:
        lengths = {term.text: term.length for shortlist in shortlists for term in shortlist}
        vectors = zip(lengths.items(), encode(list(lengths)), strict=True)
        self.vectors = {text: length**0.5 * vector for (text, length), vector in vectors}
        self.centres, self.parents = unit_rows(sums), parents

    def scores(self, topic: int, name: list[Candidate], options: list[Candidate]) -> np.ndarray:
        so_far = sum(self.vectors[term.text] for term in name)
        names = unit_rows(so_far + np.stack([self.vectors[term.text] for term in options]))
        is_rival = (self.parents == self.parents[topic]) & (np.arange(len(self.parents)) != topic)
        rivals = np.exp(SHARPNESS * names @ self.centres[is_rival].T).sum(1)
        return names @ self.centres[topic] - CONTRAST * np.log1p(rivals) / SHARPNESS


def _compose(
    shortlist: list[Candidate], words: list[str], topic: int, reader: _Reader | None
) -> list[Candidate]:
    """Add the best term that says something new, while there is room."""
    name: list[Candidate] = []
    options = [term for term in shortlist if term.worth >= MIN_WORTH]
    while options and len(name) < MAX_TERMS:
        scores = np.array([term.worth for term in options])
        if reader:
            scores = reader.scores(topic, name, options) + TRUST_IN_WORDS * scores / (1 + len(name))
        best = options[scores.argmax()]
        name = _joined([*name, best], shortlist)
        room = MAX_TOKENS - sum(term.length for term in name)
        options = [
            term
            for term in options
            if term.length <= room
            and term.is_compact
            and not any(_are_alike(words[x], words[y]) for x in term.words for y in best.words)
        ]
    return name


def _joined(name: list[Candidate], shortlist: list[Candidate]) -> list[Candidate]:
    """With "credit card" in place of "card, credit", if the topic's documents mostly say so."""
    *earlier, last = name
    room = MAX_TOKENS - sum(term.length for term in name)
    for place, term in enumerate(earlier):
        for phrase in shortlist:
            if (
                phrase.is_compact
                and phrase.words == term.words | last.words
                and phrase.length <= room + term.length + last.length
                and phrase.n_documents >= MIN_JOINED * min(term.n_documents, last.n_documents)
            ):
                return [*earlier[:place], phrase, *earlier[place + 1 :]]
    return name


def _are_alike(one: str, other: str) -> bool:
    """
    >>> _are_alike("israel", "israeli"), _are_alike("sale", "forsale"), _are_alike("car", "card")
    (True, True, False)
    """
    short, long = sorted([one.lower(), other.lower()], key=len)
    stem = short[: max(5, len(short) - 2)]
    return short == long or (len(short) >= 4 and (long.startswith(stem) or long.endswith(short)))
