"""Adapts a module when, and only if, something imports it."""

import importlib.abc
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_adapters: dict[str, list[Callable[[ModuleType], None]]] = {}


class _AfterImport(importlib.abc.MetaPathFinder):
    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _adapters else None
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            for adapt in _adapters[name]:
                adapt(module)

        spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


def after_import(name: str, adapt: Callable[[ModuleType], None]) -> None:
    """`name` is a submodule. Call this before a warm worker imports and hides it."""
    if name in sys.modules:
        adapt(sys.modules[name])
        return
    if not _adapters:
        sys.meta_path.insert(0, _AfterImport())
    _adapters.setdefault(name, []).append(adapt)
