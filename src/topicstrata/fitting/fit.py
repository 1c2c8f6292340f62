"""From a plan and a corpus to a fitted model."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from time import perf_counter
from typing import Any

import torch
from scipy import sparse

from topicstrata.data.corpus import Corpus
from topicstrata.errors import InputError
from topicstrata.fitting.fitted import Fitted
from topicstrata.fitting.inference import Survey, survey
from topicstrata.fitting.plan import Plan
from topicstrata.models import model_class
from topicstrata.models.core.base import arrays
from topicstrata.models.core.job import Job, Task
from topicstrata.models.core.training import own_device, seeded
from topicstrata.support.files import as_json

SET_BY_THE_PLAN = {"seed", "verbose", "identity"}


def job_for(plan: Plan, corpus: Corpus, settings: Mapping[str, Any]) -> Job:
    """How the plan is to run. The job carries the fit's identity."""
    if fixed := SET_BY_THE_PLAN & set(settings):
        raise InputError(f"fit cannot set {min(fixed)}: TopicModel's parameters decide it.")
    job = Job.of(
        "fit", {**settings, "seed": plan.seed, "verbose": bool(plan.parameters["verbose"])}
    )
    return replace(job, identity=json.loads(as_json(plan.identity(corpus, job.n_processes))))


def fit(
    plan: Plan, corpus: Corpus, themes: sparse.csr_array | None, job: Job
) -> tuple[Fitted, Survey]:
    """Learn from the documents that are not held out, and then place them all."""
    train, start = corpus.without_repeats().for_fitting(), perf_counter()
    with seeded(plan.seed):
        task = Task(train, plan.options, plan.sizes, plan.embeddings, themes)
        module, source = model_class(plan.model).learn(task, job)
    with torch.no_grad():
        hierarchy, state = module.eval().hierarchy(), module.state_dict()
    fitted = Fitted(
        plan.model,
        plan.parameters,
        dict(job.identity),
        asdict(module.options),
        asdict(module.shape),
        dict(zip(state, arrays(state.values()), strict=True)),
        hierarchy,
        corpus.vocabulary,
        corpus.tokenizer,
        source,
        module.history,
        seconds=0,
    )
    del module, state, task, train
    fitted.module.offer(own_device(job))
    found = survey(fitted, corpus)
    fitted.module.offer(torch.device("cpu"))
    fitted.prevalence, fitted.ranked = found.prevalence, found.places.ranked
    fitted.seconds = perf_counter() - start
    return fitted, found
