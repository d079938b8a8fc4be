"""Knows which header declares each name, and so which headers a piece of code can do without."""

import bisect
import collections
import dataclasses
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from kettle_host.quick_build.declarations import Declaration, Kind, each_declaration

Scope = tuple[str, ...]
# A namespace, or an alias for one, and those whose names can be reached through it.
Usings = dict[Scope, set[Scope]]

_ENTRY_OR_MARKER = re.compile(
    r'^#include\w* [<"](?P<spelling>.*)[>"].*$|^# \d+ "(?P<path>.*)"(?P<flag> [12])?', re.MULTILINE
)
_NOT_FOR_USERS = re.compile(r"(^|/)(__\w*|bits|crt|debug|details?|gnu|pstl|tr1)/|\.(hpp|inl|tcc)$")
_TORCH_ROOTS = frozenset({"at", "c10", "torch"})
_TORCH_FOLDERS = re.compile(r"/torch/include/|/include/python\d")
# These overloads of `exp`, `abs` and the rest can take only what torch's headers must be there for.
_FOR_COMPLEX_ALONE = frozenset({"c10_complex_math", "complex"})


@dataclasses.dataclass(frozen=True)
class Header:
    path: str
    # The number of the source's `#include` that first reached it.
    include: int
    # What to include to get it: its own name, unless it is a library's private part.
    spelling: str

    @property
    def is_torchs(self) -> bool:
        return is_torchs(self.path)


@dataclasses.dataclass(frozen=True)
class Use:
    """A name in some code, and the namespaces that it is looked up in."""

    name: str
    scopes: frozenset[Scope]
    asks_for_torch: bool


def is_torchs(path: str) -> bool:
    """Python's count too."""
    return bool(_TORCH_FOLDERS.search(path))


def files_in(preprocessed: str) -> frozenset[str]:
    entered = re.findall(r'^# 1 "(.*)" 1', preprocessed, re.MULTILINE)
    return frozenset(map(os.path.normpath, set(entered)))


class Census:
    def __init__(self, segments: Mapping[int, str]) -> None:
        """`segments` were preprocessed with -dI, and have no macro definitions left."""
        self.headers: list[Header] = []
        self.usings: Usings = {}
        self._declared: dict[str, set[tuple[Scope, int]]] = {}
        # Every word outside the bodies of functions and classes, in case a name has been missed.
        self.words: set[str] = set()
        for number, text in segments.items():
            starts, headers = self._follow_includes(number, text)
            for declaration in each_declaration(text):
                self._add(declaration, headers[bisect.bisect(starts, declaration.start) - 1])

    def declaring(self, use: Use) -> list[Header]:
        found = {index for scope, index in self._declared.get(use.name, ()) if scope in use.scopes}
        return [self.headers[index] for index in sorted(found)]

    def uses_in(self, code: Sequence[Declaration], more: Sequence[str] = ()) -> set[Use]:
        """It takes every using-directive in `code` to hold everywhere in it."""
        usings = {scope: set(targets) for scope, targets in self.usings.items()}
        for declaration in code:
            _note_usings(declaration.tokens, (), usings)
        own_scopes = {d.scope[:depth] for d in code for depth in range(len(d.scope) + 1)}
        everywhere = _reachable({(), *own_scopes}, usings)

        uses = set()
        for chain in {c for tokens in (more, *(d.tokens for d in code)) for c in _chains(tokens)}:
            scopes = everywhere
            for name in chain:
                uses.add(Use(name, scopes, len(chain) > 1 and chain[0] in _TORCH_ROOTS))
                if len(chain) > 1:
                    scopes = _reachable({(*scope, name) for scope in scopes}, usings)
        return uses

    def doubtful(
        self,
        uses: Iterable[Use],
        present: Collection[str],
        kept: Sequence[Declaration],
        dropped: Iterable[Declaration],
    ) -> set[str]:
        """Each use, with its arguments, of a name that has a meaning with the files `present`, and
        may have another with them all."""
        own = {name for declaration in kept for name in declaration.names}
        lost = {name for declaration in dropped for name in declaration.names}
        names = set()
        for use in uses:
            are_there = {header.path in present for header in self.declaring(use)}
            if (use.name in own or True in are_there) and (use.name in lost or False in are_there):
                names.add(use.name)
        return {
            _with_arguments(declaration.tokens, at)
            for declaration in kept
            for at, token in enumerate(declaration.tokens)
            if token in names
        }

    def _follow_includes(self, number: int, text: str) -> tuple[list[int], list[int]]:
        """Where each stretch of one header's text starts, and that header's index."""
        starts, indices, spelling = [0], [0], ""
        stack: list[int] = []
        for line in _ENTRY_OR_MARKER.finditer(text):
            if line["spelling"]:
                spelling = line["spelling"]
            elif line["flag"] == " 1":
                if stack and _NOT_FOR_USERS.search(spelling):
                    spelling = self.headers[stack[-1]].spelling
                stack.append(len(self.headers))
                self.headers.append(Header(os.path.normpath(line["path"]), number, spelling))
            elif line["flag"] and stack:
                stack.pop()
            if line["flag"] and stack:
                starts.append(line.start())
                indices.append(stack[-1])
        return starts, indices

    def _add(self, declaration: Declaration, header: int) -> None:
        scope = declaration.scope
        self.words.update(declaration.head, declaration.names)
        if declaration.kind is Kind.USING:
            _note_usings(declaration.tokens, scope, self.usings)
        if _adds_no_meaning(declaration):
            return
        for name in declaration.names:
            places = self._declared.setdefault(name, set())
            is_reopened = declaration.kind is Kind.STRUCTURE and any(s == scope for s, _ in places)
            if not is_reopened:
                places.add((scope, header))


