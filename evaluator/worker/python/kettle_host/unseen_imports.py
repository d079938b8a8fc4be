"""Imports modules ahead of a submission, and keeps them out of its sight until it asks for them.

`import torch` alone gives no `torch.utils.cpp_extension` on the board, and so must give none here.
Asking for a hidden module brings back all that importing it would have brought, and no more.
"""

import builtins
import collections
import contextlib
import dataclasses
import importlib.abc
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import torch

_machinery: Any = sys.modules["importlib._bootstrap"]


@dataclasses.dataclass
class _Hidden:
    module: ModuleType
    was_attribute_of_parent: bool


_hidden: dict[str, _Hidden] = {}
# Repeats what importing a module did to others.
_side_effects: dict[str, Callable[[], None]] = {}
# What each module asked for while it was being imported.
_imports: dict[str, dict[str, None]] = collections.defaultdict(dict)


@contextlib.contextmanager
def hidden_afterwards(root: str) -> Iterator[None]:
    """Hides all that the block imports. Its side effects are put down to the module `root`."""
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    visible, path, manual_seed = set(sys.modules), list(sys.path), torch.manual_seed
    try:
        with _imports_recorded():
            yield
    finally:
        _hide([name for name in sys.modules if name not in visible])
        # setuptools adds the packages that it carries, and torch._dynamo wraps that function.
        added, wrapped = [entry for entry in sys.path if entry not in path], torch.manual_seed
        sys.path[:], torch.manual_seed = path, manual_seed

        def redo() -> None:
            sys.path.extend(entry for entry in added if entry not in sys.path)
            if wrapped is not manual_seed:
                torch.manual_seed = wrapped

        _side_effects[root] = redo


@contextlib.contextmanager
def _imports_recorded() -> Iterator[None]:
    importing = [""]
    plain_import, find_and_load = builtins.__import__, _machinery._find_and_load

    accounted_for = set(sys.modules)

    def note_strays() -> None:
        """A library may put modules there by hand. They go with the import that was under way."""
        if importing[-1] in sys.modules:
            accounted_for.add(importing[-1])
        if len(accounted_for) != len(sys.modules):
            _imports[importing[-1]].update(dict.fromkeys(sys.modules.keys() - accounted_for))
            accounted_for.intersection_update(sys.modules)
            accounted_for.update(sys.modules)

    def recording_find_and_load(name: str, *rest: object) -> object:
        note_strays()
        _imports[importing[-1]][name] = None
        importing.append(name)
        try:
            return find_and_load(name, *rest)
        finally:
            note_strays()
            importing.pop()

    # For a module that is loaded already, `import` does not reach the function above.
    def recording_import(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        module = plain_import(name, globals, locals, fromlist, level)
        package = getattr(module, "__name__", name) if level else name
        for asked in (package, *(f"{package}.{item}" for item in fromlist or ())):
            _imports[importing[-1]][asked] = None
        return module

    builtins.__import__, _machinery._find_and_load = recording_import, recording_find_and_load
    try:
        yield
    finally:
        builtins.__import__, _machinery._find_and_load = plain_import, find_and_load


def _hide(names: list[str]) -> None:
    modules = dict(sys.modules)
    for name in names:
        parent, _, child = name.rpartition(".")
        attributes = getattr(modules.get(parent), "__dict__", {})
        is_attribute = attributes.get(child) is modules[name]
        if is_attribute:
            del attributes[child]
        _hidden[name] = _Hidden(sys.modules.pop(name), is_attribute)


def _reveal(root: str) -> None:
    revealed, pending = {}, [root]
    while pending:
        name = pending.pop()
        if name in _hidden and (name == root or name not in sys.modules):
            revealed[name] = _hidden.pop(name)
            sys.modules[name] = revealed[name].module
            pending += [name.rpartition(".")[0], *_imports[name]]
    for name, hidden in revealed.items():
        parent, _, child = name.rpartition(".")
        if hidden.was_attribute_of_parent and parent in sys.modules:
            vars(sys.modules[parent])[child] = hidden.module
        if name in _side_effects:
            _side_effects[name]()


class _Loader:
    """The module's own loader, except that it has nothing left to run."""

    def __init__(self, loader: object) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, blank: ModuleType) -> None:
        _reveal(blank.__name__)  # `import` gives what it then finds in `sys.modules`.


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in _hidden:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        hidden_spec = getattr(_hidden[name].module, "__spec__", None)
        # The submission may have put a module of its own, with that name, first on the path.
        if spec and spec.origin == getattr(hidden_spec, "origin", ""):
            spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


_finder = _Finder()
