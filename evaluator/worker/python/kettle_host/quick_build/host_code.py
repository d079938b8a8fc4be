"""Compiles a C++ source's functions without its bindings, and links an earlier build's to them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from kettle_host.quick_build import directives, halves, tools
from kettle_host.quick_build.compile_command import Compile
from kettle_host.quick_build.declarations import Declaration, Kind, parse
from kettle_host.quick_build.headers import Headers, Preprocessor
from kettle_host.quick_build.objects import FullBuild
from kettle_host.quick_build.rebuilder import Rebuilder, as_verdict, require_no_new_doubts
from kettle_host.quick_build.tools import CompileError, Environment, SteppedAside

# Precompiling these gains little: each use instantiates all of torch::nn and pybind11 again.
HEAVY_INCLUDE = re.compile(r'include\s*[<"]torch/(all|extension|torch)\.h[>"]')
_LIGHT_INCLUDES = "#include <torch/types.h>\n#include <torch/utils.h>"
_FOR_BINDINGS = re.compile(r'[<"](pybind11/|Python\.h)')
# With these, g++ may copy a function's code into its callers, where a new one cannot replace it.
_BINDS_CALLS_EARLY = ("-Ofast", "-flto", "-fno-semantic-interposition", "-fvisibility")
_PRECOMPILED = "light.h.gch"


class HostCodeRebuilder(Rebuilder):
    reused_half_is = "bindings and signatures"

    def __init__(self, command: Compile, scratch: Path) -> None:
        if flag := next((a for a in command.arguments if a.startswith(_BINDS_CALLS_EARLY)), None):
            raise SteppedAside(f"it is compiled with {flag}")
        if (
            "Free Software Foundation"
            not in tools.run([command.arguments[0], "--version"], scratch).output
        ):
            raise SteppedAside("its compiler is not g++")
        self._compiler = Preprocessor.of(command.flags(), {})
        super().__init__(
            command, [Preprocessor.of([*command.flags(), "-E", "-x", "c++"], {})], scratch
        )

    def divide(self, code: Sequence[Declaration]) -> halves.Halves:
        has_code = False
        for declaration in code:
            if has_code and directives.MARK.fullmatch(declaration.tokens[0]):
                raise SteppedAside("it has an #include after some of its code")
            has_code |= declaration.kind is not Kind.STRUCTURE or "{" in declaration.tokens
        return halves.bindings_and_functions(code)

    def precompile(self, folder: Path, traced: Environment) -> frozenset[str]:
        def lighter(number: int, line: str) -> str:
            return (
                _LIGHT_INCLUDES
                if HEAVY_INCLUDE.search(line)
                else ""
                if _FOR_BINDINGS.search(line)
                else line
            )

        preamble = self._compiler.source(self.command.text, self.command.source).preamble(lighter)
        header = tools.write(folder / "light.h", preamble)
        options = ["-w", "-H", "-x", "c++-header", header.name, "-o", _PRECOMPILED]
        listing = tools.run([*self._compiler.arguments, *options], folder, traced).output
        return frozenset(map(os.path.normpath, re.findall(r"^\.+ (.*)$", listing, re.MULTILINE)))

    def rebuild(self, headers: Headers, earlier: FullBuild) -> list[Path]:
        def divided(text: str, name: str) -> tuple[str, halves.Halves, set[str]]:
            reading = headers.reading(0, self.passes[0], text, self.command.source)
            own = reading.own_code(self.scratch / name, with_places=True)
            parts = self.divide(parse(own))
            uses = headers.census.uses_in(parts.compiled)
            return (
                own,
                parts,
                headers.census.doubtful(uses, headers.precompiled, parts.compiled, []),
            )

        (own_text, parts, doubtful), (*_, settled) = tools.both(
            lambda: divided(self.command.text, "edited"),
            lambda: divided(os.fsdecode(earlier.files[self.command.source.name]), "earlier"),
        )
        require_no_new_doubts(doubtful, settled)

        unit = directives.MARK.sub("", parts.compiled_text(own_text))
        tools.write(
            self.scratch / "main.kettle.ii", f'#pragma GCC pch_preprocess "{_PRECOMPILED}"\n{unit}'
        )
        with self.headers_entry.opened() as entry:
            (self.scratch / _PRECOMPILED).symlink_to(entry.folder / _PRECOMPILED)
            try:
                tools.run([*self._compiler.arguments, "-c", "main.kettle.ii"], self.scratch)
            except CompileError as error:
                raise as_verdict(error, headers, ()) from None
        bindings = self.scratch / self.command.object_name
        bindings.write_bytes(earlier.files[bindings.name])
        return [self.scratch / "main.kettle.o", bindings]
