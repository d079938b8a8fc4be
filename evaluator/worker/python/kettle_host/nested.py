"""A task's inputs and outputs: tensors and other objects, in tuples, lists and dicts."""

import copy
import enum
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

_PLAIN_TYPES = (torch.Tensor, tuple, list, dict)
_TRUSTED = ("builtins", "collections", "torch", "typing")
# A named tuple has these.
_HARMLESS_METHODS = ("__new__", "__init__", "__repr__", "__getnewargs__", "__class_getitem__")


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
    """The same containers, with these in the places of `tensors(data)`."""
    remaining = iter(replacements)
    return map_leaves(data, lambda leaf: next(remaining) if torch.is_tensor(leaf) else leaf)


def all_tensors(data: Any) -> list[torch.Tensor]:
    """Each once, with those in objects' attributes, such as a module's weights."""
    return list(_unseen_tensors(data, set()))


# As a closure, this would be a cycle that holds the tensors until the next garbage collection.
def _unseen_tensors(data: Any, seen: set[int]) -> Iterator[torch.Tensor]:
    for leaf in leaves(data):
        if id(leaf) in seen:
            continue
        seen.add(id(leaf))
        if isinstance(leaf, torch.Tensor):
            yield leaf
        elif not isinstance(leaf, type | types.ModuleType | types.FunctionType):
            yield from _unseen_tensors(getattr(leaf, "__dict__", {}), seen)


def with_all_tensors(data: Any, replacements: Sequence[torch.Tensor]) -> Any:
    """A copy that shares nothing with `data`, with these in the places of `all_tensors(data)`."""
    return copy.deepcopy(data, dict(zip(map(id, all_tensors(data)), replacements, strict=True)))


def lazy_type_in(data: Any) -> str:
    """The name of a tensor's or container's type that replaces a method of the plain one's."""
    plain = next((kind for kind in _PLAIN_TYPES if isinstance(data, kind)), None)
    if not plain:
        return ""
    owners = [kind for kind in type(data).__mro__ if kind.__module__.split(".")[0] not in _TRUSTED]
    for owner in [*owners, data]:
        for name, value in getattr(owner, "__dict__", {}).items():
            is_method = callable(value) or isinstance(value, classmethod | property)
            if is_method and hasattr(plain, name) and name not in _HARMLESS_METHODS:
                return type(data).__name__
    if plain is torch.Tensor:
        return ""
    return next(filter(None, map(lazy_type_in, data.values() if plain is dict else data)), "")
