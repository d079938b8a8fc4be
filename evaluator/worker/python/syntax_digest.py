"""Prints, as JSON, a digest of a Python file that its comments, docstrings and layout leave alone.

It is the same under each version of Python, which `ast.dump` is not.
"""

import ast
import hashlib
import json
import sys
from pathlib import Path


def _says_nothing(node: object) -> bool:
    """A docstring."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _plain(node: object) -> object:
    if isinstance(node, list):
        return [_plain(item) for item in node if not _says_nothing(item)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        return ["f", *(_plain(part) for part in node.values if getattr(part, "value", "") != "")]
    if isinstance(node, ast.AST):
        fields = {name: _plain(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {k: v for k, v in fields.items() if v not in (None, [])}]
    return node


def digest_of(source: bytes) -> str:
    """Empty for a file that does not parse."""
    try:
        text = json.dumps(_plain(ast.parse(source)), sort_keys=True)
    except (SyntaxError, ValueError, RecursionError):
        return ""
    return hashlib.sha256(text.encode()).hexdigest()[:32]


if __name__ == "__main__":
    print(json.dumps(digest_of(Path(sys.argv[1]).read_bytes())))
