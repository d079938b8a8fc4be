"""Divides a source into what an earlier build may supply, and what must be compiled again."""

import dataclasses
import hashlib
import re
from collections.abc import Callable, Iterable, Sequence

from kettle_host.quick_build.declarations import Declaration, Kind
from kettle_host.quick_build.tools import SteppedAside

# These are left unexpanded, so that each reads as one function.
BINDING_MACROS = (
    "PYBIND11_MODULE",
    "TORCH_LIBRARY",
    "TORCH_LIBRARY_FRAGMENT",
    "TORCH_LIBRARY_IMPL",
)

_NOT_A_MARKER = re.compile(r"^(?!# \d|#pragma kettle).+", re.MULTILINE)


@dataclasses.dataclass(frozen=True)
class Halves:
    """A declaration can be in both halves, and each is in at least one."""

    # A digest of the half that is reused. Builds in which it is equal differ only in the other.
    reused: str
    compiled: list[Declaration]
    left_out: list[Declaration]

    def compiled_text(self, text: str) -> str:
        """The parsed text with the compiled half alone, each line in its place."""
        pieces, at = [], 0
        for declaration in self.left_out:
            blank = _NOT_A_MARKER.sub("", text[declaration.start : declaration.end])
            pieces += [text[at : declaration.start], blank]
            at = declaration.end
        return "".join([*pieces, text[at:]])


def host_and_device(code: Sequence[Declaration]) -> Halves:
    """Reuses the host code of a CUDA source, and compiles its device code."""
    reused = _closure(code, lambda d: not _is_inert(d), _as_the_host_sees)
    in_host = {id(declaration) for declaration in reused}

    def is_for_device(declaration: Declaration) -> bool:
        return (
            id(declaration) not in in_host
            or bool(declaration.spaces - {"host"})
            or declaration.kind is Kind.STRUCTURE
            or (declaration.tokens[:2] == ["using", "namespace"] and not _names_torch(declaration))
        )

    usable = [d for d in code if is_for_device(d) or not _needs_the_host(d)]
    compiled = _closure(usable, is_for_device, lambda d: d.tokens)
    return _halves(code, map(_as_the_host_sees, reused), compiled)


def bindings_and_functions(code: Sequence[Declaration]) -> Halves:
    """Reuses the Python bindings of a C++ source, and compiles the rest.

    The earlier object is linked whole, after the new one. So its bindings reach the new functions,
    and nothing else in it may run.
    """
    own_names = {name for d in code if not _is_constant(d) for name in d.names}
    for declaration in code:
        if "constructor" in declaration.head or _does_work_at_load(declaration, own_names):
            raise SteppedAside(f"{_quoted(declaration)} does work when the library is loaded")
        if "visibility" in declaration.tokens or "visibility" in declaration.tokens[0]:
            raise SteppedAside("it sets the visibility of symbols")

    def as_bindings_see(declaration: Declaration) -> list[str]:
        return declaration.head if _is_replaceable(declaration) else declaration.tokens

    for declaration in _closure(code, _is_binding, as_bindings_see):
        has_state = declaration.kind is Kind.VARIABLE and not _is_constant(declaration)
        if has_state or "static" in as_bindings_see(declaration)[len(declaration.head) :]:
            raise SteppedAside(f"its bindings use {_quoted(declaration)}, which holds state")

    def is_root(declaration: Declaration) -> bool:
        return _is_replaceable(declaration) or _is_binding(declaration) or not declaration.names

    reused = _closure(code, is_root, as_bindings_see)
    return _halves(code, map(as_bindings_see, reused), [d for d in code if not _is_binding(d)])


def _halves(
    code: Sequence[Declaration], reused: Iterable[list[str]], compiled: list[Declaration]
) -> Halves:
    digest = hashlib.sha256(ascii(list(reused)).encode()).hexdigest()
    kept = {id(declaration) for declaration in compiled}
    return Halves(digest, compiled, [d for d in code if id(d) not in kept])


