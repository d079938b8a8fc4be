"""Finds the `#include` lines of a source, so that each can be run apart from its code."""

import dataclasses
import re
from collections.abc import Callable

_LITERAL_OR_COMMENT = r"""
    R"(?P<fence{0}>[^(\s]*)\(.*?\)(?P=fence{0})" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])'
    | //(?:\\\r?\n|[^\n])* | /\*.*?\*/
"""
_PIECE = re.compile(
    rf"""^[ \t]*\#[ \t]*(?P<word>\w*)(?:\\\r?\n|{_LITERAL_OR_COMMENT.format(1)}|[^\n])*
    | {_LITERAL_OR_COMMENT.format(2)}""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_LOOP_PRAGMA = re.compile(r"\s*#\s*pragma\s+(unroll|omp|GCC\s+(unroll|ivdep))\b")

# Preprocessors pass these on, so they show in the output where each `#include` was.
MARK = re.compile(r"^#pragma kettle include (\d+)$", re.MULTILINE)
_MARKED = re.compile(rf"{MARK.pattern}(.*?)^#pragma kettle end$", re.DOTALL | re.MULTILINE)


def mark(number: int) -> str:
    return f"#pragma kettle include {number}"


def segments_of(preprocessed: str) -> dict[int, str]:
    """What each `#include` of a `Source.preamble` gave."""
    return {int(found[1]): found[2] for found in _MARKED.finditer(preprocessed)}


@dataclasses.dataclass(frozen=True)
class Source:
    """A source's text. Its `#include` lines are numbered from 0."""

    text: str

    @classmethod
    def with_forced(cls, headers: list[str], text: str, path: str) -> "Source":
        """The text as a compiler that is told to include these first reads it, from that path."""
        includes = "".join(f'#include "{header}"\n' for header in headers)
        name = path.replace("\\", "\\\\").replace('"', '\\"')
        return cls(f'{includes}#line 1 "{name}"\n{text}')

    def preamble(self, replace: Callable[[int, str], str] = lambda number, line: line) -> str:
        """All that can affect its headers: the directives up to the last `#include`."""
        directives = [piece for piece in _PIECE.finditer(self.text) if piece["word"] is not None]
        while directives and directives[-1]["word"] != "include":
            directives.pop()
        lines, depth, count = [], 0, 0
        for directive in directives:
            word, line = directive["word"], directive[0]
            depth += word.startswith("if") - (word == "endif")
            if word == "include":
                lines += [mark(count), replace(count, line), "#pragma kettle end"]
                count += 1
            elif word != "line" and not _LOOP_PRAGMA.match(line):
                lines.append(line)
        return "\n".join([*lines, *["#endif"] * depth, ""])

    def including(self, header: Callable[[int], str]) -> str:
        """With another header in place of each, and every line where it was."""
        count = -1

        def replace(piece: re.Match[str]) -> str:
            nonlocal count
            if piece["word"] != "include":
                return piece[0]
            count += 1
            return f'#include "{header(count)}"' + "\n" * piece[0].count("\n")

        return _PIECE.sub(replace, self.text)
