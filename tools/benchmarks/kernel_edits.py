"""Changes the body of one kernel in any submission, so that no cache has seen it."""

import ast
import re
from collections.abc import Collection

_CUDA_KERNEL = re.compile(r"^[^#/\n]*\b__global__\b[^;{]*\)\s*\{+", re.MULTILINE)
_CPP_FUNCTION = re.compile(r"^\S*Tensor>? \w+\([^;{]*\)\s*\{+", re.MULTILINE)


def edited(source: str, serial: int, launched: Collection[str]) -> str:
    """The result stays right. It takes the longest kernel, and in Triton one of `launched`."""
    if launched and "load_inline" not in source:
        return _with_python_edit(source, serial, launched)
    if kernels := list(_CUDA_KERNEL.finditer(source)):
        # No grid is that deep, and the compiler cannot know it.
        return _added_to_longest(
            source, kernels, f"if (gridDim.z == {30000 + serial % 30000}) __trap();"
        )
    if functions := list(_CPP_FUNCTION.finditer(source)):
        return _added_to_longest(source, functions, f"volatile int edited = {serial};")
    return _with_python_edit(source, serial, launched)


def _added_to_longest(source: str, heads: list[re.Match[str]], statement: str) -> str:
    def length(head: re.Match[str]) -> int:
        return source.find("\n}", head.end()) - head.end()

    at = max(heads, key=length).end()
    space = "\n  " if source[at] == "\n" else " "
    return f"{source[:at]}{space}{statement}{source[at:]}"


def _with_python_edit(source: str, serial: int, launched: Collection[str]) -> str:
    def rank(function: ast.FunctionDef) -> tuple[bool, bool, int]:
        decorators = " ".join(map(ast.unparse, function.decorator_list))
        is_called = source.count(function.name) > 1
        length = (function.end_lineno or 0) - function.lineno
        return function.name in launched, is_called and "compile" in decorators, length

    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    last = max(functions, key=rank).body[-1]
    lines = source.split("\n")
    indent = lines[last.lineno - 1][: last.col_offset]
    lines.insert(last.lineno - 1, f"{indent}edited = {serial}")
    return "\n".join(lines)
