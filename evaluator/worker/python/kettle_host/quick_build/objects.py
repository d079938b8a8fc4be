"""Compiles one source with torch's own command, and keeps the object for other builds."""

import dataclasses
import json
import os
from pathlib import Path
from typing import Any

import kettle_harness
from kettle_host import builds
from kettle_host.quick_build import tools
from kettle_host.quick_build.compile_command import Compile
from kettle_host.quick_build.tools import CompileError

_WORTH_KEEPING = (".cu", ".cpp", ".o", ".ptx", ".module_id")


@dataclasses.dataclass(frozen=True)
class FullBuild:
    """It is read whole, so that no lock is held while it is used."""

    key: str
    build: kettle_harness.CachedBuild
    folder: Path
    extension_name: str
    # The source and the object, and nvcc's PTX and module id, by their names.
    files: dict[str, bytes]
    printed: str = ""

    def recall(self, name: str) -> Any:
        with builds.cache_entry(self.key) as entry:
            file = entry.folder / f"{name}.json"
            return json.loads(file.read_bytes()) if file.exists() else None

    def note(self, name: str, value: object) -> None:
        """Keeps a value for as long as this build is."""
        with builds.cache_entry(self.key) as entry:
            tools.write(entry.folder / "new", json.dumps(value)).rename(
                entry.folder / f"{name}.json"
            )


def key_of(command: Compile) -> str:
    return builds.cache_key(
        "object", command.identity, command.text, os.environ.get("NVCC_APPEND_FLAGS")
    )


def find(key: str) -> FullBuild | None:
    with builds.cache_entry(key) as entry:
        build = kettle_harness.CachedBuild(entry.folder / "manifest", b"")
        return _read(key, entry.folder, build) if build.is_current else None


def compile_in_full(command: Compile) -> FullBuild:
    key = key_of(command)
    with builds.cache_entry(key) as entry:
        folder = entry.folder
        build = kettle_harness.CachedBuild(folder / "manifest", b"")
        if build.is_current:  # Another run made it meanwhile.
            return _read(key, folder, build)
        entry.clear()
        here = command.moved_to(folder)
        tools.write(here.source, command.text)
        tools.write(folder / "name", command.extension_name)
        options = ["--keep", "--threads=0"] if command.is_cuda else []
        environment = build.start(builds.TRACER)
        try:
            ran = tools.run([*here.arguments, *options], folder, environment)
        except CompileError as error:
            build.finish("", 0)
            entry.clear()
            raise CompileError(
                str(error).replace(str(folder), str(command.source.parent))
            ) from None
        build.finish(folder / command.object_name, ran.seconds)
        for file in folder.glob(f"{command.source.stem}.*"):
            if not _is_worth_keeping(file):
                file.unlink()
        return dataclasses.replace(_read(key, folder, build), printed=ran.output)


def _is_worth_keeping(file: Path) -> bool:
    return file.suffix in _WORTH_KEEPING and ".cudafe1." not in file.name


def _read(key: str, folder: Path, build: kettle_harness.CachedBuild) -> FullBuild:
    files = {file.name: file.read_bytes() for file in folder.iterdir() if _is_worth_keeping(file)}
    return FullBuild(key, build, folder, tools.read(folder / "name"), files)
