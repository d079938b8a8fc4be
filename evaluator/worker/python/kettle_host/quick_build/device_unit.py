"""Makes a translation unit of a source's device code, and only the headers that it needs."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path

import kettle_harness
from kettle_host.quick_build import census, directives, halves, tools
from kettle_host.quick_build.declarations import Declaration, Kind, parse, tokens_of
from kettle_host.quick_build.headers import Reading
from kettle_host.quick_build.tools import SteppedAside

# Namespaces that a kernel's symbol has, and that C++ cannot spell.
_UNNAMED = re.compile(r"\(anonymous namespace\)::|_INTERNAL_\w+::")


@dataclasses.dataclass(frozen=True)
class DeviceUnit:
    # Preprocessed.
    text: str
    # All that the source declares, for the host too.
    own_names: set[str]
    # See `Census.doubtful`. It means something only for the pass that the census is of.
    doubtful: set[str]


def device_unit(
    reading: Reading, known: census.Census, kernels: list[str], folder: Path
) -> DeviceUnit:
    """`kernels` are the symbols of those that the full build had."""
    own_text = reading.own_code(folder, with_places=True)
    code = parse(own_text)
    _require_apart_from_users_headers(code, known)
    divided = halves.host_and_device(code)
    own_names = {name for declaration in code for name in declaration.names}
    # Host code is what asked for each instance of a template, so this must ask instead.
    instances = _instances([kernel for kernel in kernels if mentions(kernel, own_names)], folder)
    uses = known.uses_in(divided.compiled, tokens_of(instances))

    included = _needed_headers(reading, known, uses, folder)
    segments = directives.segments_of(included)
    text = directives.MARK.sub(
        lambda mark: segments.get(int(mark[1]), ""), divided.compiled_text(own_text)
    )
    doubtful = known.doubtful(uses, census.files_in(included), divided.compiled, divided.left_out)
    return DeviceUnit(text + instances, own_names, doubtful)


def mentions(symbol: str, names: set[str]) -> bool:
    """Whether a mangled name has one of these in it."""
    return symbol in names or any(f"{len(name)}{name}" in symbol for name in names)


def _instances(kernels: list[str], folder: Path) -> str:
    templates = [kernel for kernel in kernels if kernel.startswith("_Z") and "I" in kernel]
    spelled = tools.run(["c++filt", "--no-params", *templates], folder).output if templates else ""
    names = [_UNNAMED.sub("", name) for name in spelled.splitlines() if name.endswith(">")]
    addresses = "".join(f"  (void*)&{name},\n" for name in names)
    return f'\n# 1 "instances"\nvoid* kettle_instances[] = {{\n{addresses}}};\n' if names else ""


def _needed_headers(
    reading: Reading, known: census.Census, uses: set[census.Use], folder: Path
) -> str:
    """The preprocessed preamble. It keeps or drops an `#include` whole, unless that is torch's."""
    declaring = {h for u in uses for h in known.declaring(u) if u.asks_for_torch or not h.is_torchs}
    needed = [header for header in known.headers if header in declaring]

    def replace(number: int, line: str) -> str:
        files = reading.includes[number].files if number in reading.includes else frozenset()
        inside = [header for header in needed if header.path in files]
        is_forced = number < len(reading.preprocessor.forced)
        if is_forced or (inside and not any(map(census.is_torchs, files))):
            return line
        return "\n".join(dict.fromkeys(f"#include <{header.spelling}>" for header in inside))

    return reading.preprocessor.run(reading.source.preamble(replace), folder / "needed.ii")


def _is_users(header: census.Header) -> bool:
    return not header.is_torchs and not kettle_harness.is_system_path(header.path)


def _require_apart_from_users_headers(code: Sequence[Declaration], known: census.Census) -> None:
    """Kernels in a header are not compiled again, so they must not depend on the source's code."""
    includes = {header.include for header in known.headers if _is_users(header)}
    has_code = False
    for declaration in code:
        if mark := directives.MARK.fullmatch(declaration.tokens[0]):
            if has_code and int(mark[1]) in includes:
                raise SteppedAside("it includes a header of its own after some of its code")
        elif declaration.kind is not Kind.STRUCTURE:
            has_code = True
            for name in declaration.names if declaration.kind is Kind.FUNCTION else ():
                use = census.Use(name, frozenset({declaration.scope}), asks_for_torch=False)
                if any(map(_is_users, known.declaring(use))):
                    raise SteppedAside(f"a header of its own declares `{name}` too")
