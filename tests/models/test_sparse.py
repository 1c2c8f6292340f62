from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from torch.testing import assert_close

from topicstrata.data.batch import Batch
from topicstrata.data.corpus import as_counts
from topicstrata.data.datamodule import gathered
from topicstrata.models.core import sparse

shapes = st.tuples(st.integers(1, 20), st.integers(1, 70), st.integers(1, 40))


@pytest.fixture(autouse=True, scope="module", params=["cpu", "dense on a GPU", "sparse on a GPU"])
def branch(request):
    """Each test also runs the formulas that a GPU would, on CPU tensors that deny being so."""
    with pytest.MonkeyPatch.context() as own:
        own.setattr(torch.Tensor, "is_cpu", request.param == "cpu")
        if request.param == "sparse on a GPU":
            own.setattr(sparse, "MOST_DENSE_CELLS", 100)
        if request.param != "cpu":
            own.delattr(sparse.kernels, "mixture")
            own.delattr(sparse.kernels, "transposed_product")
        yield


def example(n_documents, n_words, n_topics):
    torch.manual_seed(n_words)
    dense = np.random.default_rng(n_topics).poisson(0.3, (n_documents, n_words))
    theta = torch.randn(n_documents, n_topics).softmax(1).requires_grad_()
    phi = torch.randn(n_words, n_topics).softmax(0).requires_grad_()
    return Batch.of(as_counts(dense, n_words)), torch.tensor(dense).float(), theta, phi


def assert_same_with_gradients(ours, theirs, inputs):
    assert_close(ours, theirs, rtol=1e-4, atol=1e-4)
    upstream = torch.randn_like(ours)
    gradients = (torch.autograd.grad(value, inputs, upstream) for value in (ours, theirs))
    assert_close(*gradients, rtol=1e-3, atol=1e-3)


@given(shapes)
def test_likelihood_equals_the_dense_formula(shape):
    batch, dense, theta, phi = example(*shape)
    expected = (dense * (theta @ phi.T).log()).sum()
    assert_same_with_gradients(sparse.log_likelihood(batch, theta, phi), expected, (theta, phi))


@pytest.mark.parametrize("branch", ["cpu"], indirect=True)
@given(shapes, st.integers(1, 30), st.integers(1, 90))
def test_tiles_and_bands_change_no_bit(branch, shape, n_tiles, n_bands):
    batch, _, theta, phi = example(*shape)
    whole = sparse.expected_counts(batch, theta, phi)
    with patch.object(sparse, "_cuts", return_value=(n_tiles, n_bands)):
        assert sparse.expected_counts(batch, theta, phi).equal(whole)


@given(shapes)
def test_product_equals_the_dense_one(shape):
    batch, dense, _, phi = example(*shape)
    assert_same_with_gradients(sparse.sparse_product(batch, phi), dense @ phi, (phi,))
    assert_close(batch.dense, dense)


@given(shapes)
def test_transposed_product_equals_the_dense_one(shape):
    batch, dense, theta, _ = example(*shape)
    assert_close(sparse.transposed_product(batch, theta.detach()), dense.T @ theta)


@given(shapes, st.integers(0, 50))
def test_gathered_rows_are_the_corpuss_however_they_are_padded(shape, n_extra):
    batch, dense, _, phi = example(*shape)
    assume(dense.any())
    rows = torch.randint(len(dense), (5,))
    n_entries = int(dense[rows].count_nonzero()) + n_extra
    some = gathered(batch, rows, n_entries)
    assert len(some.words) == n_entries
    assert_close(some.dense, dense[rows])
    assert_close(sparse.sparse_product(some, phi), dense[rows] @ phi)


def test_softmax_likelihood_is_minus_the_cross_entropy():
    batch, dense, _, _ = example(9, 30, 4)
    logits = torch.randn(9, 30, requires_grad=True)
    expected = -torch.nn.functional.cross_entropy(logits, dense, reduction="sum")
    assert_same_with_gradients(sparse.softmax_log_likelihood(batch, logits), expected, (logits,))


def test_expected_counts_share_out_each_token_by_bayes_rule():
    batch, dense, theta, phi = example(9, 30, 4)
    joint = theta[:, None] * phi
    expected = (dense[..., None] * joint / joint.sum(2, keepdim=True)).sum(1)
    assert_close(sparse.expected_counts(batch, theta, phi), expected)
