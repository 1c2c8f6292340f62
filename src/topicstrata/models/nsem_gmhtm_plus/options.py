"""The settings of NSEM-GMHTM+."""

from dataclasses import dataclass

from topicstrata.errors import InputError
from topicstrata.models.core.neural import NeuralOptions


@dataclass
class PlusOptions(NeuralOptions):
    """A setting that is None follows from the corpus."""

    batch_size: int | None = None
    learning_rate: float = 0.015
    components: int | None = None
    gmm: bool = True  # The Gaussian-mixture prior.
    pwe: bool = True  # Pretrained word embeddings, beside those learned from the corpus.
    nsem: bool = True  # The structural equations.

    # The additions. Zero, or false, switches one off.
    clustered_start: bool = True  # Start the topics at k-means centres of the documents.
    word_dropout: float = 0.6  # The share of a document's words hidden from the encoder.
    damping: float = 0.25  # A word used n times in a document counts n^(1 − damping) times.
    background: float = 0.7  # The share of words that a parent leaves to everyday language.
    refinements: int = 8  # EM steps on the encoder's shares, at read-out.
    coherence: float = 4.0  # The weight of the reward for good lists of top words.
    uniqueness: float | None = None  # The TU that the price of a repeated word is steered to.
    aboutness: float = 1.0  # The part of the reward for common words typical of a topic.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.patience:
            raise InputError("patience does not apply: this model's schedule has a fixed length.")
        for name in ("word_dropout", "damping", "background", "uniqueness"):
            if (getattr(self, name) or 0) >= 1:
                raise InputError(f"{name} must be below 1.")
