"""Runs a submission's own builds under Kettle's cache. cache/build_cache.h has the rules."""

import contextlib
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

import kettle_harness
from kettle_host import job

TRACER = Path(__file__).parents[2] / "build-tracer.so"
_PACKED_SIGNATURE = '\n"""Made by `kettle pack`.'


def cache_key(*parts: object) -> str:
    """That of the entry for these parts, with this torch and GPU."""
    identity = ascii((parts, torch.__file__, torch.__version__, torch.cuda.get_device_capability()))
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


@contextlib.contextmanager
def cache_entry(key: str) -> Iterator[kettle_harness.CacheEntry]:
    """It is locked meanwhile."""
    try:
        entry = kettle_harness.Cache.of_builds().open(key)
    except RuntimeError as error:
        raise job.MachineError(str(error)) from None
    with contextlib.closing(entry):
        yield entry


@contextlib.contextmanager
def traced(
    build: kettle_harness.CachedBuild, find_product: Callable[[], Path | str]
) -> Iterator[dict[bytes, bytes]]:
    """Gives the environment to build in. If the block ends well, the build counts as current."""
    environment, start = build.start(TRACER), time.monotonic()
    try:
        yield environment
    except BaseException:
        build.finish("", 0)
        raise
    build.finish(find_product(), time.monotonic() - start)


def is_packed(source: str) -> bool:
    return _PACKED_SIGNATURE in source[:1000]


@contextlib.contextmanager
def caching_any_packed_build(source: str) -> Iterator[None]:
    """Left alone, a packed file builds in torch's folder, where nothing is checked or evicted."""
    if not is_packed(source):
        yield
        return
    needs_gpu = None
    with cache_entry(cache_key(source)) as entry:
        build = kettle_harness.CachedBuild(entry.folder / "manifest", b"")
        with contextlib.ExitStack() as stack:
            environment = dict(os.environb)
            if not build.is_current:
                entry.clear()
                stack.enter_context(job.waiting_for("compiling the packed source"))
                environment = stack.enter_context(
                    traced(build, lambda: next(entry.folder.glob("*/built.so"), ""))
                )
            environment[b"TORCH_EXTENSIONS_DIR"] = os.fsencode(entry.folder)
            with _environment_set_to(environment):
                try:
                    yield
                except job.NeedsGpu as error:  # It asks for one only once it has built.
                    needs_gpu = error
        job.current.cold_build_seconds += build.seconds
    if needs_gpu:
        raise needs_gpu


@contextlib.contextmanager
def _environment_set_to(wanted: dict[bytes, bytes]) -> Iterator[None]:
    """Afterwards puts back only what it changed."""
    before = dict(os.environb)
    changed = [name for name in {*before, *wanted} if before.get(name) != wanted.get(name)]

    def adopt(values: dict[bytes, bytes]) -> None:
        for name in changed:
            os.environb.pop(name, None)
            if name in values:
                os.environb[name] = values[name]

    adopt(wanted)
    try:
        yield
    finally:
        adopt(before)
