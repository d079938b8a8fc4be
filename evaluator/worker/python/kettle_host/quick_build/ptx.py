"""Reads a PTX module as its named parts, so that some can be replaced."""

import re
from collections.abc import Iterator

from kettle_host.quick_build.tools import SteppedAside

# At the left margin, a brace is a function's own. Inline assembly can put its braces there too.
_INLINE_ASSEMBLY = r"^\s*// begin inline asm$.*?^\s*// end inline asm$"
_LINE_OR_ASSEMBLY = re.compile(rf"{_INLINE_ASSEMBLY}\n?|[^\n]*\n?", re.DOTALL | re.MULTILINE)
_START = re.compile(r"(\.(common|extern|visible|weak)\s+)*\.(const|entry|func|global|shared)\b")
_FUNCTION_NAME = re.compile(r"\.(?:entry|func)\s+(?:\.attribute\S*\s+)?(?:\([^)]*\)\s*)?([\w$]+)")
_VARIABLE_NAME = re.compile(r"([\w$]+)(?:\[\d*\])*\s*[=;]")
_SOURCE_LINE = re.compile(r"^\s*(\.loc\s.*|\$L__(tmp|func_begin|func_end)\d+:)\n", re.MULTILINE)
# These count through the whole module, and mean something only inside one function.
_SERIAL = re.compile(r"(\$L__BB|\$L_brx_|__local_depot|callseq |prototype_)\d+")


class Module:
    def __init__(self, text: str) -> None:
        self._parts = list(_parts_of(text))
        self.named = {name: part for name, part in self._parts if name}

    def functions(self) -> list[str]:
        return [name for name, part in self.named.items() if part.rstrip().endswith("}")]

    def kernels(self) -> list[str]:
        return [n for n in self.functions() if ".entry" in self.named[n].partition("(")[0]]

    def first_difference(self, whole: "Module") -> str | None:
        """The name of a part of this module that `whole` lacks, or has otherwise."""
        differs = (n for n, p in self.named.items() if _plain(p) != _plain(whole.named.get(n, "")))
        return next(differs, None)

    def with_parts_of(self, edited: "Module") -> str:
        """Its text, with each part in its own place and as `edited` has it."""
        changed = [n for n, part in edited.named.items() if _plain(part) != _plain(self.named[n])]
        variables = set(changed) - set(edited.functions())
        for name, part in self.named.items():
            if name not in edited.named and variables & set(re.findall(r"[\w$]+", part)):
                raise SteppedAside("the edit changes data that a library's kernel shares")
        # Their source lines refer to tables that are not taken over.
        new = {name: _SOURCE_LINE.sub("", edited.named[name]) for name in changed}
        return "".join(new.get(name, part) for name, part in self._parts)


def _parts_of(text: str) -> Iterator[tuple[str, str]]:
    """A function's prototype goes by its name and a semicolon. What lies between parts has none."""
    lines: list[str] = []
    depth = 0
    for line in _LINE_OR_ASSEMBLY.findall(text):
        if not lines and not _START.match(line):
            yield "", line
            continue
        lines.append(line)
        code = "" if "begin inline asm" in line else line.partition("//")[0].rstrip()
        depth += code.count("{") - code.count("}")
        if depth == 0 and code.endswith((";", "}")) and not code.startswith(".pragma"):
            part, lines = "".join(lines), []
            if function := _FUNCTION_NAME.search(part):
                yield function[1] + (";" if code.endswith(";") else ""), part
            else:
                yield "".join(_VARIABLE_NAME.findall(part)[:1]), part
    if lines:
        raise SteppedAside("its PTX is in a form that Kettle does not know")


def _plain(part: str) -> list[str]:
    return _SERIAL.sub(r"\1", _SOURCE_LINE.sub("", part)).split()
