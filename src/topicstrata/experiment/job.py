"""One run, from its resolved config to its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hydra.utils import get_method
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from topicstrata.data.corpus import Corpus
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.estimator import TopicModel
from topicstrata.experiment.tracking import tracking
from topicstrata.models.core.base import Hardware
from topicstrata.runs.folder import RunFolder, identity, is_first_process
from topicstrata.support import terminal
from topicstrata.support.files import write_text


def resolved(config: DictConfig) -> Any:
    try:
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise InputError(f"This run needs a value for {error.full_key}.") from None


def run_job(settings: dict[str, Any], path: Path) -> None:
    options, job = settings["model"] | settings["ablation"], dict(settings["trainer"])
    model = TopicModel(
        options.pop("name"),
        n_topics=settings["topics"]["sizes"],
        options=options,
        embeddings=Embeddings(**settings["embeddings"]),
        max_epochs=job.pop("max_epochs"),
        random_state=settings["seed"],
        verbose=True,
    )
    n_processes = Hardware(**job).n_processes
    corpus, folder = _load_corpus(settings), RunFolder(path)
    run = identity(model, corpus, settings["excerpts"], n_processes)
    terms = run, settings["overwrite"], "add overwrite=true"
    if not is_first_process():  # It must not wait for a first process that will never train.
        folder.make_way(*terms)
        if not folder.is_finished:
            model.fit(corpus, checkpoint=folder.checkpoint, **job)
        return
    with folder.claim(*terms):
        if folder.is_finished:
            terminal.say(f"This run has already finished, in {path}")
            return
        write_text(path / "config.yaml", OmegaConf.to_yaml(settings))
        terminal.show_figures("Corpus", corpus.statistics())
        with tracking(settings, corpus, path) as tracker:
            model.fit(corpus, checkpoint=folder.checkpoint, logger=tracker.logger, **job)
            explorer = folder.write_results(model, corpus, settings["excerpts"])
            tracker.log_results(model.fitted_, explorer)
            folder.finish(explorer)


def _load_corpus(settings: Mapping[str, Any]) -> Corpus:
    arguments = dict(settings["dataset"])
    corpus = get_method(arguments.pop("_target_"))(**arguments)
    return corpus.for_tuning(settings["validation"]) if settings["validation"] else corpus
