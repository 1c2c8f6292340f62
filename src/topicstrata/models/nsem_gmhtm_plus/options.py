"""The settings of NSEM-GMHTM+. They are saved with the model."""

from dataclasses import dataclass

from topicstrata.errors import InputError
from topicstrata.models.core.base import NeuralOptions


@dataclass
class PlusOptions(NeuralOptions):
    """A setting that is None follows from the corpus. Zero, or false, switches a part off."""

    batch_size: int | None = None
    learning_rate: float = 0.025

    # The tree, and the places of documents.
    gmm: bool = True  # Fit the mixture, where otherwise the first halving of the documents stands.
    components: int | None = None  # The number of clusters. By default, that of the subjects.
    longest: float = 30  # No document weighs more in the mixture than so many words.

    # A document's shares.
    temperature: float = 0.4  # For each word, of the softmax that turns scores into shares.
    nsem: bool = True  # The structural equations, which spread shares over related topics.
    refinements: int = 8  # EM steps from the mixture's shares.
    mixture_tokens: float = 12  # In those steps, the mixture's shares count as so many tokens.

    # The topics' words.
    pwe: bool = True  # Pretrained word embeddings, beside those learned from the corpus.
    clustered_start: bool = True  # Start each topic from the words of its documents.
    word_dropout: float = 0.6  # The share of words that training hides from a document's shares.
    damping: float = 0.25  # A word used n times in a document counts n^(1 − damping) times.
    background: float = 0.7  # The share of words that a parent leaves to everyday language.
    coherence: float = 5.0  # The weight of the reward for top words that go together.
    aboutness: float = 1.0  # That of the reward for top words typical of the topic's documents.
    uniqueness: float | None = None  # The TU that the price of a repeated word is steered to.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.patience:
            raise InputError("patience does not apply: this model's schedule has a fixed length.")
        for name in ("word_dropout", "damping", "background", "uniqueness"):
            if (getattr(self, name) or 0) >= 1:
                raise InputError(f"{name} must be below 1.")
        for name in ("longest", "mixture_tokens"):
            if not getattr(self, name):
                raise InputError(f"{name} must be above 0.")
