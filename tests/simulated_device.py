"""A stand-in for a GPU: tensors that say they are elsewhere, and compute on the CPU.

Like CUDA, it refuses an operation on tensors of two devices. It also notes each operation at which
the host would have to wait for a GPU.
"""

from contextlib import contextmanager
from unittest.mock import patch
from weakref import WeakValueDictionary

import torch
from lightning.pytorch.accelerators import CPUAccelerator
from lightning.pytorch.strategies import SingleDeviceStrategy
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

aten = torch.ops.aten
CPU, DEVICE = torch.device("cpu"), torch.device("meta")  # The only other one in every build.
INDEXING = aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_
CHECKED_ON_THE_HOST = aten._linalg_check_errors, aten._linalg_eigh, aten._linalg_svd
NEEDS_VALUES = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = held.shape, held.stride(), held.storage_offset()
        tensor = cls._make_wrapper_subclass(cls, *layout, dtype=held.dtype, device=DEVICE)
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        raise RuntimeError(f"{operation} met a tensor that was left on the device.")

    def tolist(self):
        return self.cpu().tolist()

    def numpy(self, force=False):
        assert force, "A tensor on a device has no NumPy array."
        return self.detach().cpu().numpy()

    def __format__(self, form):
        return format(self.cpu(), form)

    def __deepcopy__(self, memo):
        return self.detach().clone()

    def __reduce_ex__(self, protocol):
        return self.held.__reduce_ex__(protocol)


class Device(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.waits, self.alive = [], WeakValueDictionary()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs, here, there = kwargs or {}, [], {}

        def unwrap(tensor):
            if not isinstance(tensor, OnDevice):
                here.append(tensor)
                return tensor
            there[id(tensor.held)] = tensor
            return tensor.held

        def wrap(held):
            tensor = there[id(held)] if id(held) in there else OnDevice(held)
            self.alive[id(tensor)] = tensor
            return tensor

        plain = mapped(unwrap, args)
        named = {key: CPU if key == "device" else mapped(unwrap, x) for key, x in kwargs.items()}
        target = kwargs.get("device") or (DEVICE if there else CPU)
        if there or target == DEVICE:
            if must_wait(operation, args, kwargs, here, target):
                self.waits.append(str(operation))
            if operation is aten.copy_.default:
                target = args[0].device
        result = operation(*plain, **named)
        return result if target == CPU else mapped(wrap, result)


def mapped(function, value):
    if isinstance(value, list | tuple):
        return type(value)([mapped(function, part) for part in value])
    return function(value) if isinstance(value, torch.Tensor) else value


def must_wait(operation, args, kwargs, here, target):
    """`here` has those of its tensors that are on the CPU, and `target` is its result's device."""
    family = operation.overloadpacket
    if family in (aten._to_copy, aten.copy_):
        return bool(here) or target == CPU
    if family in INDEXING:  # Indices may come from the host, and a mask has to be counted.
        assert not args[0].is_cpu, "A tensor on the host has indices on the device."
        return any(x is not None and (x.is_cpu or x.dtype == torch.bool) for x in args[1])
    is_mixed = "device" not in kwargs and any(x.dim() for x in here)
    assert not is_mixed, f"{operation} has tensors on two devices."
    needs_values = "output_size" not in kwargs and NEEDS_VALUES.intersection(operation.tags)
    return needs_values or family in CHECKED_ON_THE_HOST


class Uploads(TorchFunctionMode):
    """torch would drop the values that it is asked to put on the meta device."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is torch.Tensor.new_tensor and args[0].is_meta:
            return torch.tensor(args[1], dtype=args[0].dtype).to(DEVICE)
        if function in (torch.tensor, torch.as_tensor) and kwargs.get("device") == DEVICE:
            return function(*args, **kwargs | {"device": None}).to(DEVICE)
        return function(*args, **kwargs)


@contextmanager
def simulated_device():
    """Within it, Lightning trains on the stand-in."""
    with (
        patch.object(SingleDeviceStrategy, "root_device", DEVICE),
        patch.object(CPUAccelerator, "setup_device"),
        patch("torch.optim.optimizer._get_fused_kernels_supported_devices", lambda: ["meta"]),
        Uploads(),
        Device() as device,
    ):
        yield device
