"""Names for a task's arguments and outputs, from the variables of its own code."""

import ast
import keyword
import re
from collections.abc import Iterator
from typing import Any

import torch

from kettle_host import job

# C++'s keywords and macros that could name a tensor, and the names that a starter has itself.
_RESERVED = {
    *("auto", "bool", "char", "const", "default", "do", "double", "float", "int", "long", "new"),
    *("operator", "register", "short", "signed", "static", "switch", "template", "this", "union"),
    *("unsigned", "void", "case", "delete", "export", "friend", "namespace", "public"),
    *("call", "count", "data", "index", "inside", "compute", "kettle", "threads", "blocks"),
    *("queue", "tl", "torch", "triton"),
}
# A generator's name for its own result.
_NAMES_OF_A_RESULT = ("out", "output", "result")


def of_arguments(module: ast.Module, data: Any, taken: set[str]) -> Iterator[tuple[str, str, Any]]:
    """Each value's name, its place in `data` as Python subscripts, and the value."""
    hints = [*_returned_by(module, "generate_input")]
    for function in ("ref_kernel", "custom_kernel"):
        hints += _unpacked_by(module, function)
    if job.current.reference:
        hints.append(ast.Tuple([ast.Name("output")] * len(data)))
    for name, path, value in _walk(data, hints, "x", ""):
        is_misleading = name == "data" or (not path and name in _NAMES_OF_A_RESULT)
        yield _unused("x" if is_misleading else name, taken), path, value


def of_outputs(
    module: ast.Module, result: Any, taken: set[str]
) -> Iterator[tuple[str, torch.Tensor]]:
    hints = [*_returned_by(module, "ref_kernel")]
    if fields := getattr(result, "__match_args__", None):  # As torch's own functions name them.
        hints.append(ast.Tuple([ast.Name(field) for field in fields]))
    for name, _, value in _walk(result, hints, "output", ""):
        if isinstance(value, torch.Tensor):
            own = "output" if name == "data" else f"{name}_out" if name in taken else name
            yield _unused(own, taken), value


def _function(module: ast.Module, name: str) -> Iterator[ast.FunctionDef]:
    return (s for s in module.body if isinstance(s, ast.FunctionDef) and s.name == name)


def _returned_by(module: ast.Module, name: str) -> Iterator[ast.expr]:
    for function in _function(module, name):
        returns = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
        if returns and (last := max(returns, key=lambda node: node.lineno).value):
            yield last


def _unpacked_by(module: ast.Module, name: str) -> Iterator[ast.expr]:
    for function in _function(module, name):
        parameters = [parameter.arg for parameter in function.args.args[:1]]
        for node in ast.walk(function):
            if isinstance(node, ast.Assign) and getattr(node.value, "id", None) in parameters:
                yield node.targets[0]


def _variable_in(hint: ast.expr) -> str:
    """The `a` of `a`, `a.T`, `a.contiguous()` and `float(a)`."""
    match hint:
        case ast.Name(id=name) if name.strip("_") and name not in ("torch", "F", "self"):
            return name
        case ast.Call(func=ast.Name(id="float" | "int" | "bool"), args=[inner]):
            return _variable_in(inner)
        case ast.Attribute(value=inner) | ast.Call(func=ast.Attribute(value=inner)):
            return _variable_in(inner)
    return ""


def _walk(data: Any, hints: list[ast.expr], name: str, path: str) -> Iterator[tuple[str, str, Any]]:
    name = next(filter(None, map(_variable_in, hints)), name)
    if isinstance(data, dict):
        for key, item in data.items():
            yield from _walk(item, [], str(key), f"{path}[{key!a}]")
    elif isinstance(data, tuple | list):
        lists = [hint.elts for hint in hints if isinstance(hint, ast.Tuple | ast.List)]
        for index, item in enumerate(data):
            own = [items[index] for items in lists if len(items) == len(data)]
            yield from _walk(item, own, f"{name}_{index}", f"{path}[{index}]")
    else:
        yield name, path, data


def _unused(name: str, taken: set[str]) -> str:
    # The server refuses a file with those letters.
    name = re.sub(r"[\W_]+", "_", name.lower().replace("stream", "queue"), flags=re.ASCII).strip(
        "_"
    )
    if not name[:1].isalpha():
        name = f"x_{name}"
    if name in _RESERVED or keyword.iskeyword(name):
        name = f"{name}_"
    unused = next(n for i in range(len(taken) + 1) if (n := f"{name}{i or ''}") not in taken)
    taken.add(unused)
    return unused
