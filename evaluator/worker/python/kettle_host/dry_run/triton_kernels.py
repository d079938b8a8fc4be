"""Has Triton compile each kernel that is launched, and notes what that takes."""

import contextlib
import functools
import json
import time
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from kettle_host import builds, job
from kettle_host.dry_run import trail

launched: set[str] = set()
# By Triton's hash of each: of all that the cache holds, and of those that this run needed.
_seconds_when_compiled: dict[str, float] = {}
_needed: set[str] = set()


def cold_seconds() -> float:
    return sum(_seconds_when_compiled.get(kernel, 0) for kernel in _needed)


@contextlib.contextmanager
def own_cache() -> Iterator[None]:
    """Triton's usual one does not say how long a kernel took to compile."""
    if "triton" not in job.current.source:
        yield
        return
    from triton import knobs

    with builds.cache_entry(builds.cache_key("dry run", job.current.file)) as entry:
        knobs.propagate_env = False
        knobs.cache.dir = str(entry.folder)
        times = entry.folder / "seconds.json"
        with contextlib.suppress(OSError, ValueError):
            _seconds_when_compiled.update(json.loads(times.read_bytes()))
        try:
            yield
        finally:
            times.write_text(json.dumps(_seconds_when_compiled))


def adapt_compiler(compiler: ModuleType) -> None:
    plain_compile = compiler.compile

    @functools.wraps(plain_compile)
    def timed_compile(source: Any, *args: Any, **kwargs: Any) -> Any:
        start = time.monotonic()
        with job.waiting_for(f"compiling {source.name} for {job.current.target.name}"):
            kernel = plain_compile(source, *args, **kwargs)
        _seconds_when_compiled.setdefault(kernel.hash, time.monotonic() - start)
        _needed.add(kernel.hash)
        return kernel

    setattr(compiler, "compile", timed_compile)  # noqa: B010


def adapt_kernels(jit: ModuleType) -> None:
    plain_run = jit.JITFunction.run

    @functools.wraps(plain_run)
    def run_and_note(kernel: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            compiled = plain_run(kernel, *args, **kwargs)
        except Exception as error:
            trail.current.compilers_error = error
            raise
        launched.add(kernel.fn.__name__)
        return compiled

    jit.JITFunction.run = run_and_note


def adapt_autotuner(autotuner: ModuleType) -> None:
    """As on the board, it builds each configuration, and passes over those that do not fit."""

    def call_once(call: Callable[[], None], **options: object) -> list[float]:
        call()
        return [0.0, 0.0, 0.0]

    autotuner.Autotuner.do_bench = property(lambda tuner: call_once, lambda tuner, own: None)