def _with_arguments(tokens: Sequence[str], name: int) -> str:
    end, depth = name + 1, 0
    while end < len(tokens) and (depth or tokens[end] == "("):
        depth += (tokens[end] == "(") - (tokens[end] == ")")
        end += 1
    return " ".join(tokens[name:end])


def _adds_no_meaning(declaration: Declaration) -> bool:
    """To code that has the name's other declarations, and does not have this one's header."""
    words = {*declaration.head, *declaration.scope} - declaration.names
    if declaration.kind is not Kind.TYPE:
        return declaration.kind in (Kind.FUNCTION, Kind.USING) and bool(_FOR_COMPLEX_ALONE & words)
    is_forward = not declaration.body and not declaration.has("typedef", "using", "template")
    is_for_torchs_type = declaration.scope == ("std",) and bool(_TORCH_ROOTS & words)
    return is_forward or (declaration.completes_another and is_for_torchs_type)


def _chains(tokens: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each name with its qualifiers, as in ("std", "min"), less the names of members."""
    chain: list[str] = []
    for before, token in zip(["", *tokens], [*tokens, ""], strict=True):
        if chain and token != "::" and (before != "::" or not token.isidentifier()):
            yield tuple(chain)
            chain = []
        if token.isidentifier() and before not in (".", "->"):
            chain.append(token)


def _note_usings(tokens: Sequence[str], scope: Scope, usings: Usings) -> None:
    for at in (i for i, token in enumerate(tokens) if token == "namespace"):
        is_alias = "=" in tokens[at + 2 : at + 3]
        if not is_alias and "using" not in tokens[at - 1 : at]:
            continue
        through = (*scope, tokens[at + 1]) if is_alias else scope
        target = next(_chains(tokens[at + (3 if is_alias else 1) :]), ())
        starts = {scope[:depth] for depth in range(len(scope) + 1)} | usings.get(scope, set())
        usings.setdefault(through, set()).update(start + target for start in starts)


def _reachable(scopes: set[Scope], usings: Usings) -> frozenset[Scope]:
    pending = collections.deque(scopes)
    while pending:
        new = usings.get(pending.popleft(), set()) - scopes
        scopes |= new
        pending += new
    return frozenset(scopes)
