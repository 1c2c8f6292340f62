"""What scikit-learn has too, for commands that cannot wait a second to import it."""

from typing import Any

import numpy as np
from scipy import sparse


def unit_rows(matrix: Any) -> Any:
    """A dense or sparse matrix with rows of length 1, or 0 where they were.

    >>> unit_rows(sparse.csr_array([[3.0, 4.0], [0.0, 0.0]])).toarray()
    array([[0.6, 0.8],
           [0. , 0. ]])
    """
    lengths = np.sqrt((matrix * matrix).sum(1))
    lengths[lengths == 0] = 1
    if not sparse.issparse(matrix):
        return matrix / lengths[:, None]
    rows = sparse.csr_array(matrix, copy=True)
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows
