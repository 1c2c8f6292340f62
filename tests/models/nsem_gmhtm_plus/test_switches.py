"""Each part of the default model moves the score that it exists for."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from scipy import sparse

from topicstrata import TopicModel
from topicstrata.data.batch import Batch
from topicstrata.data.corpus import Corpus
from topicstrata.models.nsem_gmhtm_plus import MODEL

N_THEMES, N_OWN, N_EVERYDAY = 6, 40, 40


def documents(n=900):
    """Like prose: each text mixes two themes with everyday words, and repeats one of those.

    Pairs of themes share half of their words, and a theme's words come in two sets that seldom
    meet. Word vectors know the themes.
    """
    random, labels = np.random.default_rng(0), np.arange(n) % N_THEMES
    own = np.eye(2 * N_THEMES)[2 * labels + random.integers(2, size=n)]
    aside = np.eye(2 * N_THEMES)[random.integers(2 * N_THEMES, size=n)]
    near = np.repeat(np.eye(N_THEMES // 2)[labels // 2], 4, 1) / 4
    themes = np.kron(0.3 * own + 0.15 * aside + 0.2 * near, random.dirichlet(np.full(20, 5)))
    counts = random.multinomial(25, np.hstack([themes, np.full((n, N_EVERYDAY), 0.35 / 40)]))
    counts[np.arange(n), -1 - random.integers(N_EVERYDAY, size=n)] += 4
    vectors = np.eye(8, dtype="f4")[np.minimum(np.arange(counts.shape[1]) // N_OWN, N_THEMES)]
    fields = {"labels": labels, "held_out": np.arange(n) >= 0.7 * n, "word_vectors": vectors}
    return Corpus.of(counts, [f"w{i}" for i in range(counts.shape[1])], **fields)


CORPUS = documents()


@cache
def fit(epochs=20, **options):
    return TopicModel(n_topics=(3, 6), max_epochs=epochs, options=options).fit(CORPUS)


def scores(model):
    found, (roots, leaves) = model.evaluate(CORPUS), model.topic_word_
    tops = np.concatenate(model.fitted_.hierarchy.top_words(15))
    return found | {
        "leaf_nmi": found["nmi_by_level"][-1],
        "likelihood": -found["perplexity"],
        "subject_words_listed": (tops < N_THEMES * N_OWN).mean(),
        "subject_words_of_roots": roots[:, :-N_EVERYDAY].sum(),
        "words_not_repeated": leaves[:, :-N_EVERYDAY].sum(),
        "purity": leaves[:, :-N_EVERYDAY].reshape(-1, N_THEMES, N_OWN).sum(2).max(1).mean(),
    }


@pytest.mark.parametrize(
    ("switch", "score", "others"),
    [
        ("gmm", "leaf_nmi", {}),
        ("coherence", "npmi", {}),
        ("uniqueness", "tu", {}),
        ("aboutness", "subject_words_listed", {"coherence": 0}),
        ("background", "subject_words_of_roots", {}),
        ("damping", "words_not_repeated", {}),
        ("refinements", "likelihood", {}),
        ("word_dropout", "likelihood", {}),
        ("clustered_start", "npmi", {"epochs": 3}),
        ("pwe", "purity", {"epochs": 3}),
    ],
)
def test_a_score_falls_without_its_part(switch, score, others):
    off = type(getattr(MODEL.options_type, switch) or 0)(0)
    assert scores(fit(**others, **{switch: off}))[score] < scores(fit(**others))[score]


def test_the_structural_equations_relate_the_themes_that_share_words():
    hierarchy = fit().fitted_.hierarchy
    pairs = hierarchy.top_words(1)[1][:, 0] // N_OWN // 2
    first, second = hierarchy.strongest_relations(1, 3)
    assert (pairs[first] == pairs[second]).all()
    assert all(np.abs(np.linalg.eigvals(w)).max() < 0.5 for w in hierarchy.relations)
    assert fit(1, nsem=False).relations_ is None


def test_clusters_are_the_subjects_or_as_many_as_are_asked_for():
    table = fit().document_topics(CORPUS)
    assert (table["cluster"] == table["topic_0"].cat.codes).mean() > 0.95
    assert fit(1, components=5).document_topics(CORPUS)["cluster"].nunique() == 5


def test_shares_add_up_the_tree():
    children = fit().transform(CORPUS, 1) @ (fit().parent_weights_[0] > 0).T
    assert np.allclose(fit().transform(CORPUS, 0), children, atol=1e-6)


def test_the_loss_changes_no_state():
    fitted = fit().fitted_.module
    module = MODEL(fitted.options, fitted.shape)
    module.load_state_dict({name: torch.tensor(x) for name, x in fit().fitted_.weights.items()})
    before = {name: value.clone() for name, value in module.state_dict().items()}
    terms = module.loss_terms(Batch.of(CORPUS.counts))
    assert list(terms) == ["reconstruction", "coherence", "aboutness", "uniqueness"]
    torch.testing.assert_close(module.state_dict(), before, rtol=0, atol=0)


def test_word_pairs_come_from_training_documents_only():
    changed = CORPUS.counts.toarray()
    changed[CORPUS.held_out, ::7] += 5  # Pairs that training never saw.
    other = TopicModel(**fit(3).get_params()).fit(replace(CORPUS, counts=sparse.csr_array(changed)))
    assert np.array_equal(fit(3).topic_word_[1], other.topic_word_[1])
