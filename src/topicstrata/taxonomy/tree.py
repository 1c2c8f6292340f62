"""The tree that a person sees: a model's topics, their names, and the edits made to them."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from topicstrata.errors import InputError
from topicstrata.fitting.fitted import Fitted
from topicstrata.fitting.storage import load_model, loading, save_model
from topicstrata.hierarchy import strongest, topic_id, topic_index
from topicstrata.support.files import as_json
from topicstrata.taxonomy.edits import Edit, Topic, Tree, Turn, in_order

WORDS_PER_NAME = 3  # Where the fit made no names.


@dataclass(frozen=True, eq=False, repr=False)
class Taxonomy:
    """It never changes: an edit gives a new one, on the same weights.

    Attributes
    ----------
    names
        What the fit called each of the model's topics, through all levels.
    own_names
        The user's names that came with the fit, by id.
    steps
        The edits, grouped as they were made and as they are undone.
    issued
        The ids that splits have used. Undoing keeps them, so that none is used twice.
    """

    fitted: Fitted
    names: Sequence[str] = ()
    own_names: Mapping[str, str] = field(default_factory=dict)
    steps: Sequence[Sequence[Edit]] = ()
    issued: Sequence[str] = ()

    @cached_property
    def _tree(self) -> Tree:
        tree = Tree(self._as_fitted())
        for edit in self.edits:
            tree.apply(edit)
        return tree

    @cached_property
    def topics(self) -> list[Topic]:
        """Level by level, in the order of their ids. A topic's number is its place here."""
        return sorted(self._tree.topics.values(), key=in_order)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {topic.id: number for number, topic in enumerate(self.topics)}

    @cached_property
    def parents(self) -> np.ndarray:
        """(n_topics,) each parent's number, or −1."""
        return np.array([self.numbers.get(topic.parent, -1) for topic in self.topics])

    @property
    def n_levels(self) -> int:
        return len(self.fitted.hierarchy.sizes)

    @property
    def edits(self) -> list[Edit]:
        return [edit for step in self.steps for edit in step]

    @property
    def is_reshaped(self) -> bool:
        """Whether more than names has changed."""
        return self._tree.is_reshaped

    @property
    def turns(self) -> list[Turn]:
        return self._tree.turns

    @cached_property
    def origin(self) -> str:
        """A digest of the fit."""
        return _digest([self.fitted.identity, [level.tolist() for level in self.fitted.prevalence]])

    @property
    def state(self) -> str:
        """A digest of the fit, and one of the edits so far."""
        return f"{self.origin}-{_digest(self.edits)}"

    def __getitem__(self, topic: str) -> Topic:
        return self._tree[topic]

    def level(self, level: int) -> list[Topic]:
        if not isinstance(level, int | np.integer) or not -self.n_levels <= level < self.n_levels:
            raise InputError(f"There is no level {level}: the levels are 0 to {self.n_levels - 1}.")
        return [topic for topic in self.topics if topic.level == level % self.n_levels]

    def children(self, parent: str) -> list[Topic]:
        """Those of "" are the top level."""
        return sorted(self._tree.children(parent), key=in_order)

    def depth_first(self, weights: Sequence[float] | np.ndarray, below: int = -1) -> Iterator[int]:
        """The topics' numbers, each followed by its children's, the heaviest first."""
        for child in sorted(
            np.flatnonzero(self.parents == below).tolist(), key=lambda x: -weights[x]
        ):
            yield child
            yield from self.depth_first(weights, child)

    def top_words(self, n: int) -> list[list[str]]:
        return [[word for word, _ in self.weighted_words(topic, n)] for topic in self.topics]

    def weighted_words(self, topic: Topic, n: int) -> list[tuple[str, float]]:
        """The part of a split leaf has fewer words than the vocabulary."""
        columns = strongest(topic.words[None], n)[0]
        is_part = topic.id in self.issued
        return [
            (self.fitted.vocabulary[column], weight)
            for column, weight in zip(columns, topic.words[columns].tolist(), strict=True)
            if weight or not is_part
        ]

    def relations(self, level: int) -> np.ndarray | None:
        """(n_topics, n_topics) among the topics of a level, if the model learns any."""
        hierarchy, topics = self.fitted.hierarchy, self.level(level)
        if hierarchy.relations is None:
            return None
        if not self.is_reshaped:
            return hierarchy.relations[level]
        start = sum(hierarchy.sizes[: topics[0].level])
        mix = np.zeros((len(topics), hierarchy.sizes[level]))
        for row, topic in zip(mix, topics, strict=True):
            row[np.array([*topic.mix]) - start] = [*topic.mix.values()]
        return (mix @ hierarchy.relations[level] @ mix.T) * (1 - np.eye(len(topics)))

    def new_ids(self, level: int, n: int) -> list[str]:
        used = [topic_index(x) for x in self.issued if x.startswith(f"L{level}-")]
        first = max(used, default=self.fitted.hierarchy.sizes[level] - 1) + 1
        return [topic_id(level, index) for index in range(first, first + n)]

    def edited(self, edits: Iterable[Edit]) -> Self:
        """With one more step. An impossible edit raises `InputError`."""
        if not (step := list(edits)):
            return self
        made = [part["id"] for edit in step if "split" in edit for part in edit.get("parts", [])]
        changed = replace(self, steps=[*self.steps, step], issued=[*self.issued, *made])
        changed._tree  # noqa: B018
        return changed

    def undone(self) -> Self:
        if not self.steps:
            raise InputError("There is no edit to undo.")
        return replace(self, steps=self.steps[:-1])

    def save(self, folder: Path) -> None:
        saved = {name: getattr(self, name) for name in ("names", "own_names", "steps", "issued")}
        save_model(self.fitted, saved, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        fitted, saved = load_model(folder)
        with loading(folder):
            taxonomy = cls(fitted, **saved)
            taxonomy._tree  # noqa: B018
        return taxonomy

    def _as_fitted(self) -> Iterator[Topic]:
        hierarchy, vocabulary = self.fitted.hierarchy, self.fitted.vocabulary
        parents, number = hierarchy.parents, 0
        names = self.names or [
            ", ".join(vocabulary[word] for word in top)
            for top in np.concatenate(hierarchy.top_words(WORDS_PER_NAME))
        ]
        for level, topic_word in enumerate(hierarchy.topic_word):
            for index, words in enumerate(topic_word):
                own_id = topic_id(level, index)
                yield Topic(
                    own_id,
                    level,
                    topic_id(level - 1, parents[level - 1][index]) if level else "",
                    float(self.fitted.prevalence[level][index]),
                    words,
                    {number: 1.0},
                    self.own_names.get(own_id, names[number]),
                    "user" if own_id in self.own_names else "auto",
                )
                number += 1


def _digest(value: Any) -> str:
    return hashlib.sha256(as_json(value).encode()).hexdigest()[:10]
