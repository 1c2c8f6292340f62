"""What names are made of: the vocabulary's words, and phrases that several documents share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.data.text.spelling import HAN, segmented
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.support.spool import Column

LONGEST_PHRASE = 4  # Tokens.
MIN_DOCUMENTS = 3  # That must have a term, or it might be someone's private text.
WORDS_PER_MENTION = 200  # A longer document needs more mentions to be about a term.
# An address, a tag, a word as it is written ("Wi-Fi", ".NET", "C++", "what's"), or a mark.
TOKEN = r"[\w.+-]*(?:://|@)\S*|<[^<>\s]+>|&#?\w+;|\B\.(?i:net)\b|\w+(?:[-'’.&]\w+)*[+#]*|\S"


@dataclass(frozen=True)
class Terms:
    """Single words come first, in the order of the columns of `words`, and then phrases.

    Attributes
    ----------
    spellings, lengths
        Each term as it is mostly written, and its number of tokens.
    words
        (n_terms, n_words) the words in each term, other than function words.
    is_compact
        (n_terms,) true of "book a flight", and false of "where are you from".
    found
        (n_documents, n_terms) how far a document is about the term, from 0 to 1. A phrase that
        the vocabulary lacks is looked for only in the excerpts.
    """

    spellings: list[str]
    lengths: np.ndarray
    words: sparse.csr_array
    is_compact: np.ndarray
    found: sparse.csr_array

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        entries = [entry.split() or [entry] for entry in corpus.vocabulary]
        numbers, entry_words = _words_of(entries, corpus.tokenizer)
        n, counts = len(numbers), corpus.without_repeats().counts
        lengths = np.array(list(map(len, entries)))
        listed = np.flatnonzero(lengths > 1)
        written = [[word] for word in numbers] + [entries[row] for row in listed]
        words = sparse.vstack([sparse.eye_array(n, dtype=np.float32), entry_words[listed]])
        found = sparse.hstack([counts @ entry_words, counts[:, listed]])
        blocks = [(words, np.ones(len(written), bool), found)]
        if corpus.excerpts is not None:
            text = _Excerpts(corpus.excerpts, corpus.tokenizer, numbers)
            written = [[text.casings.get(word, word) for word in term] for term in written]
            for tokens, spellings, found in text.phrases():
                written += spellings
                is_word = (held := text.words[tokens]) >= 0
                words = incidence(np.nonzero(is_word)[0], held[is_word], len(held), n)
                is_compact = is_word[:, [0, -1]].all(1) & ((~is_word).sum(1) <= 1)
                blocks.append((words, is_compact, found))
        words, is_compact, found = zip(*blocks, strict=True)
        texts = list(map(" ".join, written))
        if corpus.tokenizer.language == "zh":
            texts = pl.Series(texts).str.replace_all(rf" ?({HAN}) ?", "$1").to_list()
        # The vocabulary's phrases take the excerpts' casing, which comes later.
        cased = {text.lower(): text for text in texts}
        needed = np.maximum(counts.sum(1) / WORDS_PER_MENTION, 1)
        about = (sparse.diags_array(1 / needed) @ sparse.hstack(found, "csr")).minimum(1)
        return cls(
            [cased[text.lower()] for text in texts],
            np.array(list(map(len, written))),
            sparse.vstack(words, "csr"),
            np.concatenate(is_compact),
            about,
        )

    def words_in(self, term: int) -> frozenset[int]:
        start, stop = self.words.indptr[term : term + 2]
        return frozenset(self.words.indices[start:stop].tolist())


def _words_of(
    entries: list[list[str]], tokenizer: Tokenizer
) -> tuple[dict[str, int], sparse.csr_array]:
    """The words that a vocabulary's entries are made of, numbered, and those of each entry."""
    numbers: dict[str, int] = {}
    function_words = tokenizer.function_words
    pairs = [
        (row, numbers.setdefault(tokenizer.forms.get(word, word), len(numbers)))
        for row, entry in enumerate(entries)
        for word in entry
        if len(entry) == 1 or word not in function_words
    ]
    rows, columns = np.transpose(pairs)
    return numbers, incidence(rows, columns, len(entries), len(numbers))


