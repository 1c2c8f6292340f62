"""What can be shown of the GPU's path without one. `benchmarks/gpu.py` checks the rest."""

import pytest
import torch
from lightning import Callback
from lightning.pytorch.callbacks import EarlyStopping, LambdaCallback

from tests.models.test_training import NEURAL
from tests.simulated_device import DEVICE, simulated_device
from topicstrata import TopicModel
from topicstrata.data import datamodule
from topicstrata.models import DEFAULT_MODEL, model_class
from topicstrata.models.core import layers, neural, sparse

# Sinkhorn's loop stops when it has converged, so it runs on the host: a copy each way for a plan.
COPIES_PER_STEP = {"ecrtm": 2, "traco": 2}


@pytest.fixture(autouse=True, scope="module")
def float32_only():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layers, "HAS_BFLOAT16", False)
        yield


def fit(name, corpus, epochs=2, **job):
    """Of two steps an epoch."""
    kind = model_class(name)
    sizes = (4,) if kind.is_flat else kind.default_sizes and (2, 4)
    small = {"batch_size": 170, "hidden": 16, "rank": 16, "truncation": 12, "revise_every": 1}
    options = {key: value for key, value in small.items() if hasattr(kind.options_type, key)}
    model = TopicModel(name, n_topics=sizes or None, max_epochs=epochs, options=options)
    return model.fit(corpus, accelerator="cpu", **job)


def losses(model, name="loss"):
    return [epoch[name] for epoch in model.fitted_.history]


class Watch(Callback):
    """Keeps the first step's gradients, and the waits from an epoch's first step to its last."""

    def __init__(self, waits):
        self.all_waits, self.waits, self.gradients = waits, [], None

    def on_train_start(self, trainer, module):
        self.module, self.device = module, module.device

    def on_train_batch_start(self, trainer, module, batch, index):
        if index == 0:
            self.all_waits.clear()

    def on_after_backward(self, trainer, module):
        if self.gradients is None:
            gradients = (weight.grad for weight in module.parameters())
            self.gradients = torch.cat([x.ravel() for x in gradients if x is not None])

    def on_train_batch_end(self, trainer, module, *_):
        if trainer.is_last_batch:
            self.waits += self.all_waits
            self.gradients = self.gradients.cpu()


@pytest.mark.parametrize(
    ("name", "dense_cells"), [*((name, 2**25) for name in NEURAL), (DEFAULT_MODEL, 2**12)]
)
def test_a_device_learns_what_the_cpu_does_and_is_never_waited_for(
    name, dense_cells, corpus, monkeypatch
):
    monkeypatch.setattr(sparse, "MOST_DENSE_CELLS", dense_cells)
    on_cpu = fit(name, corpus, callbacks=[here := Watch([])])
    with simulated_device() as device:
        on_device = fit(name, corpus, callbacks=[there := Watch(device.waits)])

    assert losses(on_device) == pytest.approx(losses(on_cpu), rel=1e-3)
    assert (there.gradients - here.gradients).norm() < 1e-3 * here.gradients.norm()
    assert there.waits == 4 * COPIES_PER_STEP.get(name, 0) * ["aten._to_copy.default"]
    assert there.device == DEVICE
    assert all(x.is_cpu for x in (*there.module.parameters(), *there.module.buffers()))
    assert on_device.transform(corpus).sum(1) == pytest.approx(1, abs=1e-4)


def test_tensors_do_not_pile_up_on_a_device(corpus):
    used = []
    with simulated_device() as device:
        note = LambdaCallback(on_train_epoch_end=lambda *_: used.append(len(device.alive)))
        fit("nsem_gmhtm", corpus, 6, callbacks=[note])
    assert used[4:] == used[1:3] and min(used) > 0  # A cycle later.


def test_a_run_that_validates_on_a_device_resumes_there(corpus, tmp_path):
    def run(*callbacks, **job):
        return fit("etm", corpus, 3, callbacks=[EarlyStopping("val/loss"), *callbacks], **job)

    job = {"checkpoint": tmp_path / "last.ckpt", "checkpoint_seconds": 0}
    breaks = LambdaCallback(on_train_epoch_start=lambda x, _: 1 / (x.current_epoch - 1))
    with simulated_device():
        with pytest.raises(ZeroDivisionError):
            run(breaks, **job)
        resumed = losses(run(**job), "validation_loss")
    assert resumed == pytest.approx(losses(run(), "validation_loss"), rel=1e-3)


@pytest.mark.parametrize("name", [name for name in NEURAL if model_class(name).has_one_graph])
def test_with_cuda_graphs_one_unbroken_graph_serves_every_step(name, corpus, monkeypatch):
    expected, graphs = losses(fit(name, corpus, 3)), []

    def run_as_traced(graph, _):
        graphs.append(graph)
        return graph

    compiled = torch.compile(
        model_class(name).loss_terms, backend=run_as_traced, fullgraph=True, dynamic=False
    )
    monkeypatch.setattr(neural, "_graphed", lambda _: compiled)
    monkeypatch.setattr(datamodule, "Batches", datamodule.DeviceBatches)
    monkeypatch.setattr(torch.Tensor, "is_cpu", property(lambda _: False))
    assert losses(fit(name, corpus, 3, cuda_graphs=True)) == pytest.approx(expected, rel=1e-3)
    assert len(graphs) == (2 if name == "nsem_gmhtm" else 1)  # It has two kinds of epoch.
