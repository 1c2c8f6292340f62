"""One run, from its config to its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hydra.utils import get_method
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from topicstrata import terminal
from topicstrata.data.corpus import Corpus
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.estimator import TopicModel
from topicstrata.experiment.tracking import tracking
from topicstrata.files import write_text
from topicstrata.run_folder import RunFolder, is_first_process


def run_job(config: DictConfig, choices: Mapping[str, str], path: Path) -> None:
    settings = _resolve(config)
    corpus = _load_corpus(settings)
    model = TopicModel(
        choices["model"],
        n_topics=settings["topics"]["sizes"],
        options=settings["model"] | settings["ablation"],
        embeddings=Embeddings(**settings["embeddings"]),
        max_epochs=settings["trainer"]["max_epochs"],
        random_state=settings["seed"],
        verbose=True,
    )
    folder = RunFolder(path)
    job = {key: value for key, value in settings["trainer"].items() if key != "max_epochs"}
    job["checkpoint"] = folder.checkpoint
    if not is_first_process():
        model.fit(corpus, **job)
        return
    identity = _identity(settings, choices, corpus)
    with folder.claim(identity, settings["overwrite"], remedy="add overwrite=true"):
        if folder.is_finished:
            terminal.say(f"This run has already finished, in {path}")
            return
        write_text(path / "config.yaml", OmegaConf.to_yaml(settings))
        terminal.show_figures("Corpus", corpus.statistics())
        with tracking(settings, identity, path) as tracker:
            model.fit(corpus, logger=tracker.logger, **job)
            tracker.log_results(model.fitted_, corpus, folder.finish(model, corpus))


def _resolve(config: DictConfig) -> Any:
    try:
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise InputError(f"This run needs a value for {error.full_key}.") from None


def _load_corpus(settings: Mapping[str, Any]) -> Corpus:
    arguments = dict(settings["dataset"])
    corpus = get_method(arguments.pop("_target_"))(**arguments)
    return corpus.for_tuning(settings["validation"]) if settings["validation"] else corpus


def _identity(
    settings: Mapping[str, Any], choices: Mapping[str, str], corpus: Corpus
) -> dict[str, Any]:
    """All that decides a run's results."""
    embeddings = Embeddings(**settings["embeddings"])
    return {
        "dataset": corpus.name,
        "model": choices["model"],
        "ablation": choices["ablation"],
        "seed": settings["seed"],
        "sizes": settings["topics"]["sizes"],
        "options": settings["model"] | settings["ablation"],
        "max_epochs": settings["trainer"]["max_epochs"],
        "embeddings": embeddings.identity(corpus),
        "documents": corpus.digest(),
    }
