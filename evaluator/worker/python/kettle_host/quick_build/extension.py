"""Builds what torch has laid out in a folder, compiling as little as is safe."""

import concurrent.futures
import contextlib
import dataclasses
import functools
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import kettle_harness
from kettle_host import builds, job
from kettle_host.quick_build import objects, tools
from kettle_host.quick_build.compile_command import SOURCES, Compile, read_commands
from kettle_host.quick_build.device_code import DeviceCodeRebuilder
from kettle_host.quick_build.headers import Headers
from kettle_host.quick_build.host_code import HEAVY_INCLUDE, HostCodeRebuilder
from kettle_host.quick_build.rebuilder import Rebuilder
from kettle_host.quick_build.tools import CertainError, CompileError, SteppedAside

_BEHIND_THE_BUILD = 10


@dataclasses.dataclass(frozen=True)
class _Part:
    """What one source adds to the link."""

    files: list[Path]
    made_from: objects.FullBuild
    # Whether it is the very object that torch's command makes from this source.
    is_exact: bool


def sources_in(folder: Path) -> list[Path]:
    """Those that `load_inline` has written there."""
    return [folder / name for name in SOURCES if (folder / name).exists()]


def build(
    folder: Path, exact: kettle_harness.CachedBuild, quick: kettle_harness.CachedBuild | None
) -> tuple[kettle_harness.CachedBuild, str]:
    """Returns whichever of the two it has made current, and what the compilers printed.

    Without `quick`, every object is exact. `SteppedAside` leaves the whole build to ninja.
    """
    commands, link = read_commands(folder)
    with tempfile.TemporaryDirectory(prefix="kettle-", dir=folder) as scratch:
        make = functools.partial(
            _make_part, Path(scratch), is_alone=len(commands) == 1, may_be_quick=bool(quick)
        )
        parts = tools.in_parallel(functools.partial(make, command) for command in commands)
        for command, part in zip(commands, parts, strict=True):
            at = link.index(command.object_name)
            link[at : at + 1] = [Path(shutil.move(o, folder / o.name)).name for o in part.files]
            if len(part.files) > 1:
                link.insert(at, "-Wl,--allow-multiple-definition")  # The first one counts.

    made = exact if not quick or all(part.is_exact for part in parts) else quick
    environment = made.start(builds.TRACER)
    try:
        linked = tools.run(link, folder, environment)
    except CompileError:
        made.finish("", 0)
        raise
    # ninja runs the compilers side by side, unless it is told not to.
    combined = sum if os.environ.get("MAX_JOBS") == "1" else max
    seconds = combined([part.made_from.build.seconds for part in parts]) + linked.seconds
    made.finish(folder / link[-1], seconds, [part.made_from.build for part in parts])
    return made, "".join(part.made_from.printed for part in parts) + linked.output


def _make_part(scratch: Path, command: Compile, *, is_alone: bool, may_be_quick: bool) -> _Part:
    scratch /= command.source.stem
    scratch.mkdir()
    part = _reuse_or_compile(scratch, command, is_alone, may_be_quick)
    old, new = part.made_from.extension_name, command.extension_name
    if old == new:
        return part
    try:
        tools.run(["objcopy", f"--redefine-sym=PyInit_{old}=PyInit_{new}", part.files[-1]], scratch)
    except CompileError as error:
        raise SteppedAside(error.first_error()) from None
    return part


def _reuse_or_compile(scratch: Path, command: Compile, is_alone: bool, may_be_quick: bool) -> _Part:
    def whole(full: objects.FullBuild) -> _Part:
        file = scratch / command.object_name
        file.write_bytes(full.files[file.name])
        return _Part([file], full, is_exact=True)

    if found := objects.find(objects.key_of(command)):
        return whole(found)

    rebuilder, headers, reused_half = None, None, None
    with _stepping_aside(command, may_be_quick):
        rebuilder = _rebuilder_for(command, scratch, is_alone)
        if rebuilder and (headers := rebuilder.headers_entry.load()):
            reused_half = rebuilder.reused_half(headers)
            if may_be_quick:
                return _rebuild(rebuilder, headers, reused_half)

    def prepare_for_edits() -> str | None:
        if not rebuilder or headers:
            return reused_half
        # Whatever is wrong, the full build or the next edit will say.
        with contextlib.suppress(Exception):
            os.nice(_BEHIND_THE_BUILD)  # On Linux that is for this thread, and all that it starts.
            return rebuilder.reused_half(rebuilder.headers_entry.learn(rebuilder.precompile))
        return None

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        preparing = pool.submit(prepare_for_edits)
        try:
            with job.waiting_for(f"compiling {command.source.name} in full"):
                full = objects.compile_in_full(command)
        finally:
            if not preparing.done():
                with job.waiting_for("preparing for quick rebuilds", is_extra=True):
                    concurrent.futures.wait([preparing])
    if rebuilder and (reused_half := preparing.result()):
        rebuilder.headers_entry.remember(reused_half, full.key)
    return whole(full)


def _rebuilder_for(command: Compile, scratch: Path, is_alone: bool) -> Rebuilder | None:
    """Beside a CUDA source, main.cpp is mostly signatures, and not worth a precompiled header."""
    if command.is_cuda:
        return DeviceCodeRebuilder(command, scratch)
    is_slow = is_alone and HEAVY_INCLUDE.search(command.text)
    return HostCodeRebuilder(command, scratch) if is_slow else None


def _rebuild(rebuilder: Rebuilder, headers: Headers, reused_half: str) -> _Part:
    key = rebuilder.headers_entry.object_key(reused_half)
    if not key:
        raise SteppedAside(f"no earlier build has the same {rebuilder.reused_half_is}")
    earlier = objects.find(key)
    if not earlier:
        raise SteppedAside("its last full build has left the cache")
    with job.waiting_for(
        f"compiling the edited part of {rebuilder.command.source.name}", is_extra=True
    ):
        return _Part(rebuilder.rebuild(headers, earlier), earlier, is_exact=False)


@contextlib.contextmanager
def _stepping_aside(command: Compile, says_why: bool) -> Iterator[None]:
    """Even a fault of Kettle's own must only cost time."""
    try:
        yield
    except CertainError:
        raise
    except Exception as error:
        reason = error.first_error() if isinstance(error, CompileError) else str(error)
        if not isinstance(error, SteppedAside):
            reason = f"the quick build failed with {type(error).__name__}: {reason}"
        if says_why:
            job.current.report_notice(f"{command.source.name} is compiled in full: {reason}.")
