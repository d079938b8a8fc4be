"""The calls that worker/hosts/python/python_host.cpp makes into Python."""

import contextlib
import faulthandler
import importlib
import linecache
import multiprocessing
import os
import signal
import sys
import types
from collections.abc import Callable
from typing import Any

from kettle_host import (
    binaries,
    builds,
    cpu_fallback,
    environment,
    errors,
    extensions,
    files_read,
    imports,
    interpreter,
    job,
    triton_ahead,
    triton_stand_in,
    warm,
)

explain = errors.explain
note_packages = files_read.note_packages
save_binaries = binaries.save
warm_up = warm.warm_up_worker


def start(*, is_server: bool) -> None:
    """Runs once in a cold worker, or once in the server for all its workers."""
    imports.after_import("torch.utils.cpp_extension", extensions.cache_builds)
    imports.after_import("triton.runtime.jit", triton_ahead.adapt_kernels)
    imports.after_import("triton.compiler", triton_ahead.adapt_compiler)
    if job.on_gpu:
        imports.after_import("triton.runtime.autotuner", triton_ahead.adapt_autotuner)
    elif job.is_dry_run:
        _dry_run().adapt_when_imported()
    else:
        imports.after_import("triton.runtime.autotuner", cpu_fallback.take_first_config)
        interpreter.adapt_when_imported()
    if not job.on_gpu:
        imports.after_import("triton.runtime.jit", triton_stand_in.install)
    if is_server:
        warm.import_ahead()


def _dry_run() -> types.ModuleType:
    return importlib.import_module("kettle_host.dry_run.calls")


def begin_job(
    file: bytes, variables: dict[bytes, bytes], in_pool: bool, gpu: tuple[Any, ...], **fields: Any
) -> None:
    job.current = job.Job(os.fsdecode(file), target=job.StandInGpu(*gpu), **fields)
    environment.adopt(variables)
    importlib.invalidate_caches()
    faulthandler.enable()
    # As Python sets them when it starts. The keeper of a forked worker has reset them since.
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.argv = [job.current.file]
    if in_pool:
        multiprocessing.current_process().daemon = True
        multiprocessing.set_start_method("spawn", force=True)
    if not job.on_gpu and not job.is_dry_run:
        cpu_fallback.install(cpu_fallback.Redirect())
    files_read.start()


def load_submission() -> Callable[..., object]:
    """Imports the job's source as the module `submission`, which is its name on the board."""
    file, source = job.current.file, job.current.source
    # Triton and tracebacks read source through linecache, which never refreshes an entry with no
    # time. So they see what is being run, even if the file is saved meanwhile.
    lines = [line + "\n" for line in source.split("\n")]
    linecache.cache[file] = (len(source), None, lines, file)

    module = types.ModuleType("submission")
    module.__file__ = file
    sys.modules[module.__name__] = module
    code = compile(source, file, "exec", dont_inherit=True)
    with builds.caching_any_packed_build(source):
        exec(code, module.__dict__)
    environment.restore_gpu()

    kernel: Callable[..., object] | None = getattr(module, "custom_kernel", None)
    if kernel is None:
        raise ImportError(f"cannot import name 'custom_kernel' from 'submission' ({file})")
    return kernel


def dry_run(cases: list[Any], captures_graphs: bool, **reports: Any) -> None:
    _dry_run().DryRun(captures_graphs, **reports).run(load_submission, cases)


def cold_build_seconds() -> float:
    return job.current.cold_build_seconds


def start_device() -> None:
    job.started_device()


def flush_output() -> None:
    for output in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(Exception):  # The submission may have closed or replaced it.
            output.flush()  # type: ignore[union-attr]
