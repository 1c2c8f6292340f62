"""Batch normalisation, then tanh: NSEM-GMHTM's activation, which a step applies ten times."""

from typing import Any

import numpy as np
from numba import float32, njit, prange
from torch import Tensor, nn
from torch.autograd.function import Function, once_differentiable
from torch.nn import functional

from topicstrata.models.core.layers import fast_products, linear
from topicstrata.support.compiled import kernel

EPSILON, MOMENTUM = 1e-5, 0.1  # As in `nn.BatchNorm1d`.
FEWEST_FUSED = 2**15  # Entries. With fewer, calling the loops costs more than they save.
ROW_BLOCKS = 8  # Fixed, so that the columns' sums do not depend on the thread count.


class Squash(nn.BatchNorm1d):
    def forward(self, input: Tensor) -> Tensor:
        state = self.running_mean, self.running_var, self.weight, self.bias
        if self.training and input.is_cpu and input.numel() >= FEWEST_FUSED:
            return _Fused.apply(input.float(), *state)
        return functional.batch_norm(input, *state, self.training).tanh()


class Perceptron(nn.Sequential):
    """One squashed hidden layer."""

    def __init__(self, n_in: int, n_hidden: int, n_out: int) -> None:
        first = linear(n_in, n_hidden, bias=False)
        super().__init__(first, Squash(n_hidden), linear(n_hidden, n_out))

    def forward(self, input: Tensor) -> Tensor:
        with fast_products(self):
            return super().forward(input).float()


class _Fused(Function):
    """Two passes each way, which together take less time than torch's tanh alone."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, *state: Tensor) -> Tensor:
        y, moments = x.new_empty(x.shape), x.new_empty(3, x.shape[1])
        _forward(x, *state, y, moments)
        ctx.save_for_backward(x, y, moments)
        return y

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, for_y: Tensor) -> tuple[Tensor | None, ...]:
        x, y, moments = ctx.saved_tensors
        for_x, for_affine = x.new_empty(x.shape), x.new_empty(2, x.shape[1])
        _backward(x, y, moments, for_y, for_x, for_affine)
        return for_x, None, None, *for_affine.unbind()


@njit(fastmath={"contract"}, error_model="numpy")
def _tanh(x: Any) -> Any:
    """To float32's precision, and with no call, so that loops over it are vectorised.

    Lambert's continued fraction gives tanh(x/2) = p/q, and doubling squares its error.
    """
    u = min(max(float32(0.5) * x, float32(-5)), float32(5))
    s = u * u
    p = u * (float32(135135) + s * (float32(17325) + s * (float32(378) + s)))
    q = float32(135135) + s * (float32(62370) + s * (float32(3150) + s * float32(28)))
    return (p + p) * q / (p * p + q * q)


@njit
def _added(sums: Any, k: int) -> tuple[float, float]:
    """Column k's two sums over all the blocks, in double precision."""
    first = second = 0.0
    for block in range(ROW_BLOCKS):
        first, second = first + sums[block, 0, k], second + sums[block, 1, k]
    return first, second


@kernel("f4[:, ::1], " + 4 * "f4[::1], " + "f4[:, ::1], f4[:, ::1]")
def _forward(
    x: Any, running_mean: Any, running_var: Any, weight: Any, bias: Any, y: Any, moments: Any
) -> None:
    (n, width), first = x.shape, x[0]  # Sums are about the first row, so that little cancels.
    sums = np.empty((ROW_BLOCKS, 2, width), np.float32)
    for block in prange(ROW_BLOCKS):
        total, squares = sums[block, 0], sums[block, 1]
        total[:], squares[:] = 0, 0
        for i in range(n * block // ROW_BLOCKS, n * (block + 1) // ROW_BLOCKS):
            for k in range(width):
                gap = x[i, k] - first[k]
                total[k] += gap
                squares[k] += gap * gap
    mean, precision, scale = moments[0], moments[1], moments[2]
    for k in range(width):
        shift, square = _added(sums, k)
        variance = max(square / n - (shift / n) ** 2, 0)
        mean[k], precision[k] = first[k] + shift / n, 1 / np.sqrt(variance + EPSILON)
        scale[k] = weight[k] * precision[k]
        running_mean[k] += MOMENTUM * (mean[k] - running_mean[k])
        running_var[k] += MOMENTUM * (variance * n / (n - 1) - running_var[k])
    for i in prange(n):
        for k in range(width):
            y[i, k] = _tanh((x[i, k] - mean[k]) * scale[k] + bias[k])


@kernel(", ".join(6 * ["f4[:, ::1]"]))
def _backward(x: Any, y: Any, moments: Any, for_y: Any, for_x: Any, for_affine: Any) -> None:
    n, width = x.shape
    mean, precision, scale = moments[0], moments[1], moments[2]
    sums = np.empty((ROW_BLOCKS, 2, width), np.float32)
    for block in prange(ROW_BLOCKS):
        total, moment = sums[block, 0], sums[block, 1]
        total[:], moment[:] = 0, 0
        for i in range(n * block // ROW_BLOCKS, n * (block + 1) // ROW_BLOCKS):
            for k in range(width):
                slope = for_y[i, k] * (float32(1) - y[i, k] * y[i, k])
                for_x[i, k] = slope
                total[k] += slope
                moment[k] += slope * (x[i, k] - mean[k])
    level, tilt = np.empty_like(mean), np.empty_like(mean)
    for k in range(width):
        for_bias, product = _added(sums, k)
        for_affine[0, k], for_affine[1, k] = product * precision[k], for_bias
        level[k], tilt[k] = for_bias / n, product * precision[k] ** 2 / n
    for i in prange(n):
        for k in range(width):
            for_x[i, k] = scale[k] * (for_x[i, k] - level[k] - tilt[k] * (x[i, k] - mean[k]))
