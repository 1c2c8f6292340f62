import shutil
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from topicstrata.data.cooccurrence import SHRINKAGE, Cooccurrence
from topicstrata.data.corpus import as_counts
from topicstrata.data.datasets.docstrings import docstring_corpus
from topicstrata.data.datasets.folder import read_folder
from topicstrata.data.vectors import Embeddings, parse_vectors
from topicstrata.errors import InputError


@pytest.fixture
def folder(corpus_folder, tmp_path):
    return shutil.copytree(corpus_folder, tmp_path / "copy")


def test_a_folder_reads_back_also_as_windows_saves_it(corpus, folder):
    for path in folder.glob("*.txt"):
        path.write_text(path.read_text() + "\n", "utf-8-sig", newline="\r\n")
    again = read_folder(folder)
    assert again.digest() == corpus.digest()
    assert again.labels.tolist() == corpus.labels.astype(str).tolist()
    (folder / "label_names.txt").write_text("cats\ndogs\noaks\nelms\n")
    assert read_folder(folder).labels[:2].tolist() == ["cats", "dogs"]


@pytest.mark.parametrize("name", ["train_bow.npz", "test_labels.txt", "preparation.json"])
def test_a_cut_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:30])
    with pytest.raises(InputError, match=name):
        read_folder(folder)


@pytest.mark.parametrize("rows", [[[1, -1]], [[1, np.nan]], [[1, 2, 3]]])
def test_impossible_counts_are_refused(rows):
    with pytest.raises(InputError):
        as_counts(sparse.csr_array(np.array(rows)), 2)


def test_tuning_never_sees_test_documents(corpus):
    tuning = corpus.for_tuning(0.25)
    assert set(tuning.ids) == set(corpus.train.ids)
    assert tuning.statistics()["validation_documents"] == 100


def test_docstrings_are_read_without_importing_their_package(tmp_path, monkeypatch):
    (tmp_path / "fruit").mkdir()
    functions = [
        f'def f{i}():\n    """{("apple ", "pear ")[i % 2] * 30 if i < 40 else "x " * 30}{i}\n\n'
        f'    >>> {"doctest" * (i < 30)}\n    """\n'
        for i in range(200)
    ]
    (tmp_path / "fruit" / "__init__.py").write_text("raise SystemExit\n" + "".join(functions))
    monkeypatch.syspath_prepend(tmp_path)
    corpus = docstring_corpus("docstrings", ["fruit"], 500, 0.1)
    assert (len(corpus), corpus.vocabulary) == (200, ["apple", "pear"])
    assert "fruit" not in sys.modules


@given(seed=st.integers(0, 99), n_words=st.integers(2, 40), rate=st.floats(0.01, 2))
def test_neighbours_are_the_best_of_the_dense_table(seed, n_words, rate):
    counts = np.random.default_rng(seed).poisson(rate, (30, n_words))
    joint = np.sign(counts.T) @ np.sign(counts)
    p = joint.clip(min=1) / 31
    table = np.log(p / np.outer(p.diagonal(), p.diagonal())) / -np.log(p)
    table = (table * joint / (joint + SHRINKAGE) * (1 - np.eye(n_words))).clip(min=0)
    found = Cooccurrence(sparse.csr_array(counts, dtype="f4")).neighbours(5).toarray()
    assert np.allclose(found, table * (found > 0), atol=1e-5)
    assert np.allclose(found.sum(1), np.sort(table)[:, -5:].sum(1), atol=1e-5)


def test_learned_vectors_bring_a_topics_words_together(corpus):
    vectors = Embeddings("corpus").vectors(corpus, seed=0)
    similarity = vectors @ vectors.T - 100 * np.eye(80)
    assert np.mean(similarity.argmax(1) // 20 == np.arange(80) // 20) > 0.9


@pytest.mark.parametrize("header", [[], ["5 2\n"]])
def test_glove_and_word2vec_text(header):
    lines = ["Paris 1 2\n", "at home 9 9\n", "\n", "Cat 7 7\r\n", "cat 3 4 \n", "CAT 8 8\n"]
    vectors = parse_vectors(header + lines, ["at", "cat", "paris"])
    assert vectors.tolist() == [[0, 0], [3, 4], [1, 2]]


@pytest.mark.parametrize("line", ["cat 1", "cat 1 2 3", "cat 1,5 2,5", "cat nan 1"])
def test_a_bad_vector_names_its_line(line):
    with pytest.raises(ValueError, match="line 2"):
        parse_vectors(["dog 1 2", line], ["cat", "dog"])
