"""What a source's headers give, learnt once for each set of `#include` lines and flags."""

import contextlib
import dataclasses
import functools
import os
import pickle
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import kettle_harness
from kettle_host import builds
from kettle_host.quick_build import directives, tools
from kettle_host.quick_build.census import Census
from kettle_host.quick_build.compile_command import Compile
from kettle_host.quick_build.halves import BINDING_MACROS
from kettle_host.quick_build.tools import Environment

_DEFINITION = re.compile(r"^#(?:define|undef) .*\n", re.MULTILINE)
# The trace knows that it saw the preprocessor by a file with the ending of the product.
_PRODUCT = "all.headers"
# An edit that only moves a line of host code then leaves that code equal.
_WITHOUT_PLACES = ("-D__LINE__=0", '-D__FILE__=""')


@dataclasses.dataclass(frozen=True)
class Preprocessor:
    """One of a compiler's passes over a source."""

    arguments: Sequence[str]
    # The headers that its command line has it include first.
    forced: list[str]
    # What its environment has besides this process's.
    variables: Environment

    @classmethod
    def of(cls, arguments: Sequence[str], variables: Environment) -> "Preprocessor":
        at_forced = {at + 1 for at, argument in enumerate(arguments) if argument == "-include"}
        rest = [a for at, a in enumerate(arguments) if not {at, at + 1} & at_forced]
        return cls(rest, [arguments[at] for at in sorted(at_forced)], variables)

    def source(self, text: str, path: Path) -> directives.Source:
        return directives.Source.with_forced(self.forced, text, str(path))

    def run(self, text: str, output: Path, *options: str, traced: Environment | None = None) -> str:
        file = tools.write(output.with_suffix(".in"), text)
        command = [*self.arguments, "-w", *options, file.name, "-o", output.name]
        tools.run(command, output.parent, {**(traced or os.environb), **self.variables})
        return tools.read(output)


@dataclasses.dataclass(frozen=True)
class Headers:
    # For each pass, the macros that each `#include` defines.
    macros: list[dict[int, str]]
    # Of the first pass.
    census: Census
    # The files in the precompiled header, if there is one.
    precompiled: frozenset[str]

    def expand(
        self,
        number: int,
        preprocessor: Preprocessor,
        source: directives.Source,
        output: Path,
        *,
        with_places: bool,
    ) -> str:
        """The source's own code as pass `number` has it, with a mark for each `#include`."""
        kept_whole = "".join(f"#undef {name}\n" for name in BINDING_MACROS)

        def macros_alone(include: int) -> str:
            macros = self.macros[number].get(include, "")
            text = f"#pragma GCC system_header\n{macros}{kept_whole}{directives.mark(include)}\n"
            return tools.write(output.with_suffix(f".{include}.h"), text).name

        options = () if with_places else _WITHOUT_PLACES
        return preprocessor.run(source.including(macros_alone), output, *options)


class HeadersEntry:
    """Their place in the cache. It also remembers the full builds that were made with them."""

    def __init__(self, command: Compile, passes: Sequence[Preprocessor]) -> None:
        self._passes = passes
        self._preamble = passes[0].source(command.text, command.source).preamble()
        self._key = builds.cache_key("headers", command.identity, self._preamble)

    def load(self) -> Headers | None:
        with self.opened() as entry:
            if not self._build_in(entry).is_current:
                return None
            headers: Headers = pickle.loads((entry.folder / _PRODUCT).read_bytes())
            return headers

    def learn(self, precompile: Callable[[Path, Environment], frozenset[str]]) -> Headers:
        with self.opened() as entry:
            entry.clear()
            with builds.traced(self._build_in(entry), lambda: entry.folder / _PRODUCT) as traced:
                learnt, precompiled = tools.both(
                    functools.partial(self._read, entry.folder, traced),
                    functools.partial(precompile, entry.folder, traced),
                )
                headers = Headers(*learnt, precompiled)
                (entry.folder / _PRODUCT).write_bytes(pickle.dumps(headers))
            return headers

    def remember(self, reused_half: str, object_key: str) -> None:
        with self.opened() as entry:
            tools.write(entry.folder / f"{reused_half}.built", object_key)

    def object_key(self, reused_half: str) -> str | None:
        """That of the last full build with this half."""
        with self.opened() as entry:
            file = entry.folder / f"{reused_half}.built"
            return tools.read(file) if file.exists() else None

    @contextlib.contextmanager
    def opened(self) -> Iterator[kettle_harness.CacheEntry]:
        with builds.cache_entry(self._key) as entry:
            yield entry

    def _build_in(self, entry: kettle_harness.CacheEntry) -> kettle_harness.CachedBuild:
        return kettle_harness.CachedBuild(entry.folder / "manifest", _own_version())

    def _read(self, folder: Path, traced: Environment) -> tuple[list[dict[int, str]], Census]:
        def segments(number: int) -> dict[int, str]:
            output = folder / f"{number}.headers"
            text = self._passes[number].run(self._preamble, output, "-dD", "-dI", traced=traced)
            output.unlink()
            return directives.segments_of(text)

        passes = tools.in_parallel(functools.partial(segments, n) for n in range(len(self._passes)))
        macros = [{n: "".join(_DEFINITION.findall(s)) for n, s in one.items()} for one in passes]
        return macros, Census({n: _DEFINITION.sub("", text) for n, text in passes[0].items()})


@functools.cache
def _own_version() -> bytes:
    """What another version of this code learnt may not mean the same."""
    return b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
