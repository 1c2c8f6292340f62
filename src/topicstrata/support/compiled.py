"""Loops that numba compiles, called with tensors."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from topicstrata.support.forks import after_fork, is_forked, process_lock

# Starting numba's threads resets OpenMP's thread count, which torch shares.
_torch_threads = torch.get_num_threads()
numba.get_num_threads()
torch.set_num_threads(_torch_threads)

after_fork(lambda: torch.set_num_threads(1))  # OpenMP's threads do not survive it.
_turn = process_lock()  # numba's workqueue layer aborts if two threads enter it.


def kernel(signature: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Compile a loop, once per installation, into a function of CPU tensors on torch's threads."""

    def compile_loop(loop: Callable[..., None]) -> Callable[..., None]:
        parallel = _compiled(loop, signature, parallel=True)

        def call(*arguments: Any) -> None:
            arrays = [_array(x) if isinstance(x, Tensor) else x for x in arguments]
            if is_forked():
                _compiled(loop, signature, parallel=False)(*arrays)
                return
            callers_threads = numba.get_num_threads()
            numba.set_num_threads(min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
            try:
                with _turn:
                    parallel(*arrays)
            finally:
                numba.set_num_threads(callers_threads)

        return call

    return compile_loop


@cache
def _compiled(loop: Any, signature: str, parallel: bool) -> Any:
    if not parallel:  # numba's cache goes by a function's name, and ignores its options.
        loop = FunctionType(loop.__code__, loop.__globals__, closure=loop.__closure__)
        loop.__qualname__ += "_serial"
    vectorizable = {"reassoc", "contract", "nsz"}  # NaNs must still propagate.
    compiled = numba.njit(parallel=parallel, fastmath=vectorizable, error_model="numpy")(loop)
    with suppress(RuntimeError):  # With no folder to write to, each process compiles its own.
        compiled.enable_caching()
    compiled.compile(f"void({signature})")
    compiled.disable_compile()
    return compiled


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()
