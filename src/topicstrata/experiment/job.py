"""One run, from its resolved config to its folder."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_method, instantiate
from omegaconf import OmegaConf

from topicstrata.data.corpus import Corpus
from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source
from topicstrata.data.text.settings import TextSettings, word_list
from topicstrata.data.vectors import Embeddings
from topicstrata.errors import InputError
from topicstrata.estimator import TopicModel
from topicstrata.experiment.reference import external_scores, read_reference
from topicstrata.experiment.tracking import Tracker, forgiven, tracking
from topicstrata.fitting.fit import job_for
from topicstrata.fitting.inputs import to_fit
from topicstrata.fitting.themes import read_themes
from topicstrata.report.explorer import Explorer
from topicstrata.runs import screens
from topicstrata.runs.folder import FINISHED, RunFolder
from topicstrata.runs.origin import Origin
from topicstrata.runs.run import Run
from topicstrata.runs.training import Training
from topicstrata.support import terminal
from topicstrata.support.files import read_json
from topicstrata.taxonomy.summary import summarize
from topicstrata.taxonomy.tables import relation_table, topic_table

RELATIONS_PER_LEVEL = 100


def run_job(settings: dict[str, Any], path: Path) -> dict[str, Any]:
    """The run's scores. The further processes of a run on several devices have none."""
    training, reference = _training(settings, RunFolder(path))
    if not training.job.is_first_process:
        training.check()  # It must not wait for a first process that will never train.
        if not training.is_done:
            training.learn()
        return {}
    with training.claimed():
        if training.is_done:
            terminal.say(f"Skipped: this run has already finished, in {path}")
            return read_json(path / FINISHED)
        terminal.show_figures("Corpus", training.corpus.statistics())
        with tracking(settings, training.corpus, path) as tracker:
            run = training.learn(logger=tracker.logger)
            if reference is not None and run.results is not None:
                run.results.scores.update(external_scores(run.taxonomy.fitted.hierarchy, reference))
            training.publish(run)
            with forgiven():
                _log(tracker, run)
    scores = read_json(path / FINISHED)
    screens.show_whole_tree(run.taxonomy)
    terminal.show_figures("Scores", scores)
    terminal.say(f"Saved in {path}. To browse the topics, open {training.folder.report}")
    return scores


def files(path: str | list[str], prefix: str = "", **reading: Any) -> Documents:
    """Hydra's `dataset=file` and `dataset=hub`."""
    paths = [f"{prefix}{x}" for x in (path if isinstance(path, list) else [path])]
    given: dict[str, Any] = {
        key: value if isinstance(value, list) else str(value)
        for key, value in reading.items()
        if value is not None
    }
    return Documents(Source(paths, **given))


def _training(settings: Mapping[str, Any], folder: RunFolder) -> tuple[Training, Corpus | None]:
    """The run, and the outside corpus that it is also scored on."""
    options, job = settings["model"] | settings["ablation"], dict(settings["trainer"])
    dataset, encoder, themes = dict(settings["dataset"]), settings["encoder"], settings["themes"]
    plan = TopicModel(
        options.pop("name"),
        n_topics=settings["topics"]["sizes"],
        options=options,
        embeddings=Embeddings(**settings["embeddings"]),
        encoder=encoder["name"],
        themes=read_themes(Path(themes).expanduser()) if isinstance(themes, str) else themes,
        max_epochs=job.pop("max_epochs"),
        random_state=settings["seed"],
        verbose=True,
        **_text_settings(dataset),
    ).plan()
    read = get_method(dataset.pop("_target_"))
    held_out = dataset.pop("test") if read is files else 0  # Other data sets come with a split.
    documents = read(**dataset)
    corpus = to_fit(documents, plan, None, encoder["path"], held_out)
    if settings["validation"]:
        corpus = corpus.for_tuning(settings["validation"])
    inputs = [
        Path(x) for x in (themes, encoder["path"], plan.embeddings.path) if isinstance(x, str)
    ]
    origin = None
    if isinstance(documents, Documents):
        screens.show_input(documents.account(), corpus)
        inputs += documents.files()
        origin = Origin.of(documents, folder.path)
    reference = None
    if settings["reference"]:
        inputs.append(Path(settings["reference"]).expanduser())
        reference = read_reference(inputs[-1], corpus)
    ready = job_for(plan, corpus, job | {"callbacks": _callbacks(settings["callbacks"])})
    further = {
        "callbacks": settings["callbacks"],
        "reference": reference and f"{reference.name} {reference.digest()[:12]}",
    }
    training = Training(
        folder,
        plan,
        corpus,
        replace(ready, identity={**ready.identity, **further}),
        origin,
        inputs,
        settings["excerpts"],
        settings["period"],
        settings["overwrite"],
        "add overwrite=true",
        {"config.yaml": OmegaConf.to_yaml(settings)},
    )
    return training, reference


def _callbacks(configs: Mapping[str, Any]) -> list[Any]:
    try:
        return [instantiate(config, _convert_="all") for config in configs.values() if config]
    except InstantiationException as error:
        raise InputError(str(error)) from None


def _text_settings(dataset: dict[str, Any]) -> dict[str, Any]:
    """Take them out of the data set's config, where null stands for the default."""
    names = [field.name for field in fields(TextSettings)]
    given = {name: value for name in names if (value := dataset.pop(name, None)) is not None}
    if given.get("language") is False:  # YAML reads Norwegian's code as false.
        given["language"] = "no"
    return given | {x: word_list(given[x]) for x in ("stop_words", "keep_words") if x in given}


def _log(tracker: Tracker, run: Run) -> None:
    """The documents' text stays out of W&B."""
    assert run.results is not None
    page = Explorer(summarize(run.taxonomy, run.results.without_excerpts(), run.layout))
    tables = topic_table(run.taxonomy), relation_table(run.taxonomy, RELATIONS_PER_LEVEL)
    tracker.log_results(*tables, run.results.scores, page.html())
