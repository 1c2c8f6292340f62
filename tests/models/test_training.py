from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import torch
from lightning.pytorch.callbacks import (
    EarlyStopping,
    LambdaCallback,
    LearningRateMonitor,
    ModelCheckpoint,
)
from lightning.pytorch.loggers import CSVLogger
from lightning.pytorch.profilers import SimpleProfiler

from tests.planted import planted_corpus
from topicstrata import TopicModel
from topicstrata.errors import InputError, TrainingError
from topicstrata.models import model_class, model_names
from topicstrata.models.core.base import Shape
from topicstrata.models.core.job import Job
from topicstrata.models.core.neural import NeuralModel
from topicstrata.models.nsem_gmhtm import NsemGmhtm, NsemGmhtmOptions

NEURAL = [name for name in model_names() if issubclass(model_class(name), NeuralModel)]


def estimator(name, epochs=6):
    sizes = (4,) if model_class(name).is_flat else model_class(name).default_sizes and (2, 4)
    options = {"batch_size": 150} | ({"revise_every": 2} if name == "tsntm" else {})
    return TopicModel(name, n_topics=sizes or None, max_epochs=epochs, options=options)


def interfere(monkeypatch, module, epoch, change):
    original = module.loss_terms

    def loss_terms(self, batch):
        terms = original(self, batch)
        return change(terms) if self.current_epoch == epoch else terms

    monkeypatch.setattr(module, "loss_terms", loss_terms)


@pytest.mark.parametrize("name", NEURAL)
def test_a_broken_run_resumes_to_the_same_weights(name, corpus, tmp_path, monkeypatch):
    job = {"checkpoint": tmp_path / "last.ckpt", "checkpoint_seconds": 0}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        interfere(patch, model_class(name), 3, lambda terms: 1 / 0)
        estimator(name).fit(corpus, **job)
    logger = CSVLogger(tmp_path)
    with monkeypatch.context() as patch:
        interfere(patch, model_class(name), 2, lambda terms: pytest.fail("It started again."))
        resumed = estimator(name).fit(corpus, logger=logger, **job).fitted_.module
    unbroken = estimator(name).fit(corpus).fitted_.module
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    assert pd.read_csv(f"{logger.log_dir}/metrics.csv")["epoch"].tolist() == list(range(6))


def test_a_non_finite_loss_is_named_and_the_good_checkpoint_kept(corpus, tmp_path, monkeypatch):
    interfere(monkeypatch, NsemGmhtm, 3, lambda terms: terms | {"extra": torch.tensor(np.nan)})
    path = tmp_path / "last.ckpt"
    with pytest.raises(TrainingError, match=r"(?s)epoch 3.*extra.*last good checkpoint"):
        estimator("nsem_gmhtm").fit(corpus, checkpoint=path, checkpoint_seconds=0)
    checkpoint = torch.load(path, weights_only=True)
    assert len(checkpoint["history"]) == 3
    assert all(weight.isfinite().all() for weight in checkpoint["state_dict"].values())


@pytest.mark.parametrize("rate", [10, 1e6, 1e30])
@pytest.mark.parametrize("name", NEURAL)
def test_divergence_ends_in_a_message(name, rate, corpus):
    model = estimator(name)
    model.options["learning_rate"] = rate
    with pytest.raises(TrainingError, match="lower learning_rate"):
        model.fit(corpus)


def test_topics_of_one_word_end_in_a_message(corpus):
    sharpen = LambdaCallback(on_train_end=lambda _, module: module.topics.topics.data.mul_(1e4))
    with pytest.raises(TrainingError, match="collapsed"):
        estimator("etm").fit(corpus, callbacks=[sharpen])


@pytest.mark.parametrize("job", [{"devices": 0}, {"accelerator": "cuda", "devices": 99}])
def test_devices_that_are_not_there_are_refused(corpus, job):
    with pytest.raises(InputError, match="devices"):
        TopicModel("nsem_gmhtm", n_topics=(2, 4), max_epochs=1).fit(corpus, **job)


