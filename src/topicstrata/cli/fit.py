"""The `fit` command."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from topicstrata.data.corpus import Corpus
from topicstrata.data.readers.documents import Documents
from topicstrata.data.text.settings import word_list
from topicstrata.data.vectors import KINDS, Embeddings
from topicstrata.errors import InputError
from topicstrata.estimator import TopicModel
from topicstrata.fitting import inputs
from topicstrata.fitting.fit import job_for
from topicstrata.fitting.themes import read_themes
from topicstrata.models import model_class
from topicstrata.runs import screens
from topicstrata.runs.folder import RESULTS, RunFolder
from topicstrata.runs.origin import Origin
from topicstrata.runs.training import Training
from topicstrata.support.terminal import say
from topicstrata.taxonomy.tables import notes

SHORT_TEXT = 20  # Distinct known words, in the median document.
ADVISED_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def fit(options: Namespace) -> None:
    folder, plan = RunFolder(options.out), _estimator(options).plan()
    folder.settle()
    if folder.is_finished and not options.overwrite:
        raise InputError(f"{folder.path} holds a run. Choose another folder, or add --overwrite.")
    documents = Documents(options.source)
    further = [options.themes, options.document_vectors, plan.embeddings.path]
    further += [options.stop_words, options.keep_words]
    given = [*documents.files(), *(Path(name) for name in further if name)]
    folder.guard(RESULTS, given)
    corpus = inputs.to_fit(documents, plan, None, options.document_vectors, options.held_out)
    job = job_for(plan, corpus, {"accelerator": options.accelerator})
    excerpts, terms = not options.no_excerpts, (options.overwrite, "add --overwrite")
    origin = Origin.of(documents, folder.path)
    training = Training(folder, plan, corpus, job, origin, given, excerpts, options.period, *terms)
    with training.claimed():
        screens.show_input(documents.account(), corpus)
        training.publish(run := training.learn())
    assert run.results is not None
    screens.show_top(run.taxonomy, placed := run.placed)
    screens.show_notes(notes(run.taxonomy, run.results.places, placed).value_counts(), len(corpus))
    if model_class(plan.model).takes_document_vectors:
        _advise_encoder(corpus)
    screens.show_next_steps(folder.path, run.taxonomy.topics[0].id, len(corpus))


def _estimator(options: Namespace) -> TopicModel:
    return TopicModel(
        options.model,
        n_topics=options.topics,
        options=dict(options.option) or None,
        embeddings=_embeddings(options.embeddings),
        encoder=options.encoder,
        themes=options.themes and read_themes(options.themes),
        language=options.language,
        min_documents=options.min_documents,
        max_words=options.max_words,
        stop_words=word_list(options.stop_words or []),
        keep_words=word_list(options.keep_words or []),
        lemmas=not options.no_lemmas,
        phrases=not options.no_phrases,
        keep_repeated_lines=options.keep_repeated_lines,
        max_epochs=options.epochs,
        random_state=options.seed,
        verbose=True,
    )


def _embeddings(choice: str) -> Embeddings | str:
    kind, _, name = choice.partition(":")
    if kind in KINDS:
        return Embeddings(kind, model=name) if name else kind
    if not Path(choice).expanduser().is_file():
        raise InputError(f"--embeddings {choice} is neither a file nor one of {', '.join(KINDS)}.")
    return Embeddings("file", path=choice)


def _advise_encoder(corpus: Corpus) -> None:
    if corpus.document_vectors is None and np.median(np.diff(corpus.counts.indptr)) < SHORT_TEXT:
        name = ADVISED_ENCODER if corpus.tokenizer.language == "en" else MULTILINGUAL_ENCODER
        say(f"These texts are short. An encoder would sort them better: --encoder {name}")
