"""Says what a task's Python files need and offer, without running them or importing torch.

Its arguments are the file that a run starts from, among the task's others, and then what the
reference must define, as in "a" or "a or b". It prints JSON.
"""

import ast
import importlib.util
import json
import sys
from pathlib import Path


def imported_by(module: ast.Module) -> list[str]:
    """Leaves out imports in a function, an `if` or a `try`, which may never be needed."""
    names = []
    for statement in module.body:
        if isinstance(statement, ast.Expr | ast.If) and "sys.path" in ast.unparse(statement):
            break  # Later imports may be found where this script would not look.
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            names.append(statement.module)
    return [name.partition(".")[0] for name in names]


def may_define(module: ast.Module, name: str) -> bool:
    return any(
        getattr(node, field, None) in (name, "*")
        for node in ast.walk(module)
        for field in ("name", "asname", "id")
    )


def parameters_of(module: ast.Module, name: str) -> dict[str, bool] | None:
    """Whether each is required. None unless the function is plain enough to be sure."""
    found = [s for s in module.body if isinstance(s, ast.FunctionDef) and s.name == name]
    if len(found) != 1 or found[0].decorator_list or found[0].args.kwarg:
        return None
    args = found[0].args
    required = len(args.args) - len(args.defaults)
    named_only = zip(args.kwonlyargs, args.kw_defaults, strict=True)
    return {
        **{arg.arg: index < required for index, arg in enumerate(args.args)},
        **{arg.arg: default is None for arg, default in named_only},
    }


def choices_for(module: ast.Module, parameter: str) -> list[str]:
    """The words in `parameter == "a"`, `parameter in TABLE`, `TABLE[parameter]` and `match`."""
    tables = {
        target.id: statement.value
        for statement in module.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }

    def words_in(node: ast.AST | None) -> list[str]:
        if isinstance(node, ast.Name):
            node = tables.get(node.id)
        items = getattr(node, "keys", None) or getattr(node, "elts", None) or [node]
        constants = [item.value for item in items if isinstance(item, ast.Constant)]
        return [value for value in constants if isinstance(value, str) and value.isidentifier()]

    words = []
    for node in ast.walk(module):
        match node:
            case ast.Compare(left=ast.Name(id=name), comparators=[other]) if name == parameter:
                words += words_in(other)
            case ast.Subscript(slice=ast.Name(id=name), value=table) if name == parameter:
                words += words_in(table)
            case ast.Match(subject=ast.Name(id=name)) if name == parameter:
                for pattern in (part for case in node.cases for part in ast.walk(case.pattern)):
                    words += words_in(pattern)
    return list(dict.fromkeys(words))


def inspect(start: Path, entry_points: list[str]) -> dict[str, object]:
    folder, pending = start.parent, [start.stem]
    modules: dict[str, ast.Module] = {}
    missing, faults, seen = [], [], set()
    while pending:
        name = pending.pop(0)
        file = start if name == start.stem else folder / f"{name}.py"
        if name in seen or name == "submission":
            continue
        seen.add(name)
        if not file.exists():
            if importlib.util.find_spec(name) is None:
                missing.append(name)
            continue
        try:
            modules[name] = ast.parse(file.read_bytes(), file.name)
            pending += imported_by(modules[name])
        except (SyntaxError, ValueError) as error:
            faults.append({"file": file.name, "message": f"not valid Python: {error}"})

    reference = modules.get("reference")
    for names in (entry.split(" or ") for entry in entry_points):
        if reference and not any(may_define(reference, name) for name in names):
            message = f"it does not define {' or '.join(names)}"
            faults.append({"file": "reference.py", "message": message})
    parameters = parameters_of(reference, "generate_input") if reference else None
    choices = {name: choices_for(reference, name) for name in parameters or ()} if reference else {}
    return {"missing": missing, "faults": faults, "parameters": parameters, "choices": choices}


if __name__ == "__main__":
    # In place of this script's folder, which has the built-in boards' `reference` and `utils`.
    sys.path[0] = str(Path(sys.argv[1]).parent)
    print(json.dumps(inspect(Path(sys.argv[1]), sys.argv[2:])))
