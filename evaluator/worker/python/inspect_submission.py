"""Says what a submission needs, without running it or importing torch.

Its arguments are a copy of the file, and the folder that the file is in. It prints JSON.
"""

import ast
import contextlib
import json
import os
import re
import symtable
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import older_syntax

_BOARDS_PYTHON = (3, 13)

_CATCHES_A_LACK = re.compile(
    r"\b(ImportError|ModuleNotFoundError|OSError|FileNotFoundError|RuntimeError|(Base)?Exception)\b"
)
_ASKS_FIRST = re.compile(
    r"__name__|find_spec|version|environ|getenv|exists|is_?file"
    r"|^(not )?([\w.]*[A-Z]{3}\w*|False|0)$"
)
_FETCHES = re.compile(r"\bpip\b.*\binstall\b|\bgit\b.*\bclone\b")
_WRITES = re.compile(r"write|save|dump|'[wax]b?\+?'")
_FILE_NAME = re.compile(r"[\w./-]{1,200}\.\w{1,6}")

Function = ast.FunctionDef | ast.AsyncFunctionDef


def unguarded_children(node: ast.AST) -> list[ast.AST]:
    """Those that run whenever `node` does, or on some input, with nothing to catch their errors."""
    if isinstance(node, ast.Try):
        handlers = [h for h in node.handlers if not isinstance(h.body[-1], ast.Raise)]
        if any(not h.type or _CATCHES_A_LACK.search(ast.unparse(h.type)) for h in handlers):
            return list(node.finalbody)
    if isinstance(node, ast.If) and _ASKS_FIRST.search(ast.unparse(node.test)):
        return []
    if isinstance(node, ast.With) and "suppress(" in ast.unparse(node.items[0]):
        return []
    if isinstance(node, Function) and not node.name.startswith("__"):
        return list(node.decorator_list)
    return list(ast.iter_child_nodes(node))


def unguarded_nodes(module: ast.Module) -> set[ast.AST]:
    """A function counts as called wherever its name appears."""
    uncalled: dict[str, list[ast.AST]] = {}
    for function in (node for node in ast.walk(module) if isinstance(node, Function)):
        uncalled.setdefault(function.name, []).extend(function.body)
    found: set[ast.AST] = set()
    pending = [module, *uncalled.pop("custom_kernel", []), *uncalled.pop("forward", [])]
    while pending:
        found.add(node := pending.pop())
        pending += unguarded_children(node)
        if isinstance(node, ast.Name | ast.Attribute):
            pending += uncalled.pop(node.id if isinstance(node, ast.Name) else node.attr, [])
    return found


def modules_imported_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return ["." * node.level + (node.module or node.names[0].name)]
    if name_called(node) in ("import_module", "__import__"):
        return [text for argument in getattr(node, "args", [])[:1] if (text := text_of(argument))]
    return []


def name_called(node: ast.AST) -> str:
    callee = node.func if isinstance(node, ast.Call) else None
    return getattr(callee, "id", "") or getattr(callee, "attr", "")


def text_of(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def simple_statements(module: ast.Module) -> Iterator[ast.AST]:
    for node in ast.walk(module):
        if isinstance(node, ast.withitem | ast.Assign | ast.AnnAssign | ast.Expr | ast.Return):
            yield node


def files_named(module: ast.Module, folder: Path) -> dict[str, ast.AST]:
    """Those beside it, unless it makes them itself."""
    named: dict[str, ast.AST] = {}
    written: set[str] = set()
    for statement in simple_statements(module):
        parts = list(ast.walk(statement))
        if {"print", "add_argument"} & set(map(name_called, parts)):
            continue
        names = {text: part for part in parts if _FILE_NAME.fullmatch(text := text_of(part))}
        if names and _WRITES.search(ast.unparse(statement)):
            written |= set(names)
        named |= names
    return {
        name: node
        for name, node in named.items()
        if name not in written and not name.endswith(".py") and os.path.isfile(folder / name)
        if not name.startswith("/")
    }


def defines_entry_point(source: str, module: ast.Module) -> bool:
    top = symtable.symtable(source, "submission.py", "exec")
    for scope in (top, *top.get_children()):
        if "custom_kernel" in scope.get_identifiers():
            symbol = scope.lookup("custom_kernel")
            is_bound = symbol.is_assigned() or symbol.is_imported()
            if is_bound and (scope is top or symbol.is_declared_global()):
                return True
    return any(
        text_of(node) == "custom_kernel"
        or name_called(node) == "exec"
        or (isinstance(node, ast.alias) and node.name == "*")
        for node in ast.walk(module)
    )


def describe_needs(source: str, module: ast.Module, folder: Path) -> dict[str, object]:
    nodes = list(ast.walk(module))
    calls = (ast.unparse(node) for node in simple_statements(module) if "install" in source)
    # The board has a network, so a file can fetch what it lacks.
    fetches = any(
        _FETCHES.search(call) for call in calls if not call.startswith(("'", '"', "print"))
    )
    unguarded = set() if fetches else unguarded_nodes(module)
    own_modules = {
        Path(text).stem for node in nodes if (text := text_of(node)[-99:]).endswith(".py")
    }

    def need(kind: str, name: str, node: ast.AST) -> dict[str, object]:
        line = getattr(node, "lineno", 0)
        return {"kind": kind, "name": name, "line": line, "is_guarded": node not in unguarded}

    needs = [need("file", name, node) for name, node in files_named(module, folder).items()]
    for node in nodes:
        for path in modules_imported_by(node):
            name = path.lstrip(".").partition(".")[0]
            is_beside = any(
                os.path.exists(folder / file) for file in (f"{name}.py", f"{name}/__init__.py")
            )
            if path.startswith("."):
                needs.append(need("relative", path, node))
            elif name in sys.stdlib_module_names:
                needs.append(need("standard", name, node))
            elif is_beside or name not in own_modules:
                needs.append(need("neighbour" if is_beside else "package", name, node))
    builds = [node for node in nodes if name_called(node) in ("load_inline", "load")]
    return {
        "needs": needs,
        "are_builds_guarded": fetches or (bool(builds) and unguarded.isdisjoint(builds)),
    }


def parse(source: str) -> ast.Module:
    compile(source, "submission.py", "exec", dont_inherit=True)  # It refuses more than the parser.
    return ast.parse(source, feature_version=min(_BOARDS_PYTHON, sys.version_info[:2]))


def inspect(source: str, folder: Path) -> dict[str, object]:
    try:
        module = parse(source)
    except SyntaxError as error:
        with contextlib.suppress(SyntaxError, IndexError, RecursionError):
            if (
                sys.version_info < _BOARDS_PYTHON
                and (older := older_syntax.rewritten(source)) != source
            ):
                found = inspect(older, folder)
                return {**found, "needs_newer_python": "fault" not in found}
        return {"fault": f"{type(error).__name__}: {error.msg}", "line": error.lineno or 0}
    except (RecursionError, MemoryError):
        return {"fault": "it is nested too deeply for Python"}
    if not defines_entry_point(source, module):
        return {"fault": "it does not define custom_kernel"}
    sys.setrecursionlimit(20_000)  # To print an expression takes more frames than to compile it.
    return describe_needs(source, module, folder)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(inspect(Path(sys.argv[1]).read_text("utf-8-sig"), Path(sys.argv[2]))))
