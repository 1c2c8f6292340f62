"""A corpus that every installation has: the docstrings of the libraries beside it."""

import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from topicstrata.data.corpus import EXCERPT_LENGTH, Corpus, random_share
from topicstrata.data.text.preparation import corpus_by_rule
from topicstrata.data.text.stop_lists import function_words
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.data.text.vocabulary import VocabularyRule
from topicstrata.errors import InputError

MIN_WORDS = 25
SECTION_WORDS = {"args", "parameters", "returns", "raises", "notes", "example", "examples"}
RULE = VocabularyRule(10, 0.2, 3000, function_words("en") | SECTION_WORDS)

# A pattern finds them twenty times faster than `ast` parses the files.
_DOCSTRING = re.compile(r':\n +r?"""(.*?)"""', re.DOTALL)
_MARKUP = re.compile(r">>>.*(?:\n.*\S.*)*|https?://\S+|:\w+:|\\\w+")  # Doctests, links, roles, TeX


def docstring_corpus(name: str, packages: Sequence[str], per_package: int, test: float) -> Corpus:
    """Up to `per_package` docstrings of each package, which is their label."""
    texts, ids, labels = [], [], []
    for package in packages:
        found = dict(_docstrings(package))  # A text that recurs counts once.
        candidates = list(found)
        for i in sorted(np.random.default_rng(0).permutation(len(found))[:per_package]):
            texts.append(candidates[i])
            ids.append(found[candidates[i]])
            labels.append(package)
    held_out = random_share(len(texts), test)
    fields = {"ids": np.array(ids), "labels": np.array(labels), "held_out": held_out}
    fields["excerpts"] = np.array([text[:EXCERPT_LENGTH] for text in texts], dtype=object)
    return corpus_by_rule(texts, RULE, Tokenizer("words"), ~held_out, name=name, **fields)


def _docstrings(package: str) -> Iterator[tuple[str, str]]:
    """Each long docstring and its id, read without importing the package."""
    spec = find_spec(package) if package.isidentifier() else None
    if spec is None or not spec.submodule_search_locations:
        raise InputError(f"{package!r} is not an installed top-level package.")
    root = Path(spec.submodule_search_locations[0])
    for path in sorted(root.rglob("*.py")):
        file = path.relative_to(root.parent)
        if {"tests", "testing"}.isdisjoint(file.parts):
            for number, text in enumerate(_DOCSTRING.findall(path.read_text("utf-8", "replace"))):
                prose = _MARKUP.sub(" ", text)
                if len(prose.split()) >= MIN_WORDS:
                    yield prose, f"{file.as_posix()}#{number}"
