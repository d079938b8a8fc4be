"""Rewrites what Python 3.12 and 3.13 added, so that an older parser can read the rest of a file.

Each line keeps its number. An f-string becomes a plain one, once its fields have been parsed.
"""

import ast
import re

_COMMENT_OR_QUOTE = re.compile(r"""#.*|(?:\b(?P<prefix>[a-zA-Z]{1,2}))?(?P<quote>"{3}|'{3}|"|')""")
_FIELD_END = re.compile(r"!(?!=)|[:}]|=\s*(?=[!:}])")
_PARAMETERS = r"\[(?:[^][\n]|\[[^][\n]*\])+\]"
_GENERIC = re.compile(rf"^([ \t]*(?:async +)?(?:def|class) +\w+) *{_PARAMETERS}", re.MULTILINE)
_ALIAS = re.compile(rf"^([ \t]*)type +(\w+) *(?:{_PARAMETERS})? *=", re.MULTILINE)


def rewritten(source: str) -> str:
    """Raises `SyntaxError` or `IndexError` for a string that no Python could read."""
    parts, at = [], 0
    while found := _COMMENT_OR_QUOTE.search(source, at):
        end = _end_of(source, found)
        text = source[found.start() : end]
        if "f" in (found["prefix"] or "").lower():
            text = '"""' + "\n" * text.count("\n") + '""" '
        parts += [source[at : found.start()], text]
        at = end
    return _ALIAS.sub(r"\1\2 =", _GENERIC.sub(r"\1", "".join([*parts, source[at:]])))


def _end_of(text: str, opening: re.Match[str]) -> int:
    at, quote = opening.end(), opening["quote"]
    if not quote:
        return at
    is_format = "f" in (opening["prefix"] or "").lower()
    while not text.startswith(quote, at):
        if text[at] == "\n" and len(quote) == 1:
            raise SyntaxError("a string is left open")
        if text[at] == "\\" and not (is_format and text[at + 1] == "{"):
            at += 2
        elif is_format and text[at] == "{":
            at = at + 2 if text[at + 1] == "{" else _end_of_field(text, at + 1)
        else:
            at += 1
    return at + len(quote)


def _end_of_field(text: str, start: int) -> int:
    at, depth = start, 0
    while depth or not _FIELD_END.match(text, at):
        if found := _COMMENT_OR_QUOTE.match(text, at):
            at = _end_of(text, found)
        else:
            depth += (text[at] in "([{") - (text[at] in ")]}")
            at += 1
    ast.parse(f"[{rewritten(text[start:at])}\n]")
    while text[at] != "}":  # Its format, which can have fields of its own.
        at = _end_of_field(text, at + 1) if text[at] == "{" else at + 1
    return at + 1
