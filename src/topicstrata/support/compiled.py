"""Loops that numba compiles, called with tensors."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

# Starting numba's threads resets OpenMP's thread count, which torch shares.
_torch_threads = torch.get_num_threads()
numba.get_num_threads()
torch.set_num_threads(_torch_threads)


def kernel(signature: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Compile a loop, once per installation, into a function of CPU tensors on torch's threads."""

    def compile_loop(loop: Callable[..., None]) -> Callable[..., None]:
        vectorizable = {"reassoc", "contract", "nsz"}  # NaNs must still propagate.
        compiled = numba.njit(
            f"void({signature})",
            parallel=True,
            cache=True,
            fastmath=vectorizable,
            error_model="numpy",
        )(loop)

        def call(*arguments: Any) -> None:
            numba.set_num_threads(min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
            compiled(*(_array(x) if isinstance(x, Tensor) else x for x in arguments))

        return call

    return compile_loop


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()
