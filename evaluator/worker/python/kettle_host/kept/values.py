"""The values that can be kept: tensors and plain data, in tuples, lists and dicts."""

import hashlib
from pathlib import Path
from typing import Any

import torch

from kettle_host import job, nested

_PLAIN = (type(None), bool, int, float, str, torch.dtype, torch.device)


def can_keep(value: Any) -> bool:
    if type(value) in (tuple, list, dict):
        return all(map(can_keep, value.values() if isinstance(value, dict) else value))
    is_dense = type(value) is torch.Tensor and value.layout is torch.strided
    return type(value) in _PLAIN or (is_dense and value.grad_fn is None)


def size_of(value: Any) -> int:
    return sum(tensor.untyped_storage().nbytes() for tensor in nested.tensors(value))


def digest_of(value: Any) -> str:
    digest = hashlib.sha256()

    def described(leaf: Any) -> Any:
        if not isinstance(leaf, torch.Tensor):
            return leaf
        whole = torch.empty(0, dtype=torch.uint8, device=leaf.device).set_(leaf.untyped_storage())
        digest.update(whole.cpu().numpy().data)
        return leaf.dtype, leaf.device, leaf.shape, leaf.stride(), leaf.storage_offset()

    layout = ascii(nested.map_leaves(value, described))
    digest.update(layout.encode())
    return digest.hexdigest()


def save(value: Any, file: Path) -> None:
    torch.save(value, file)


def load(file: Path) -> Any:
    """A copy of its own, with the same devices, strides and shared storage."""
    return torch.load(file, weights_only=True, mmap=job.on_gpu)
