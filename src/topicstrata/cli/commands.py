"""What the commands do."""

import json
from argparse import Namespace
from pathlib import Path

from topicstrata.data.readers.documents import Documents
from topicstrata.data.text.counting import VocabularyRule
from topicstrata.data.vectors import KINDS, Embeddings
from topicstrata.errors import InputError
from topicstrata.estimator import TopicModel
from topicstrata.fitting.fit import as_sizes
from topicstrata.runs.folder import RunFolder, identity
from topicstrata.runs.word_lists import score_lists
from topicstrata.support import terminal
from topicstrata.support.spreadsheet import write_csv
from topicstrata.taxonomy.tables import document_table


def fit(options: Namespace) -> None:
    folder = RunFolder(options.out)
    if folder.is_finished and not options.overwrite:
        raise InputError(f"{folder.path} holds a run. Choose another folder, or add --overwrite.")
    model = TopicModel(
        options.model,
        n_topics=as_sizes(options.topics),
        embeddings=_embeddings(options.embeddings),
        max_epochs=options.epochs,
        random_state=options.seed,
        verbose=True,
    )
    rule = VocabularyRule(
        options.min_documents,
        max_words=options.max_words or VocabularyRule.max_words,
        stop_words=frozenset(options.stop_words),
        keep_repeated_lines=options.keep_repeated_lines,
    )
    corpus = Documents(options.source).corpus(options.language, rule, options.held_out)
    excerpts = not options.no_excerpts
    with folder.claim(identity(model, corpus, excerpts), options.overwrite, "add --overwrite"):
        terminal.show_figures("Corpus", corpus.statistics())
        model.fit(corpus, checkpoint=folder.checkpoint)
        folder.finish(folder.write_results(model, corpus, excerpts))


def apply(options: Namespace) -> None:
    if options.out.exists() and not options.overwrite:
        raise InputError(f"{options.out} exists. Choose another name, or add --overwrite.")
    if options.out.resolve() in [Path(file).resolve() for file in options.files]:
        raise InputError(f"{options.out} is the input. Choose another name.")
    fitted = RunFolder(options.folder).load_model().fitted_
    corpus = Documents(options.source).counted_with(fitted.tokenizer, fitted.vocabulary)
    write_csv(
        document_table(corpus.ids, corpus.has_words, fitted.assign(corpus.counts)), options.out
    )
    n_empty = (~corpus.has_words).sum()
    terminal.say(f"Wrote {len(corpus):,} rows to {options.out}; {n_empty:,} had no known word.")


def report(options: Namespace) -> None:
    folder = RunFolder(options.folder)
    explorer = folder.explorer(options.umap)
    explorer = explorer.without_excerpts() if options.no_excerpts else explorer
    explorer.save(folder.report)
    terminal.say(f"Wrote {folder.report}")
    if options.figures:
        from topicstrata.report.figures import export

        export(explorer.summary, folder.path / "figures", options.figures)
        terminal.say(f"Wrote the figures to {folder.path / 'figures'}")


def score(options: Namespace) -> None:
    print(json.dumps(score_lists(options.lists, options.source, options.language), indent=2))


def _embeddings(choice: str) -> Embeddings:
    kind, _, name = choice.partition(":")
    if kind in KINDS:
        return Embeddings(kind, model=name or Embeddings.model)
    if not Path(choice).expanduser().is_file():
        raise InputError(f"--embeddings {choice} is neither a file nor one of {', '.join(KINDS)}.")
    return Embeddings("file", path=choice)
