"""A task's inputs and outputs: tensors and other objects, in tuples, lists and dicts."""

import copy
import enum
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch


class Depth(enum.Enum):
    """How far an eval script's cloning reaches. The values are those of boards/dialect.h."""

    NONE = 0
    BARE_TENSOR = 1
    DEEP = 2


def map_leaves(data: Any, change: Callable[[Any], Any]) -> Any:
    """As on the board, a subclass such as a named tuple comes back as the plain container."""
    if isinstance(data, tuple):
        return tuple(map_leaves(item, change) for item in data)
    if isinstance(data, list):
        return [map_leaves(item, change) for item in data]
    if isinstance(data, dict):
        return {key: map_leaves(item, change) for key, item in data.items()}
    return change(data)


def leaves(data: Any) -> Iterator[Any]:
    if isinstance(data, tuple | list | dict):
        for item in data.values() if isinstance(data, dict) else data:
            yield from leaves(item)
    else:
        yield data


def tensors(data: Any) -> list[torch.Tensor]:
    return [leaf for leaf in leaves(data) if isinstance(leaf, torch.Tensor)]


def clone(data: Any, depth: Depth) -> Any:
    """Objects other than tensors are shared."""
    if depth is Depth.NONE or (depth is Depth.BARE_TENSOR and not isinstance(data, torch.Tensor)):
        return data
    return map_leaves(data, lambda leaf: leaf.clone() if isinstance(leaf, torch.Tensor) else leaf)


def copy_parts(data: Any, parts: Sequence[str]) -> Any:
    """A tuple with copies of these parts: "2" is an item, and "0.weight" an item's attribute."""
    if not parts:
        return data
    items = list(data)
    for part in parts:
        position, _, attribute = part.partition(".")
        index = int(position)
        if attribute:
            items[index] = copy.copy(items[index])
            setattr(items[index], attribute, copy.deepcopy(getattr(items[index], attribute)))
        else:
            items[index] = copy.deepcopy(items[index])
    return tuple(items)


def with_tensors(data: Any, replacements: Sequence[torch.Tensor]) -> Any:
    """A copy that shares nothing with `data`, and has these in the places of its tensors."""
    remaining = iter(replacements)
    return map_leaves(
        data,
        lambda leaf: next(remaining) if isinstance(leaf, torch.Tensor) else copy.deepcopy(leaf),
    )
