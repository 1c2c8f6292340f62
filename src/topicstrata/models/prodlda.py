"""ProdLDA (Srivastava and Sutton, 2017): LDA's prior, with a product of experts for its mixture."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn.functional import dropout

from topicstrata.data.batch import Batch
from topicstrata.errors import InputError
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import Shape, arrays
from topicstrata.models.core.experts import experts_log_likelihood
from topicstrata.models.core.gaussian import dirichlet_like, draw_gaussian, gaussian_mean
from topicstrata.models.core.layers import ShiftNorm, linear, softplus_encoder
from topicstrata.models.core.neural import NeuralModel, NeuralOptions


@dataclass
class ProdLdaOptions(NeuralOptions):
    epochs: int | None = 200
    batch_size: int | None = 200
    learning_rate: float = 2e-3
    hidden: int = 200
    dropout: float = 0.4  # Of the encoder's last hidden layer, and of the shares.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dropout >= 1:
            raise InputError("dropout must be below 1.")


class ProdLda(NeuralModel):
    options_type = ProdLdaOptions
    default_sizes, is_flat, has_likelihood = (50,), True, False
    takes_word_vectors = False

    def __init__(self, options: ProdLdaOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        (n_topics,) = shape.sizes
        self.encoder = softplus_encoder(shape.n_words, options.hidden, n_topics)
        self.encoder.insert(len(self.encoder) - 2, nn.Dropout(options.dropout))
        self.experts = linear(n_topics, shape.n_words, bias=False)  # β, not normalised
        self.norm = ShiftNorm(shape.n_words, eps=1e-3)

    def loss_terms(self, batch: Batch) -> dict[str, Tensor]:
        posterior = self.encoder(batch)
        latent, divergence = draw_gaussian(posterior, dirichlet_like(posterior))
        shares = dropout(latent.softmax(1), self.options.dropout, self.training)
        fit = experts_log_likelihood(batch, shares, self.experts.weight.T, self.norm)
        return {"reconstruction": -fit, "kl": divergence}

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        return [gaussian_mean(self.encoder(batch)).softmax(1)]

    def hierarchy(self) -> Hierarchy:
        return Hierarchy(arrays([self.experts.weight.T.softmax(1)]))


MODEL = ProdLda
