"""The explorer's size, and its time to write, draw and answer, for a made-up run."""

import shutil
from argparse import ArgumentParser
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import call
from topicstrata.data.text.tokenizer import Tokenizer
from topicstrata.fitting.fitted import Fitted
from topicstrata.fitting.places import Places
from topicstrata.hierarchy import Hierarchy
from topicstrata.report.explorer import Explorer
from topicstrata.taxonomy.results import QUOTES_PER_LEAF, Quote, Results
from topicstrata.taxonomy.summary import lay_out, summarize
from topicstrata.taxonomy.tree import Taxonomy

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
QUOTE_LENGTH = 500
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def made_up_taxonomy(sizes: Sequence[int], n_words: int, seed: int = 0) -> Taxonomy:
    """Topic i of a level is under topic i of the level above, counted round and round."""
    random = np.random.default_rng(seed)
    letters = random.choice(list("abcdefghijklmnopqrstuvwxyz"), (n_words, 7))
    vocabulary = ["".join(word) for word in letters]
    topic_word = [random.dirichlet(np.full(n_words, 0.02), n).astype("f4") for n in sizes]
    parent_weights = [np.eye(above)[:, np.arange(n) % above] for above, n in pairwise(sizes)]
    relations = [np.triu(random.random((n, n)) ** 20, 1) for n in sizes]
    prevalence = [random.dirichlet(np.full(sizes[-1], 5))]
    for weights in reversed(parent_weights):
        prevalence.insert(0, weights @ prevalence[0])
    fitted = Fitted(
        name="made_up",
        parameters={},
        identity={"seed": seed},
        options={},
        shape={},
        weights={},
        hierarchy=Hierarchy(topic_word, parent_weights, [x + x.T for x in relations]),
        vocabulary=vocabulary,
        tokenizer=Tokenizer(),
        embeddings="none",
        history=[{"loss": 100 / epoch, "seconds": 1} for epoch in range(1, 31)],
        seconds=30,
        prevalence=prevalence,
    )
    return Taxonomy(fitted)


def made_up_results(taxonomy: Taxonomy, n_documents: int, seed: int = 0) -> Results:
    """Random places, labels and dates, which are the worst case: they do not compress."""
    random, fitted = np.random.default_rng(seed), taxonomy.fitted
    n_leaves = fitted.hierarchy.sizes[-1]
    order = np.argsort(random.random((1000, n_leaves)))[:, : Places.n_kept(n_documents)]
    shifts = random.integers(n_leaves, size=(n_documents, 1))
    ranked = ((order[random.integers(1000, size=n_documents)] + shifts) % n_leaves).astype("i2")
    path = [ranked[:, 0]]
    for parents in reversed(fitted.hierarchy.parents):
        path.insert(0, parents[path[0]].astype("i2"))
    places = Places(
        ranked,
        np.broadcast_to(0.5 ** np.arange(1, ranked.shape[1] + 1, dtype="f4"), ranked.shape),
        np.stack(path, 1),
        np.full((n_documents, len(path)), 0.5, "f4"),
        np.full(n_documents, -1, "i2"),
        random.beta(4, 2, n_documents).astype("f4"),
    )
    words = np.array(fitted.vocabulary)
    quotes = [
        Quote(row, rank, " ".join(random.choice(words, QUOTE_LENGTH // 8)))
        for leaf in range(n_leaves)
        for rank, row in enumerate(np.flatnonzero(path[-1] == leaf)[:QUOTES_PER_LEAF].tolist())
    ]
    return Results(
        places,
        np.arange(1, n_documents + 1),
        groups={"shop": random.choice(words[:200], n_documents)},
        dates=np.datetime64("2020-01-01") + random.integers(1000, size=n_documents),
        quotes=quotes,
        coherence=random.uniform(0.1, 0.4, len(taxonomy.topics)).tolist(),
        statistics={"name": "made-up reviews", "vocabulary_size": len(words)},
    )


def time_page(page: Page, path: Path, word: str) -> None:
    """Each time runs until the browser has painted, and includes the cost of driving it."""

    def step(name: str, *actions: tuple[str, str]) -> None:
        def act() -> None:
            for method, argument in actions:
                getattr(page.keyboard if method in ("type", "press") else page, method)(argument)
            page.evaluate(PAINTED)

        call(name, act, 1)

    page.wait_for_timeout(3000)  # The browser is still starting its own processes.
    step("open and draw", ("goto", path.as_uri()), ("wait_for_selector", ".theme"))
    for view in page.locator("#tabs a").all_inner_texts()[1:]:
        step(f"  {view}", ("click", f"#tabs a:text('{view}')"))
    step("  search, first key", ("click", "#search"), ("type", word[0]))
    step("  search, next key", ("type", word[1]))
    step("  open a topic", ("press", "Enter"))
    step("  drop it", ("click", "#topic button:text('Drop')"), ("press", "Enter"))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, nargs="+", default=[10, 90, 900])
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=20_000)
    options = parser.parse_args()
    taxonomy = made_up_taxonomy(options.topics, options.words)
    results = made_up_results(taxonomy, options.documents)
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        path = Path(scratch, "report.html")
        lay_out(made_up_taxonomy([8], 50).fitted)  # A fit has imported scikit-learn by now.
        laid_out = call("lay out the map, once a fit", lambda: lay_out(taxonomy.fitted), 1)
        call("write", lambda: Explorer(summarize(taxonomy, results, laid_out)).save(path), 1)
        print(f"{'size':44}{path.stat().st_size / 1e6:8.3f} MB")
        browser = playwright.chromium.launch(executable_path=BROWSER)
        time_page(browser.new_page(), path, taxonomy.fitted.vocabulary[0])
