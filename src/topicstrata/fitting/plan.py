"""All that decides a fit, checked once. Python, the command line and Hydra each make a `Plan`."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, fields
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from topicstrata.data.corpus import Corpus
from topicstrata.data.text.settings import TextSettings
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.fitting.code import code_digest
from topicstrata.fitting.themes import Themes, checked_themes
from topicstrata.models import model_class
from topicstrata.models.core.base import Options
from topicstrata.models.core.settings import unusual

MAX_TOPICS, MAX_WORDS = 2000, 100_000


@dataclass(frozen=True)
class Plan:
    model: str
    sizes: tuple[int, ...] | None
    options: Options
    embeddings: Embeddings
    text: TextSettings
    encoder: str | None
    themes: Themes
    seed: int
    parameters: dict[str, Any]  # As `TopicModel` takes them, and a saved model gives them back.

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From the parameters of a `TopicModel`."""
        name, sizes = given["model"], _sizes(given["n_topics"])
        model, themes = model_class(name), checked_themes(given["themes"])
        if not isinstance(options := given["options"] or {}, Mapping):
            raise InputError(f"options is a dict such as {{'epochs': 50}}, not {options!r}.")
        epochs = {} if given["max_epochs"] is None else {"epochs": given["max_epochs"]}
        encoder, seed = _encoder(given["encoder"]), _seed(given["random_state"])
        if encoder and not model.takes_document_vectors:
            raise InputError(f"{name} reads only words, so it takes no encoder.")
        if themes and not model.takes_themes:
            raise InputError(f"{name} takes no themes. The default model does.")
        if sizes and len(themes) > sizes[-1]:
            raise InputError(f"{len(themes)} themes do not fit in {sizes[-1]} topics.")
        embeddings = given["embeddings"]
        saved: dict[str, Any] = {"encoder": encoder, "themes": themes or None}
        if isinstance(embeddings, Embeddings):
            saved["embeddings"] = asdict(embeddings)
        else:
            embeddings = Embeddings(embeddings)
        if isinstance(given["random_state"], np.random.RandomState | np.random.Generator):
            saved["random_state"] = seed
        return cls(
            name,
            sizes,
            model.options_type.of(name, {**options, **epochs}),
            embeddings,
            TextSettings(**{field.name: given[field.name] for field in fields(TextSettings)}),
            encoder,
            themes,
            seed,
            deepcopy({**given, **saved}),
        )

    def identity(self, corpus: Corpus, devices: int = 1) -> dict[str, Any]:
        """Differs whenever the results may. A corpus that the plan cannot fit is refused here."""
        self._check(corpus)
        return {
            "dataset": corpus.name,
            "model": self.model,
            "sizes": None if self.sizes is None else list(self.sizes),
            "seed": self.seed,
            "options": asdict(self.options),
            "text": asdict(self.text),
            "unusual": unusual(self.options) + unusual(self.text),
            "embeddings": self.embeddings.identity(corpus),
            "encoder": self.encoder or (None if corpus.document_vectors is None else "vectors"),
            "themes": self.themes,
            "documents": corpus.digest(),
            "devices": devices,
            "code": code_digest(self.model),
        }

    def _check(self, corpus: Corpus) -> None:
        model = model_class(self.model)
        n_documents = int((corpus.has_words & ~corpus.held_out).sum())
        n_words = len(corpus.vocabulary)
        if min(n_documents, n_words) < 2:
            raise InputError("A model needs at least two documents and two words to learn from.")
        if n_words > MAX_WORDS:
            raise InputError(f"The vocabulary has {n_words:,} words; keep {MAX_WORDS:,} at most.")
        if corpus.document_vectors is not None and not model.takes_document_vectors:
            raise InputError(f"{self.model} reads only words, so it takes no document vectors.")
        if not model.takes_word_vectors:  # It refuses those that were asked for by name.
            model.word_vectors(self.options, self.embeddings, corpus, self.seed)
        if self.sizes:
            model.choose_sizes(self.sizes, corpus.counts)
        if self.sizes and self.sizes[-1] > min(n_documents, n_words):
            raise InputError(
                f"{n_documents:,} documents with {n_words:,} words cannot fill {self.sizes[-1]} "
                "topics. Ask for fewer topics, or leave their number unset."
            )


def _sizes(n_topics: Any) -> tuple[int, ...] | None:
    if n_topics is None:
        return None
    sizes = np.ravel(n_topics).tolist()
    if not sizes or not all(type(k) is int and 1 <= k <= MAX_TOPICS for k in sizes):
        raise InputError(f"Each level needs from 1 to {MAX_TOPICS} topics, unlike {n_topics!r}.")
    if sizes != sorted(sizes):
        raise InputError(f"Levels run from coarse to fine: give {sorted(sizes)}, not {sizes}.")
    return tuple(sizes)


def _seed(random_state: Any) -> int:
    """As in scikit-learn, None draws from NumPy's global generator."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    if not isinstance(random_state, Integral) or not 0 <= int(random_state) < 2**32:
        raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {random_state!r}.")
    return int(random_state)


def _encoder(name: Any) -> str | None:
    """A folder's path is made absolute, so that the model finds it from anywhere."""
    if name is None:
        return None
    if not isinstance(name, str | Path) or not name:
        raise InputError(
            f"encoder is a sentence-transformers model's name or folder, not {name!r}."
        )
    folder = Path(name).expanduser()
    return str(folder.resolve() if folder.is_dir() else name)