class _Excerpts:
    """All the excerpts as one stream of tokens, which are numbered without regard to case."""

    def __init__(self, excerpts: Column, tokenizer: Tokenizer, numbers: dict[str, int]) -> None:
        text = pl.col("text")
        sentences = (
            pl.DataFrame({"text": pl.Series(excerpts.tolist(), dtype=pl.String)})
            .with_row_index("document")
            .with_columns(text.str.replace_all(r"[.:?!] ", "\n").str.split("\n"))
            .explode("text")
            .filter(text.str.to_lowercase().is_first_distinct())  # Replies repeat their subject.
        )
        texts = sentences["text"] + " ."
        lists = (segmented(texts) if tokenizer.language == "zh" else texts).str.extract_all(TOKEN)
        self.documents = np.repeat(sentences["document"].to_numpy(), lists.list.len().to_numpy())
        self.n_documents = len(excerpts)
        written, casings = _numbered(lists.explode())
        token_of, tokens = _numbered(tokenizer.lower(casings))
        self.stream, lowered = token_of[written], tokens.to_list()
        self.words = np.array([numbers.get(tokenizer.forms.get(x, x), -1) for x in lowered])
        is_function = tokens.str.replace(r"'\w+$", "").is_in(list(tokenizer.function_words))
        is_function &= tokens.str.contains(r"\w")
        self.is_usable = ((self.words >= 0) | is_function.to_numpy())[self.stream]
        # The first word of a sentence says little about how a word is written.
        self.written, self.spellings = written, casings.to_numpy()
        self.capitals = casings.str.count_matches(r"\p{Lu}").to_numpy()
        votes = np.bincount(written, 0.01 + np.roll(self.is_usable, 1))
        order = np.lexsort((-votes, token_of))
        usual = order[np.diff(token_of[order], prepend=-1) > 0]
        common = np.flatnonzero(np.bincount(self.stream) >= MIN_DOCUMENTS)
        self.casings = {lowered[token]: self.spellings[usual[token]] for token in common.tolist()}

    def phrases(self) -> Iterator[tuple[np.ndarray, list[list[str]], sparse.csr_array]]:
        """For each length: (n_phrases, length) tokens, their spellings, and their documents."""
        starts = np.flatnonzero(self.is_usable)
        runs = self.stream[starts]
        for last in range(1, LONGEST_PHRASE):
            goes_on = self.is_usable[starts + last]
            starts, runs = starts[goes_on], runs[goes_on].astype(np.int64)
            runs, keys = _numbered(pl.Series(runs * len(self.words) + self.stream[starts + last]))
            found = incidence(self.documents[starts], runs, self.n_documents, len(keys))
            is_shared = found.sum(0) >= MIN_DOCUMENTS
            starts, runs = starts[is_shared[runs]], runs[is_shared[runs]]
            # Each is spelled as by the use that has the median number of capitals.
            places = starts[:, None] + np.arange(last + 1)
            order = np.lexsort((self.capitals[self.written[places]].sum(1), runs))
            uses = np.bincount(runs, minlength=len(keys))[is_shared]
            places = places[order[uses.cumsum() - uses + (uses - 1) // 2]]
            spellings = self.spellings[self.written[places]].tolist()
            yield self.stream[places], spellings, found[:, is_shared]


def _numbered(values: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """Each value's place among the distinct values, and those."""
    encoded = values.rechunk().to_arrow().dictionary_encode()
    return encoded.indices.to_numpy(), pl.Series(encoded.dictionary)


def incidence(rows: np.ndarray, columns: np.ndarray, *shape: int) -> sparse.csr_array:
    """Ones at these places."""
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape).sign()
