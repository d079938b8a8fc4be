"""Lists a submission's device code from its text, to tell what a dry run never came to."""

import ast
import dataclasses
import re
from collections.abc import Collection

_KERNEL_DECORATOR = re.compile(r"(\w+\.)*(jit|kernel)\b")
_COMPILING_CALL = re.compile(
    r"(\w+\.)*(load_inline|cpp_extension\.load|_compile_kernel|nvrtcCompileProgram|RawKernel)"
)


@dataclasses.dataclass(frozen=True)
class Piece:
    """A kernel's function, or a call that compiles some."""

    name: str
    line: int
    is_built: bool


def list_pieces(source: str, launched: Collection[str], built_on: Collection[int]) -> list[Piece]:
    nodes = list(ast.walk(ast.parse(source)))
    kernels = [
        node
        for node in nodes
        if isinstance(node, ast.FunctionDef)
        and any(_KERNEL_DECORATOR.match(ast.unparse(d)) for d in node.decorator_list)
    ]
    built = _with_callees(launched, kernels)
    pieces = [Piece(kernel.name, kernel.lineno, kernel.name in built) for kernel in kernels]
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        is_named = isinstance(call.func, ast.Name | ast.Attribute)
        if is_named and _COMPILING_CALL.fullmatch(name := ast.unparse(call.func)):
            lines = range(call.lineno, (call.end_lineno or call.lineno) + 1)
            pieces.append(Piece(name, call.lineno, any(line in lines for line in built_on)))
    return sorted(pieces, key=lambda piece: piece.line)


def _with_callees(names: Collection[str], kernels: Collection[ast.FunctionDef]) -> set[str]:
    mentioned: dict[str, set[str]] = {}
    for kernel in kernels:
        words = {node.id for node in ast.walk(kernel) if isinstance(node, ast.Name)}
        mentioned.setdefault(kernel.name, set()).update(words)
    found, pending = set(names), list(names)
    while pending:
        new = mentioned.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
