"""The rules of an edit. An edit is a dict, as in a file of edits."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from topicstrata.errors import InputError
from topicstrata.hierarchy import topic_index

Edit = Mapping[str, Any]
FORMS = (
    '{"rename": ID, "name": NAME}, {"merge": [ID, ID]}, {"move": ID, "parent": ID}, '
    '{"drop": ID} or {"split": ID}'
)


@dataclass(frozen=True, eq=False)
class Topic:
    id: str
    level: int
    parent: str  # Empty at the top level.
    size: float  # Its mean share of a document.
    words: np.ndarray = field(repr=False)  # (n_words,) summing to 1.
    mix: dict[int, float]  # The model's topics that it is made of, numbered through all levels.
    name: str
    named_by: str = "auto"  # Or "llm", or "user".
    description: str = ""


@dataclass(frozen=True)
class Turn:
    """A leaf's documents go to another leaf, or to none (−1). Leaves go by their ids' numbers."""

    leaf: int
    to: int
    split: str = ""  # If given, only the documents on that split's second side go.


class Tree:
    """Topics under edit. After an edit that fails, it must be thrown away."""

    def __init__(self, topics: Iterable[Topic]) -> None:
        self.topics = {topic.id: topic for topic in topics}
        self.leaf_level = max(topic.level for topic in self.topics.values())
        self.turns: list[Turn] = []
        self.is_reshaped = False

    def apply(self, edit: Edit) -> None:
        match edit:
            case {"rename": str(topic), "name": str(name)}:
                self._rename(self[topic], name, edit.get("by", "user"), edit.get("description"))
                return
            case {"merge": [*topics]} if all(isinstance(topic, str) for topic in topics):
                self._merge([self[topic] for topic in topics])
            case {"move": str(topic), "parent": str(parent)}:
                self._move(self[topic], self[parent])
            case {"drop": str(topic)}:
                self._drop(self[topic])
            case {"split": str(topic), "parts": [first, second]}:
                self._split(self[topic], first, second)
            case _:
                raise InputError(f"{str(edit)[:200]} is not an edit. One is {FORMS}.")
        self.is_reshaped = True
        self._add_up()

    def __getitem__(self, topic: str) -> Topic:
        if (found := self.topics.get(str(topic).strip().upper())) is None:
            first, *_, last = 2 * sorted(self.topics.values(), key=in_order)
            raise InputError(
                f"There is no topic {topic!r}. Ids run from {first.id} to {last.id}, less those "
                "that were merged, dropped or split."
            )
        return found

    def children(self, parent: str) -> list[Topic]:
        return [topic for topic in self.topics.values() if topic.parent == parent]

    def family(self, topic: Topic) -> Iterator[Topic]:
        """The topic and all that are under it."""
        yield topic
        for child in self.children(topic.id):
            yield from self.family(child)

    def _rename(self, topic: Topic, name: str, by: Any, description: Any) -> None:
        if not (name := name.strip().encode(errors="replace").decode()):
            raise InputError(f"The name of {topic.id} cannot be empty.")
        description = topic.description if description is None else str(description)
        self._change(topic, name=name, named_by=str(by), description=description)

    def _merge(self, topics: list[Topic]) -> None:
        """The first keeps its id, its name and its parent."""
        ids = [topic.id for topic in topics]
        if len(set(ids)) < max(len(ids), 2):
            raise InputError(f"A merge takes two or more different topics, not {ids}.")
        if len({topic.level for topic in topics}) > 1:
            raise InputError(f"{', '.join(ids)} are on different levels, so they cannot be merged.")
        kept = topics[0]
        self._change(kept, **_blend(topics))
        for other in topics[1:]:
            for child in self.children(other.id):
                self._change(child, parent=kept.id)
            self._remove(other, to=topic_index(kept.id))
            self._prune(other.parent)

    def _move(self, topic: Topic, parent: Topic) -> None:
        if not topic.level:
            raise InputError(f"{topic.id} is on the top level, so it can have no parent.")
        if parent.level != topic.level - 1:
            raise InputError(
                f"{topic.id} can move only under a topic of level {topic.level - 1}, "
                f"and {parent.id} is on level {parent.level}."
            )
        self._change(topic, parent=parent.id)
        self._prune(topic.parent)

    def _drop(self, topic: Topic) -> None:
        for member in list(self.family(topic)):
            self._remove(member, to=-1)
        self._prune(topic.parent)
        if not any(other.level == self.leaf_level for other in self.topics.values()):
            raise InputError(f"{topic.id} cannot be dropped: no topic would be left.")

    def _split(self, topic: Topic, *parts: Mapping[str, Any]) -> None:
        """A leaf's parts bring their own words, and a parent's their children."""
        for part in parts:
            if topic.level == self.leaf_level:
                words = np.zeros_like(topic.words)
                words[part["words"]] = part["weights"]
                made = {"size": topic.size * part["share"], "words": words / words.sum()}
            else:
                children = [self[child] for child in part["children"]]
                made = {"words": _blend(children)["words"]}
                for child in children:
                    self._change(child, parent=part["id"])
            self._change(topic, id=part["id"], name=part["name"], **made)
            self._change(self[part["id"]], named_by="auto", description="")
        first, second = (part["id"] for part in parts)
        self._remove(topic, to=topic_index(first))
        if topic.level == self.leaf_level:
            self.turns.append(Turn(topic_index(first), topic_index(second), split=second))

    def _change(self, topic: Topic, **changes: Any) -> None:
        changed = replace(topic, **changes)
        self.topics[changed.id] = changed

    def _remove(self, topic: Topic, to: int) -> None:
        del self.topics[topic.id]
        if topic.level == self.leaf_level:
            self.turns.append(Turn(topic_index(topic.id), to))

    def _prune(self, parent: str) -> None:
        """A parent goes with its last child."""
        while parent in self.topics and not self.children(parent):
            parent = self.topics.pop(parent).parent

    def _add_up(self) -> None:
        leaves = [topic for topic in self.topics.values() if topic.level == self.leaf_level]
        total, sizes = sum(leaf.size for leaf in leaves) or 1, dict.fromkeys(self.topics, 0.0)
        for leaf in leaves:
            member = leaf.id
            while member:
                sizes[member] += leaf.size / total
                member = self.topics[member].parent
        for topic, size in sizes.items():
            self._change(self.topics[topic], size=size)


def in_order(topic: Topic) -> tuple[int, int]:
    return topic.level, topic_index(topic.id)


def _blend(topics: list[Topic]) -> dict[str, Any]:
    sizes = np.array([topic.size for topic in topics])
    weights = (sizes + 1e-12) / (sizes + 1e-12).sum()
    mix: dict[int, float] = {}
    for topic, weight in zip(topics, weights.tolist(), strict=True):
        for source, part in topic.mix.items():
            mix[source] = mix.get(source, 0) + weight * part
    words = weights.astype(np.float32) @ np.stack([topic.words for topic in topics])
    return {"size": float(sizes.sum()), "words": words, "mix": mix}
