"""A fit, from its plan to a named tree."""

from collections.abc import Callable
from dataclasses import replace

from topicstrata.data.corpus import Corpus
from topicstrata.fitting.fit import fit
from topicstrata.fitting.inference import Survey
from topicstrata.fitting.inputs import SIGNATURE, encoder_named
from topicstrata.fitting.plan import Plan
from topicstrata.fitting.themes import theme_words
from topicstrata.hierarchy import topic_id
from topicstrata.metrics.coherence import N_TOP
from topicstrata.models import DEFAULT_MODEL
from topicstrata.models.core.job import Job
from topicstrata.support.command import release_freed_memory
from topicstrata.taxonomy.names import name_topics
from topicstrata.taxonomy.placement import place
from topicstrata.taxonomy.tree import Taxonomy

MOST_LEARNED = 1_000_000  # Documents. The default model's few hundred steps have no use for more.


def grow(
    plan: Plan, corpus: Corpus, job: Job, warn: Callable[[str], None]
) -> tuple[Taxonomy, Survey]:
    guided, seeds = theme_words(plan.themes, corpus)
    for name in plan.themes:
        if name not in guided:
            warn(f"The theme {name!r} gets no topic: the vocabulary has none of its words.")
    if plan.model == DEFAULT_MODEL and not getattr(plan.options, "epochs", None):
        corpus = replace(corpus, most_learned=MOST_LEARNED)
    fitted, found = fit(plan, corpus, seeds, job)
    if plan.encoder:
        fitted.identity[SIGNATURE] = encoder_named(plan.encoder).signature
    if len(corpus) > MOST_LEARNED:
        release_freed_memory()
    bare = Taxonomy(fitted)
    members = place(bare, found.places, {}).topics
    encode = encoder_named(plan.encoder).phrases if plan.encoder else None
    names = name_topics(corpus, members, bare.parents, bare.top_words(N_TOP), encode)
    own = {topic_id(bare.n_levels - 1, leaf): name for leaf, name in enumerate(guided)}
    return replace(bare, names=names, own_names=own), found
