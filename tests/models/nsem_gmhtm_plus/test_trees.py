"""The trees that the default model finds in corpora whose structure is known."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from tests.reviews import THEMES, reviews
from topicstrata import TopicModel
from topicstrata.data.corpus import Corpus
from topicstrata.errors import InputError
from topicstrata.models.nsem_gmhtm_plus import sample

WORDS = 12  # Of each theme, and of each subject.


def themed(sizes, per_subject=1, length=7, seed=0):
    """So many documents of each theme. A third of their words are their subject's."""
    random, n_themes = np.random.default_rng(seed), len(sizes)
    labels = np.repeat(np.arange(n_themes), sizes)
    shares = np.hstack([2 * np.eye(n_themes), np.eye(n_themes)[np.arange(n_themes) // per_subject]])
    counts = random.multinomial(length, np.repeat(shares, WORDS, 1)[labels] / (3 * WORDS))
    return Corpus.of(counts, [f"w{i}" for i in range(counts.shape[1])], labels=labels)


def with_rows(corpus, rows):
    return Corpus.of(sparse.vstack([corpus.counts, sparse.csr_array(rows)]), corpus.vocabulary)


def fit(corpus, vectors=None, **settings):
    """Training moves no document, so one epoch shows the tree."""
    return TopicModel(**{"max_epochs": 1} | settings).fit(corpus, document_vectors=vectors)


def paths(model, corpus, vectors=None):
    leaves = model.transform(corpus, document_vectors=vectors).argmax(1)
    return model.fitted_.hierarchy.paths[leaves].T


@pytest.mark.parametrize(("n_themes", "length"), [(2, 20), (8, 5), (8, 200), (30, 7)])
def test_disjoint_themes_get_a_leaf_each_and_no_parent(n_themes, length):
    corpus = themed([40] * n_themes, length=length)
    (leaves,) = paths(fit(corpus), corpus)
    assert adjusted_rand_score(corpus.labels, leaves) == 1


@pytest.mark.parametrize(("n_themes", "per_subject"), [(9, 3), (40, 4)])
def test_themes_hang_under_their_subjects(n_themes, per_subject):
    corpus = themed([40] * n_themes, per_subject, length=10)
    subjects, leaves = paths(fit(corpus), corpus)
    assert adjusted_rand_score(corpus.labels, leaves) > 0.98
    assert adjusted_rand_score(corpus.labels // per_subject, subjects) == 1


@pytest.mark.parametrize("sizes", [(1,), (3,), (40,), (1, 2), (4, 4), (2, 5, 7), (2, 6, 20, 50)])
def test_sizes_that_are_given_are_obeyed(sizes):
    hierarchy = fit(themed([20] * 9, 3), n_topics=sizes).fitted_.hierarchy
    assert hierarchy.sizes == list(sizes)
    assert [len(set(parents)) for parents in hierarchy.parents] == list(sizes[:-1])


def test_a_theme_in_two_percent_of_the_documents_gets_a_leaf():
    corpus = themed([150] * 4 + [12])
    table = fit(corpus).document_topics(corpus)
    assert adjusted_rand_score(corpus.labels, table["topic_0"].cat.codes) == 1
    assert table["note"].isna().all()


def test_copies_of_a_message_take_no_leaf_and_move_no_document():
    corpus = themed([60] * 6, 3)
    model = fit(with_rows(corpus, corpus.counts[[0] * 400]))
    assert model.fitted_.hierarchy.sizes == [2, 6]
    assert adjusted_rand_score(corpus.labels, paths(model, corpus)[-1]) > 0.98


def test_a_few_long_texts_do_not_swamp_short_ones():
    corpus = themed([75] * 8)
    long = np.random.default_rng(0).poisson(40, (5, len(corpus.vocabulary)))
    model = fit(with_rows(corpus, long))
    assert adjusted_rand_score(corpus.labels, paths(model, corpus)[-1]) == 1


@pytest.mark.parametrize("rows", [[[1, 1]] * 50, [[1, 0], [0, 1]], [[3, 1], [0, 1], [0, 1]]])
@pytest.mark.parametrize("sizes", [None, (1, 2)])
def test_the_least_of_corpora_can_be_fitted(rows, sizes):
    corpus = Corpus.of(np.array(rows), ["a", "b"])
    table = fit(corpus, n_topics=sizes).document_topics(corpus)
    assert table["fit"].between(0.1, 1).all()


def test_a_sample_finds_the_tree_of_a_larger_corpus(monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_SIZE", 300)
    corpus = themed([300] * 6)
    assert adjusted_rand_score(corpus.labels, paths(fit(corpus), corpus)[-1]) == 1


def test_the_seed_moves_no_document():
    corpus = themed([30] * 9, 3, length=3)
    first, second = (paths(fit(corpus, random_state=seed), corpus) for seed in (0, 1))
    assert np.array_equal(first, second)


def test_vectors_tell_apart_what_words_cannot_and_place_a_document_without_words():
    random, corpus = np.random.default_rng(0), themed([400])
    labels = np.arange(400) % 5
    vectors = np.eye(16)[labels] + 0.1 * random.normal(size=(400, 16))
    model = fit(corpus, vectors)
    leaves = paths(model, corpus, vectors)[-1]
    assert adjusted_rand_score(labels, leaves) == 1
    wordless = Corpus.of(np.zeros((5, len(corpus.vocabulary))), corpus.vocabulary)
    assert np.array_equal(paths(model, wordless, vectors[:5])[-1], leaves[:5])


@pytest.mark.parametrize("sizes", [None, (2, 6), (3,), (3, 12)])
def test_themes_are_the_first_leaves_and_gather_documents_without_their_words(sizes):
    table, themes = reviews(), {"Audio": ["bass"], "Delays": ["courier", "tracking"]}
    model = fit(table["text"], themes=themes, n_topics=sizes, max_epochs=30)
    leaves = paths(model, table["text"])[-1]
    assert (leaves[table["label"] == "sound"] == 0).all()
    assert (leaves[table["label"] == "late"] == 1).all()
    assert "bass" in np.array(model.vocabulary_)[model.fitted_.hierarchy.top_words(5)[-1][0]]
    if sizes is None:
        assert adjusted_rand_score(table["label"], leaves) == 1


def test_two_themes_can_share_what_would_be_one_leaf():
    texts = reviews()["text"]
    leaves = paths(fit(texts, themes={"Bass": ["bass"], "Echo": ["echo"]}), texts)[-1]
    bass, echo = (texts.str.contains(word) for word in ("bass", "echo"))
    assert (leaves[bass & ~echo] == 0).all()
    assert (leaves[echo & ~bass] == 1).all()


def test_more_themes_than_leaves_are_refused():
    with pytest.raises(InputError, match="3 themes"):
        fit(reviews()["text"], themes={x: [x] for x in ("bass", "box", "bank")}, n_topics=2)


@pytest.mark.parametrize("name", ["nsem_gmhtm_plus", "lda"])
def test_a_new_subject_fits_no_topic_and_new_texts_of_known_ones_do(name):
    known = tuple(THEMES)[:5]
    settings = {"n_topics": 5, "max_epochs": 100} if name == "lda" else {}
    model, later = fit(reviews(themes=known)["text"], model=name, **settings), reviews(seed=1)
    table, is_new = model.document_topics(later["text"]), ~later["label"].isin(known)
    assert roc_auc_score(is_new, -table["fit"]) == 1
    assert not (table["note"][~is_new] == "fits no topic").any()
    if name != "lda":  # The general measure is not calibrated to the corpus.
        assert (table["note"][is_new] == "fits no topic").mean() > 0.9