def test_a_cut_checkpoint_is_refused(corpus, tmp_path):
    path = tmp_path / "last.ckpt"
    estimator("nsem_gmhtm", 1).fit(corpus, checkpoint=path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        estimator("nsem_gmhtm", 1).fit(corpus, checkpoint=path)


def test_training_stops_when_validation_stalls_and_stays_stopped(tmp_path):
    options = {"patience": 2, "hidden": 16, "learning_rate": 0.05}
    model = TopicModel("etm", n_topics=4, max_epochs=500, options=options)
    for _ in range(2):
        model.fit(planted_corpus(1100), checkpoint=tmp_path / "last.ckpt")
        losses = [epoch["validation_loss"] for epoch in model.fitted_.module.history]
        assert len(losses) == np.argmin(losses) + 3 < 500


@pytest.mark.parametrize("name", ["etm", "tsntm"])
def test_patience_goes_back_to_the_best_epoch_even_after_a_break(name, tmp_path, monkeypatch):
    corpus, job = planted_corpus(1100), {"checkpoint": tmp_path / "a", "checkpoint_seconds": 0}
    module, seen = model_class(name), []

    def best_in_the_second_epoch(self, batch):
        seen.append(deepcopy(self.state_dict()))
        return {"distance": torch.tensor(abs(self.current_epoch - 1.0))}

    monkeypatch.setattr(module, "validation_terms", best_in_the_second_epoch)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        interfere(patch, module, 3, lambda terms: 1 / 0)
        estimator(name, 4).fit(corpus, **job)
    kept = estimator(name, 4).fit(corpus, **job).fitted_.module.state_dict()
    assert len(seen) == 4
    torch.testing.assert_close(kept, seen[1], rtol=0, atol=0)


def test_a_run_with_validation_resumes_to_the_same_history(tmp_path, monkeypatch):
    corpus, job = planted_corpus(1100), {"checkpoint": tmp_path / "a", "checkpoint_seconds": 0}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        interfere(patch, model_class("itm_vae"), 2, lambda terms: 1 / 0)
        estimator("itm_vae", 4).fit(corpus, **job)
    resumed, unbroken = (
        pd.DataFrame(estimator("itm_vae", 4).fit(corpus, **x).fitted_.module.history)
        for x in (job, {})
    )
    assert resumed["validation_loss"].tolist() == unbroken["validation_loss"].tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"seed": 1}, "differs in seed"), ({"identity": {"documents": "b"}}, "differs in documents")],
)
def test_another_fits_checkpoint_is_neither_resumed_nor_replaced(corpus, tmp_path, change, cause):
    def fit(**job):
        module = NsemGmhtm(NsemGmhtmOptions(epochs=1), Shape(500, 80, (2, 4), 0))
        module.fit(corpus.counts, None, Job(checkpoint=tmp_path / "last.ckpt", **job))

    fit(identity={"documents": "a"})
    saved = (tmp_path / "last.ckpt").read_bytes()
    with pytest.raises(InputError, match=cause):
        fit(**{"identity": {"documents": "a"}} | change)
    assert (tmp_path / "last.ckpt").read_bytes() == saved


@pytest.mark.parametrize("name", NEURAL)
def test_early_stopping_reads_the_validation_loss_and_its_stop_lasts(name, corpus, tmp_path):
    for _ in range(2):
        stopping = EarlyStopping("val/loss", min_delta=1e9, patience=2)
        model = estimator(name).fit(corpus, callbacks=[stopping], checkpoint=tmp_path / "last.ckpt")
        history = model.fitted_.module.history
        assert len(history) == 3
        assert stopping.best_score == pytest.approx(history[0]["validation_loss"])


def test_lightnings_callbacks_and_profiler_work_and_change_no_weight(corpus, tmp_path):
    best = ModelCheckpoint(tmp_path / "best", monitor="train/loss")
    logger, profiler = CSVLogger(tmp_path), SimpleProfiler(tmp_path, "profile")
    job = {"callbacks": [best, LearningRateMonitor("epoch")], "logger": logger}
    watched = estimator("etm").fit(corpus, profiler=profiler, **job).fitted_.module
    alone = estimator("etm").fit(corpus).fitted_.module
    torch.testing.assert_close(watched.state_dict(), alone.state_dict(), rtol=0, atol=0)
    losses = [epoch["loss"] for epoch in alone.history]
    logged = pd.read_csv(f"{logger.log_dir}/metrics.csv")
    assert logged["train/loss"].dropna().tolist() == pytest.approx(losses)
    assert logged["lr-Adam"].dropna().tolist() == 6 * [alone.options.learning_rate]
    assert best.best_model_score == pytest.approx(min(losses))
    assert "training_step" in (tmp_path / "fit-profile.txt").read_text()


@pytest.mark.parametrize("name", ["etm", "lda"])
def test_a_logger_that_fails_costs_no_fit(name, corpus, tmp_path):
    (tmp_path / "a file").touch()
    with pytest.warns(UserWarning, match="The logger failed"):
        model = TopicModel(name, n_topics=4, max_epochs=2)
        model.fit(corpus, logger=CSVLogger(tmp_path / "a file"))
    assert len(model.fitted_.module.history) == 2


def test_a_sampler_writes_to_a_logger_and_refuses_callbacks(corpus, tmp_path):
    model, logger = TopicModel("lda", n_topics=4, max_epochs=2), CSVLogger(tmp_path)
    model.fit(corpus, logger=logger)
    assert pd.read_csv(f"{logger.log_dir}/metrics.csv")["epoch"].tolist() == [0, 1]
    with pytest.raises(InputError, match="drop `callbacks`"):
        model.fit(corpus, callbacks=[EarlyStopping("val/loss")])
