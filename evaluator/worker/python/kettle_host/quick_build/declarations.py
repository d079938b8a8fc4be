"""Splits preprocessed C++ into its declarations, without understanding them.

It errs on odd syntax, by joining two declarations or by missing a name. Its users must then come
to a full build, and not to a wrong one.
"""

import array
import dataclasses
import enum
import functools
import itertools
import re
import sys
from collections.abc import Iterator, Sequence

from kettle_host.quick_build.tools import SteppedAside

_TOKEN = re.compile(
    r"""^\#\ \d.*  # A line marker, which is no token.
    |(^\#.*
    |(?:u8|[uUL])?(?:R"([^(\s]*)\((?s:.*?)\)\2"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')\w*
    |\.?\d(?:[eEpP][-+]|'\w|[\w.])*
    |[\w$]+
    |::|->\*?|\.\*|\.\.\.|<=>|&&|\|\||\+\+|--|(?:<<|>>|[-+*/%&|^!=<>])=?
    |\S)""",
    re.MULTILINE | re.VERBOSE,
)
_CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
_CLASS_KEYS = frozenset({"class", "enum", "struct", "union"})
# What follows each of these in parentheses is no list of parameters.
_SPECIFIERS = frozenset(
    {"__asm", "__asm__", "__attribute__", "__decltype", "__typeof", "__typeof__", "alignas", "asm"}
    | {"decltype", "explicit", "noexcept", "requires", "static_assert", "throw"}
)
_NOT_NAMES = _CLASS_KEYS | {"const", "final", "namespace", "operator", "template", "volatile"}


class Kind(enum.Enum):
    # The opening or the end of a namespace or of an `extern "C"` block, or a pragma.
    STRUCTURE = enum.auto()
    USING = enum.auto()
    TYPE = enum.auto()
    FUNCTION = enum.auto()
    VARIABLE = enum.auto()
    ASSERTION = enum.auto()


@dataclasses.dataclass
class Declaration:
    kind: Kind
    # The namespaces around it, less those that lookup sees through.
    scope: tuple[str, ...]
    tokens: list[str]
    # Where it is in the text.
    start: int
    end: int
    names: frozenset[str] = frozenset()
    # Its tokens outside all brackets, with each bracketed part shown by its opening alone.
    outline: tuple[str, ...] = ()
    # Where the braces of a function or of a class are in `tokens`.
    body: slice | None = None
    in_unnamed_namespace: bool = False

    @property
    def is_internal(self) -> bool:
        return self.in_unnamed_namespace or self.has("static")

    @property
    def head(self) -> list[str]:
        return self.tokens[: self.body.start] if self.body else self.tokens

    @functools.cached_property
    def spaces(self) -> frozenset[str]:
        """Which of CUDA's `__global__`, `__device__` and the like it has, without underscores."""
        head = self.head
        firsts = (head[i + 3 : i + 4] for i, token in enumerate(head) if token == "__attribute__")
        found = {name for first in firsts for name in first}
        return frozenset(found & {"constant", "device", "global", "host", "managed", "shared"})

    def has(self, *words: str) -> bool:
        return any(word in self.outline for word in words)

    @property
    def completes_another(self) -> bool:
        """Whether it specialises a template, or defines a member outside its class."""
        following = (
            self.outline[i + 1 : i + 2] for i, t in enumerate(self.outline) if t in self.names
        )
        return any(token in (("<",), ("::",)) for token in following)

    def members(self) -> list["Declaration"]:
        """Of a class. Their `start` and `end` count this one's tokens."""
        if self.kind is not Kind.TYPE or not self.body:
            return []
        parser = _Parser(self.tokens, range(len(self.tokens)), range(1, len(self.tokens) + 1))
        return list(parser.parse(self.body.start + 1, self.body.stop - 1))


def parse(text: str) -> list[Declaration]:
    return list(each_declaration(text))


def each_declaration(text: str) -> Iterator[Declaration]:
    """Those at namespace scope, in order. torch's headers have millions of tokens."""
    tokens, starts, ends = [], array.array("L"), array.array("L")
    for match in _TOKEN.finditer(text):
        if match.lastindex:
            tokens.append(sys.intern(match[0]))
            starts.append(match.start())
            ends.append(match.end())
    return _Parser(tokens, starts, ends).parse(0, len(tokens))


def tokens_of(text: str) -> list[str]:
    return [match[0] for match in _TOKEN.finditer(text) if match.lastindex]


