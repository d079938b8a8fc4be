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
from kettle_host.quick_build.census import Census, files_in
from kettle_host.quick_build.compile_command import Compile
from kettle_host.quick_build.halves import BINDING_MACROS
from kettle_host.quick_build.tools import Environment, SteppedAside

_DEFINITION = re.compile(r"^#(?:define|undef) .*\n", re.MULTILINE)
# The trace knows that it saw the preprocessor by a file with the ending of the product.
_PRODUCT = "all.headers"
# Code that has only been moved, or its extension renamed, then comes out the same.
_WITHOUT_PLACES = ("-D__LINE__=0", '-D__FILE__=""', "-UTORCH_EXTENSION_NAME")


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
class Include:
    """What one `#include` gives in one pass, besides declarations."""

    macros: str
    # Those that no earlier one had read.
    files: frozenset[str]


@dataclasses.dataclass(frozen=True)
class Reading:
    """One pass over one text."""

    preprocessor: Preprocessor
    source: directives.Source
    includes: dict[int, Include]

    def own_code(self, folder: Path, *, with_places: bool) -> str:
        """The text under its headers' own macros, with only a mark for each `#include`."""
        folder.mkdir(exist_ok=True)
        kept_whole = "".join(f"#undef {name}\n" for name in BINDING_MACROS)

        def macros_alone(number: int) -> str:
            macros = self.includes[number].macros if number in self.includes else ""
            text = f"#pragma GCC system_header\n{macros}{kept_whole}{directives.mark(number)}\n"
            return tools.write(folder / f"{number}.macros", text).name

        options = () if with_places else _WITHOUT_PLACES
        code = self.preprocessor.run(
            self.source.including(macros_alone), folder / "own.ii", *options
        )
        if any(not file.endswith((".macros", "/stdc-predef.h")) for file in files_in(code)):
            raise SteppedAside("it has an #include that Kettle did not recognise")
        return code


@dataclasses.dataclass(frozen=True)
class Headers:
    # For each pass, by their numbers.
    includes: list[dict[int, Include]]
    # Of the first pass.
    census: Census
    # The files in the precompiled header, if there is one.
    precompiled: frozenset[str]

    def reading(self, number: int, preprocessor: Preprocessor, text: str, path: Path) -> Reading:
        return Reading(preprocessor, preprocessor.source(text, path), self.includes[number])


class HeadersEntry:
    """Their place in the cache. It also remembers the full builds that were made with them."""

    def __init__(self, command: Compile, passes: Sequence[Preprocessor]) -> None:
        self._passes = passes
        self._preamble = passes[0].source(command.text, command.source).preamble()
        self._key = builds.cache_key("headers", command.identity, self._preamble)

    def load(self) -> Headers | None:
        with self.opened() as entry:
            return self._load_from(entry)

    def learn(self, precompile: Callable[[Path, Environment], frozenset[str]]) -> Headers:
        with self.opened() as entry:
            if headers := self._load_from(entry):  # Another run has just learnt them.
                return headers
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

    def _load_from(self, entry: kettle_harness.CacheEntry) -> Headers | None:
        if not self._build_in(entry).is_current:
            return None
        headers: Headers = pickle.loads((entry.folder / _PRODUCT).read_bytes())
        return headers

    def _build_in(self, entry: kettle_harness.CacheEntry) -> kettle_harness.CachedBuild:
        return kettle_harness.CachedBuild(entry.folder / "manifest", _own_version())

    def _read(self, folder: Path, traced: Environment) -> tuple[list[dict[int, Include]], Census]:
        def segments(number: int) -> dict[int, str]:
            output = folder / f"{number}.headers"
            text = self._passes[number].run(self._preamble, output, "-dD", "-dI", traced=traced)
            output.unlink()
            return directives.segments_of(text)

        passes = tools.in_parallel(functools.partial(segments, n) for n in range(len(self._passes)))
        includes = [
            {
                n: Include("".join(_DEFINITION.findall(text)), files_in(text))
                for n, text in one.items()
            }
            for one in passes
        ]
        return includes, Census({n: _DEFINITION.sub("", text) for n, text in passes[0].items()})


@functools.cache
def _own_version() -> bytes:
    """What another version of this code learnt may not mean the same."""
    return b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