def _closure(
    code: Sequence[Declaration],
    is_root: Callable[[Declaration], bool],
    mentions: Callable[[Declaration], list[str]],
) -> list[Declaration]:
    """The roots, and all that has a name which they mention, and so on."""
    by_name: dict[str, list[Declaration]] = {}
    for declaration in code:
        for name in declaration.names:
            by_name.setdefault(name, []).append(declaration)
    reached, pending = set(), list(filter(is_root, code))
    while pending:
        if id(declaration := pending.pop()) not in reached:
            reached.add(id(declaration))
            pending += [d for token in mentions(declaration) for d in by_name.pop(token, ())]
    return [declaration for declaration in code if id(declaration) in reached]


def _is_constant(declaration: Declaration) -> bool:
    is_plain = declaration.has("const") and not {"(", "*"} & set(declaration.tokens)
    return declaration.kind is Kind.VARIABLE and (declaration.has("constexpr") or is_plain)


def _is_inert(declaration: Declaration) -> bool:
    """Whether it adds nothing to the host code unless that names it."""
    if declaration.kind is Kind.ASSERTION:
        return True
    if not declaration.names or declaration.completes_another or declaration.has("extern"):
        return False
    if declaration.kind is Kind.FUNCTION:
        is_internal = declaration.has("constexpr", "inline", "static", "template")
        return declaration.spaces == {"device"} or (
            is_internal and not _needs_the_host(declaration) and "global" not in declaration.spaces
        )
    return not declaration.spaces and (declaration.kind is Kind.TYPE or _is_constant(declaration))


def _needs_the_host(declaration: Declaration) -> bool:
    if declaration.spaces - {"host"} or declaration.has("constexpr") or _is_constant(declaration):
        return False
    return declaration.kind in (Kind.FUNCTION, Kind.VARIABLE) and not (
        declaration.kind is Kind.VARIABLE and declaration.has("const")
    )


def _as_the_host_sees(declaration: Declaration) -> list[str]:
    """Without the bodies of kernels and device functions, unless a type could depend on one."""
    if declaration.kind is Kind.FUNCTION:
        is_device_only = declaration.spaces in ({"global"}, {"device"})
        is_opaque = not declaration.has("constexpr", "auto")
        return declaration.head if is_device_only and is_opaque else declaration.tokens
    tokens = list(declaration.tokens)
    for member in reversed(declaration.members()):
        tokens[member.start : member.end] = _as_the_host_sees(member)
    return tokens


def _names_torch(declaration: Declaration) -> bool:
    return bool({"at", "c10", "pybind11", "py", "torch"} & set(declaration.tokens))


def _is_binding(declaration: Declaration) -> bool:
    return declaration.tokens[0] in BINDING_MACROS


def _is_replaceable(declaration: Declaration) -> bool:
    """Whether it is a function that g++ calls only through its symbol, in a shared library."""
    is_internal = declaration.is_internal or declaration.has(
        "auto", "constexpr", "inline", "template"
    )
    return declaration.kind is Kind.FUNCTION and not is_internal and not _is_binding(declaration)


def _does_work_at_load(declaration: Declaration, own_names: set[str]) -> bool:
    # With no body, `Timer timer(1);` reads as a function.
    is_constructed = (
        declaration.kind is Kind.FUNCTION
        and not declaration.body
        and any(
            before == "(" and (token[0].isdigit() or token[0] == '"')
            for before, token in zip(declaration.tokens, declaration.tokens[1:], strict=False)
        )
    )
    if declaration.kind is not Kind.VARIABLE or declaration.has("constexpr"):
        return is_constructed
    runs_code = "(" in declaration.tokens or own_names & set(declaration.tokens) - declaration.names
    is_shared_object = not declaration.is_internal and "::" in declaration.tokens
    return bool(runs_code) or is_shared_object


def _quoted(declaration: Declaration) -> str:
    return f"`{min(declaration.names, default=declaration.tokens[0])}`"
