"""The gamma negative-binomial neural topic model (Wu et al., 2020): a Gamma on the shape too."""

from torch import Tensor
from torch.nn.functional import softplus

from topicstrata.models.core.base import Shape
from topicstrata.models.core.layers import linear
from topicstrata.models.nb_ntm import FLOOR, NbNtm, NbNtmOptions, draw_gamma, draw_poisson


class GnbNtm(NbNtm):
    def __init__(self, options: NbNtmOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.dispersion = linear(options.hidden, 1)

    def activations(self, drawn: Tensor, hidden: Tensor) -> Tensor:
        rate = draw_gamma(drawn, softplus(self.dispersion(hidden)) + FLOOR)
        return (draw_poisson(rate) + drawn).sigmoid()


MODEL = GnbNtm
