"""The default model of format 1, which can still answer but is no longer trained."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor
from torch.nn.functional import batch_norm

from topicstrata.data.batch import Batch
from topicstrata.hierarchy import Hierarchy
from topicstrata.models.core.base import FittedModel, Shape
from topicstrata.models.core.relations import propagate
from topicstrata.models.core.sparse import sparse_product
from topicstrata.models.nsem_gmhtm_plus.structure import Structure, refined

VARIANCE, PULL, SHARPNESS, ENCODER_TOKENS, EPSILON = 4.0, 0.4, 2.0, 20, 1e-5


class Format1(FittedModel):
    """A linear encoder of TF-IDF, whose output is pulled towards the means of a mixture."""

    def __init__(self, options: Mapping[str, Any], shape: Shape, saved: dict[str, Tensor]) -> None:
        super().__init__(options, shape)
        self.saved, self.structure = saved, Structure(shape.sizes)
        self.structure.load_state_dict(
            {name: saved[f"structure.{name}"] for name in self.structure.state_dict()}
        )
        self.logits = saved["topics.words"] @ saved["topics.topics"].T + saved["word_bias"]

    def hierarchy(self) -> Hierarchy:
        return self.structure.hierarchy(self.logits, self.options["nsem"])

    def doc_topic(self, batch: Batch) -> list[Tensor]:
        evidence, leaves = self._evidence(batch), self.structure.leaves
        latent = evidence.lerp(self._components(evidence) @ self.saved["prior.means"], PULL)
        guess = (SHARPNESS * propagate(latent, self.structure.relations[leaves, leaves])).softmax(1)
        words, steps = self.logits[:, leaves].softmax(0), self.options["refinements"]
        return self.structure.add_up(refined(batch, guess, words, steps, ENCODER_TOKENS))

    @property
    def has_clusters(self) -> bool:
        return self.options["gmm"]

    def clusters(self, batch: Batch) -> Tensor:
        return self._components(self._evidence(batch))

    def _evidence(self, batch: Batch) -> Tensor:
        values = batch.counts.log1p() * self.saved["encoder.idf"][batch.words]
        values /= batch.sum_by_document(values.square()).sqrt().clamp(min=1e-6)[batch.documents]
        raw = sparse_product(batch.with_counts(values), self.saved["encoder.linear.weight"])
        mean, var = (self.saved[f"encoder.normalize.running_{name}"] for name in ("mean", "var"))
        return batch_norm(raw, mean, var, eps=EPSILON)

    def _components(self, evidence: Tensor) -> Tensor:
        means = self.saved["prior.means"]
        return ((evidence @ means.T - means.square().sum(1) / 2) / VARIANCE).softmax(1)
