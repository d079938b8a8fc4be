"""What a task's checker asks for, as far as its source says."""

import ast
import re

_WITH_TOLERANCE = ("make_match_reference", "match_reference", "verbose_allclose", "allclose")
_EXACT = ("verbose_allequal", "equal")
_MAX_COMPLAINTS = 12


def describe(module: ast.Module) -> list[str]:
    """A sentence, and then any complaints that the checker can make."""
    statements = {name: s for s in module.body for name in _defined_by(s)}
    checker = statements.get("check_implementation")
    if not checker:
        stated = [ast.unparse(statements[name]) for name in ("RTOL", "ATOL") if name in statements]
        return [
            f"close to ref_kernel's, {', '.join(stated) or 'by the usual tolerance for its dtype'}"
        ]

    rules = [_rule_of(node) for node in ast.walk(checker) if isinstance(node, ast.Call)]
    if known := list(dict.fromkeys(filter(None, rules))):
        return ["; ".join(known)]
    complaints = [
        _text_of(node.value.elts[1])
        for node in sorted(ast.walk(checker), key=lambda node: getattr(node, "lineno", 0))
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple)
        if len(node.value.elts) == 2 and getattr(node.value.elts[0], "value", None) is False
    ]
    said = list(dict.fromkeys(filter(None, complaints)))[:_MAX_COMPLAINTS]
    return [f"its own, from line {checker.lineno}{', which can say:' if said else ''}", *said]


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Assign):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return [statement.name] if isinstance(statement, ast.FunctionDef) else []


def _rule_of(call: ast.Call) -> str:
    function = ast.unparse(call.func).rpartition(".")[2]
    if function in _EXACT:
        return "equal to the reference's"
    stated = {word.arg: ast.unparse(word.value) for word in call.keywords}
    if function == "assert_close" and "rtol" not in stated:
        return "close to the reference's, by the usual tolerance for its dtype"
    if function not in (*_WITH_TOLERANCE, "assert_close"):
        return ""
    rtol, atol = stated.get("rtol", "1e-05"), stated.get("atol", "1e-08")
    return f"close to the reference's, rtol {rtol}, atol {atol}"


def _text_of(message: ast.expr) -> str:
    """Up to its first colon or value."""
    first = message.values[0] if isinstance(message, ast.JoinedStr) and message.values else message
    text = getattr(first, "value", None)
    if not isinstance(text, str):
        return ""
    whole, colon, _ = text.partition(":")
    return whole if colon or first is message else re.sub(r"\s*$", " ...", whole, count=1)
