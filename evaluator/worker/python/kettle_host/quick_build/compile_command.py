"""Reads the commands that torch has written for ninja."""

import dataclasses
import json
import os
import re
import shlex
from pathlib import Path

from kettle_host.quick_build import tools
from kettle_host.quick_build.tools import SteppedAside

_NAME_FLAG = "-DTORCH_EXTENSION_NAME="
SOURCES = ("main.cpp", "cuda.cu")
_MADE_BY_A_BUILD = re.compile(
    r"main\.cpp|cuda\.cu|build\.ninja|\.?lock|\.ninja_\w+|.*\.(o|d|so|kettle-[\w-]+)|kettle-[\w-]+"
)


@dataclasses.dataclass(frozen=True)
class Compile:
    arguments: tuple[str, ...]
    source: Path
    object_name: str
    text: str

    @property
    def is_cuda(self) -> bool:
        return self.source.suffix == ".cu"

    @property
    def extension_name(self) -> str:
        named = (a.removeprefix(_NAME_FLAG) for a in self.arguments if a.startswith(_NAME_FLAG))
        return next(named, "")

    @property
    def identity(self) -> tuple[str, ...]:
        """Its arguments, less its folder and, where an object can be renamed, its name."""
        rest = re.sub(r"PYBIND11_MODULE\s*\(\s*TORCH_EXTENSION_NAME\b", "", self.text)
        uses_name = re.search(r'TORCH_EXTENSION_NAME|include\s*"', rest)
        can_be_renamed = not uses_name and self.extension_name.isidentifier()
        arguments = self.moved_to(Path()).arguments
        return tuple(a for a in arguments if not (can_be_renamed and a.startswith(_NAME_FLAG)))

    def moved_to(self, folder: Path) -> "Compile":
        source = folder / self.source.name
        arguments = tuple(str(source) if a == str(self.source) else a for a in self.arguments)
        return dataclasses.replace(self, arguments=arguments, source=source)

    def flags(self) -> list[str]:
        """The compiler and its options, without the files that it reads and writes."""
        files = {str(self.source), self.object_name, f"{self.object_name}.d"}
        return [a for a in self.arguments if a not in files | {"-c", "-o", "-MD", "-MMD", "-MF"}]


def read_commands(folder: Path) -> tuple[list[Compile], list[str]]:
    """Each source's, and the linker's. They give the same in any folder."""
    if other := next((n for n in os.listdir(folder) if not _MADE_BY_A_BUILD.fullmatch(n)), None):
        raise SteppedAside(f"its build folder also holds {other}")
    entries = json.loads(tools.run(["ninja", "-t", "compdb"], folder).output)
    *compiles, link = sorted(entries, key=lambda entry: entry["output"].endswith(".so"))
    commands = []
    for entry in compiles:
        source = Path(entry["file"])
        if source.name not in SOURCES:
            raise SteppedAside(f"it has a step of its own for {source.name}")
        text = tools.read(source)
        if re.search(r"include\s*[<\"]\.\.", text):
            raise SteppedAside("it includes a file from above its build folder")
        commands.append(Compile(tuple(_words(entry["command"])), source, entry["output"], text))
    return commands, _words(link["command"])


def _words(command: str) -> list[str]:
    if special := re.search(r"[$`*?;|&<>(){}#\n]|\s~|(\s|\s-\w+=?)\.\./", command):
        raise SteppedAside(f"its flags have {special[0].strip()!r}, which is left to the shell")
    try:
        return shlex.split(command)
    except ValueError:
        raise SteppedAside("its flags have an open quote") from None
