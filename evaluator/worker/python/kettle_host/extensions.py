"""Makes torch's C++ extensions build afresh whenever anything that went into them has changed."""

import contextlib
import functools
import inspect
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

import kettle_harness
from kettle_host import build_errors, builds, job
from kettle_host.quick_build import extension, tools
from kettle_host.quick_build.tools import CompileError, SteppedAside

_ARCHITECTURES = "TORCH_CUDA_ARCH_LIST"


def cache_builds(cpp_extension: ModuleType) -> None:
    load, load_inline = cpp_extension.load, cpp_extension.load_inline

    def built_here(build: Callable[[], Any], uses_cuda: bool) -> Any:
        if uses_cuda:
            _prepare_for_cuda(cpp_extension.CUDA_HOME)
        if not uses_cuda or job.on_gpu or job.is_dry_run:
            return build()
        # Loading is left out, since it fails for a library that links the driver.
        setattr(cpp_extension, "_import_module_from_library", lambda *args: None)  # noqa: B010
        build()
        raise job.NeedsGpu("its load_inline extension compiled, but needs a GPU to run")

    @functools.wraps(load_inline)
    def cached_load_inline(*args: Any, **kwargs: Any) -> Any:
        options = dict(inspect.signature(load_inline).bind(*args, **kwargs).arguments)
        uses_cuda = bool(options.get("cuda_sources") or options.get("with_cuda"))
        return built_here(lambda: _load_in_cache(load_inline, options), uses_cuda)

    @functools.wraps(load)
    def load_for_target(name: str, sources: Any, *args: Any, **kwargs: Any) -> Any:
        files = [sources] if isinstance(sources, str) else sources
        uses_cuda = any(str(file).endswith(".cu") for file in files) or kwargs.get("with_cuda")
        return built_here(lambda: load(name, sources, *args, **kwargs), bool(uses_cuda))

    setattr(cpp_extension, "load", load_for_target)  # noqa: B010
    setattr(cpp_extension, "load_inline", cached_load_inline)  # noqa: B010
    setattr(cpp_extension, "_run_ninja_build", _build_unless_current)  # noqa: B010


def _prepare_for_cuda(cuda_home: str | None) -> None:
    if job.current.is_for_amd and not job.on_gpu:
        raise job.NeedsGpu("its load_inline extension was not compiled: it is for an AMD GPU")
    if torch.version.cuda is None:
        raise job.NeedsGpu("its load_inline extension was not compiled: this torch has no CUDA")
    if cuda_home is None:
        raise job.NeedsGpu(
            "load_inline needs nvcc: install the CUDA Toolkit "
            "(https://developer.nvidia.com/cuda-downloads), or set CUDA_HOME"
        )
    # Left unset, torch builds for the card that it sees.
    if not job.on_gpu:
        gpu = job.current.target
        os.environ.setdefault(_ARCHITECTURES, f"{gpu.major}.{gpu.minor}")


def _load_in_cache(load_inline: Callable[..., Any], options: dict[str, Any]) -> Any:
    with contextlib.ExitStack() as stack:
        # A folder that the submission chose may hold headers of its own, so it builds there.
        if not (folder := options.get("build_directory")):
            named = sorted(item for item in options.items() if item[0] != "verbose")
            includes = [os.path.abspath(path) for path in options.get("extra_include_paths") or []]
            settings = [os.environ.get(name) for name in (_ARCHITECTURES, "NVCC_APPEND_FLAGS")]
            folder = stack.enter_context(
                builds.cache_entry(builds.cache_key(named, includes, settings))
            ).folder
            # torch's own lock is a file, which a killed build leaves to block every later one.
            (folder / "lock").unlink(missing_ok=True)
        with build_errors.located_in_submission(Path(folder)):
            return load_inline(**{**options, "build_directory": str(folder)})


def _build_unless_current(build_directory: str, verbose: bool, error_prefix: str) -> None:
    """In place of torch's call to ninja, which goes by files' times and misses new headers."""
    folder = Path(build_directory).absolute()
    rules = (folder / "build.ninja").read_bytes()
    product = os.fsdecode(b"".join(re.findall(rb"^default (.+)$", rules, re.MULTILINE)))
    recipe = rules + b"".join(file.read_bytes() for file in extension.sources_in(folder))
    exact = kettle_harness.CachedBuild(folder / f".{product}.kettle-manifest", recipe)
    quick = None
    if job.current.reuses_work and job.current.shares_objects and not exact.is_current:
        quick = kettle_harness.CachedBuild(folder / f".{product}.kettle-quick-manifest", recipe)
    build = quick if quick and quick.is_current else exact
    if not build.is_current:
        try:
            with job.waiting_for(f"building {product}"):
                build, printed = _build(folder, product, exact, quick)
        except CompileError as error:
            log = str(error)
            if verbose:
                sys.stdout.write(log)
            if "No space left on device" in log:
                raise job.MachineError(
                    f"cannot build in {folder}: No space left on device"
                ) from None
            raise RuntimeError(f"{error_prefix}: {log}") from None
        if verbose:
            sys.stdout.write(printed)
    job.current.cold_build_seconds += build.seconds


def _build(
    folder: Path,
    product: str,
    exact: kettle_harness.CachedBuild,
    quick: kettle_harness.CachedBuild | None,
) -> tuple[kettle_harness.CachedBuild, str]:
    if job.current.shares_objects and extension.sources_in(folder):
        try:
            return extension.build(folder, exact, quick)
        except SteppedAside as reason:
            if quick:
                job.current.report_notice(f"{product} is built by torch alone: {reason}.")
    for record_of_past_builds in (".ninja_log", ".ninja_deps"):
        (folder / record_of_past_builds).unlink(missing_ok=True)
    jobs = os.environ.get("MAX_JOBS", "")
    with builds.traced(exact, lambda: folder / product) as environment:
        ninja = ["ninja", "-v", *(["-j", jobs] if jobs.isdigit() else [])]
        return exact, tools.run(ninja, folder, environment).output