class _Parser:
    def __init__(self, tokens: list[str], starts: Sequence[int], ends: Sequence[int]) -> None:
        self._tokens = [*tokens, "", "", ""]
        self._starts, self._ends = starts, ends
        self._closers = _match_brackets(tokens)

    def parse(self, at: int, end: int, scope: tuple[str, ...] = ()) -> Iterator[Declaration]:
        while at < end:
            if self._tokens[at].startswith("#"):
                yield self._part(Kind.STRUCTURE, scope, at, at := at + 1)
            elif self._tokens[at] == ";":
                at += 1
            elif block := self._block_at(at):
                brace, inner = block
                closer = self._closers[brace]
                opening = self._part(Kind.STRUCTURE, scope, at, brace + 1)
                yield dataclasses.replace(opening, names=frozenset(inner[:1]))
                for member in self.parse(brace + 1, closer, scope + inner):
                    member.in_unnamed_namespace |= opening.tokens == ["namespace", "{"]
                    yield member
                yield self._part(Kind.STRUCTURE, scope, closer, at := closer + 1)
            else:
                declaration = self._declaration_at(at, end, scope)
                yield declaration
                at += len(declaration.tokens)

    def _part(self, kind: Kind, scope: tuple[str, ...], first: int, end: int) -> Declaration:
        tokens = self._tokens[first:end]
        return Declaration(kind, scope, tokens, self._starts[first], self._ends[end - 1])

    def _block_at(self, at: int) -> tuple[int, tuple[str, ...]] | None:
        """The brace of a namespace or linkage block that starts here, and the names it adds."""
        tokens = self._tokens
        if tokens[at] == "extern" and tokens[at + 1].startswith('"') and tokens[at + 2] == "{":
            return at + 2, ()
        is_inline = tokens[at] == "inline"
        if tokens[at + is_inline] != "namespace":
            return None
        names, at = [], at + is_inline + 1
        while tokens[at] not in ("{", "=", ";", ""):
            if tokens[at].isidentifier() and tokens[at] not in _SPECIFIERS:
                names.append(tokens[at])
            at = self._closers.get(at, at) + 1
        return (at, () if is_inline else tuple(names)) if tokens[at] == "{" else None

    def _declaration_at(self, first: int, end: int, scope: tuple[str, ...]) -> Declaration:
        tokens, closers = self._tokens, self._closers
        outline: list[str] = []
        body, angles, at = None, 0, first
        while at < end and tokens[at] != ";":
            token, after = tokens[at], closers.get(at, at) + 1
            if token in _SPECIFIERS and tokens[after] == "(":
                after = closers[after] + 1
            elif token == "{" and (not angles or _starts_anew(tokens[after])):
                # With `angles` left open, one of them was a less-than sign.
                is_function = "=" not in outline and ("(" in outline or angles > 0)
                if is_function and tokens[after] not in (",", "{", "catch"):
                    return self._named(scope, first, after, [*outline, "("], slice(at, after))
                body, angles = body or slice(at, after), 0
                outline.append(token)
            elif token == "<" and tokens[at - 1].isidentifier() and "=" not in outline:
                outline += [] if angles else [token]
                angles += 1
            elif angles:
                angles = max(0, angles - len(token)) if token in (">", ">>") else angles
            elif token == "operator":
                outline.append(token)
                after += 1
                while after < end and tokens[after] not in ("(", ";"):
                    after += 1
            elif token == "(" and (name := self._name_in_parentheses(at)):
                outline += [name] if tokens[at + 1] == name else [name, "["]
            elif token != "[" or tokens[after - 2] != "]" or tokens[at + 1] != "[":
                outline.append(token)
            at = min(after, end)
        return self._named(scope, first, min(at + 1, end), outline, body)

    def _name_in_parentheses(self, at: int) -> str:
        """As in `int (max)(int, int)` and `void (*callback)(int)`."""
        closer = self._closers[at]
        name = self._tokens[closer - 1]
        is_alone = closer == at + 2 or self._tokens[at + 1] in ("*", "&")
        is_declarator = is_alone and self._tokens[closer + 1] in ("(", "[")
        return name if is_declarator and name.isidentifier() else ""

    def _named(
        self, scope: tuple[str, ...], first: int, end: int, outline: list[str], body: slice | None
    ) -> Declaration:
        kind = Kind.ASSERTION if self._tokens[first] == "static_assert" else _kind_of(outline)
        declaration = self._part(kind, scope, first, end)
        names = set(_names_in(outline, kind))
        if body and kind in (Kind.FUNCTION, Kind.TYPE):
            declaration.body = slice(body.start - first, body.stop - first)
        if body and "enum" in outline and not {"class", "struct"} & set(outline):
            inside = range(body.start + 1, body.stop - 1)
            names.update(self._tokens[i] for i in inside if self._tokens[i - 1] in ("{", ","))
        declaration.names, declaration.outline = frozenset(names), tuple(outline)
        return declaration


def _match_brackets(tokens: list[str]) -> dict[int, int]:
    closers, opened = {}, []
    for at, token in enumerate(tokens):
        if token in _CLOSER_OF:
            opened.append(at)
        elif token in (")", "]", "}"):
            if not opened or _CLOSER_OF[tokens[opened[-1]]] != token:
                raise SteppedAside("its brackets do not match")
            closers[opened.pop()] = at
    if opened:
        raise SteppedAside("its brackets do not match")
    return closers


def _starts_anew(token: str) -> bool:
    return token.isidentifier() or token in ("}", ";", "[", "") or token.startswith("#")


def _kind_of(outline: list[str]) -> Kind:
    before_value = outline[: outline.index("=")] if "=" in outline else outline
    if outline[:1] == ["namespace"] or ("using" in outline and "=" not in outline):
        return Kind.USING
    if "using" in outline or "typedef" in outline:
        return Kind.TYPE
    if "(" in before_value:
        return Kind.FUNCTION
    keys = [at for at, token in enumerate(outline) if token in _CLASS_KEYS]
    is_type = keys and (outline[-1] == "{" or len(outline) <= keys[-1] + 2)
    return Kind.TYPE if is_type else Kind.VARIABLE


def _names_in(outline: list[str], kind: Kind) -> Iterator[str]:
    """A member that is defined outside its class goes by the class's name."""
    if outline[:2] == ["using", "namespace"]:
        return
    if kind is Kind.USING:
        yield from outline[1:2] if outline[0] == "namespace" else outline[-1:]
        return
    words = [token for token in outline if token not in ("<", "final", "~")]
    resumes_at = ""
    for at, (token, following) in enumerate(itertools.pairwise([*words, ";"])):
        if resumes_at:
            resumes_at = "" if token == resumes_at else resumes_at
        elif token in ("=", ":"):
            resumes_at = "," if token == "=" else "{"
        elif token.isidentifier() and following in ("(", "=", ";", ",", "[", "{", ":"):
            name = words[at - 2] if at > 1 and words[at - 1] == "::" else token
            if name not in _NOT_NAMES:
                yield name
            if following == "(" and kind is Kind.FUNCTION:
                return
