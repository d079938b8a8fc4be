"""Compiles a submission's Triton kernels side by side, before it comes to call each.

Helpers only fill Triton's own cache. The submission's process still asks for every kernel itself,
and so gets the code, or the error, that it would have got anyway.
"""

import contextlib
import functools
import pickle
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from kettle_host import job
from kettle_host.compile_helpers import Helpers
from kettle_host.triton_variants import Variant, Variants

# The submission's kernels, by name.
_kernels: dict[str, Any] = {}
_helpers = Helpers()
_is_listing = False


@functools.cache
def _variants() -> Variants:
    return Variants(job.current.variants_key)


def _is_users(kernel: Any) -> bool:
    return bool(job.current.variants_key) and getattr(kernel, "__module__", "") == "submission"


def adapt_kernels(jit: ModuleType) -> None:
    kernel_class = getattr(jit, "JITCallable", jit.JITFunction)
    construct, hash_of = kernel_class.__init__, kernel_class.cache_key.fget

    @functools.wraps(construct)
    def construct_and_note(kernel: Any, *args: Any, **kwargs: Any) -> None:
        construct(kernel, *args, **kwargs)
        if _is_users(kernel):
            _kernels[kernel.fn.__qualname__] = kernel

    def hash_without_line(kernel: Any) -> Any:
        """Triton's would change with each line that is added above the kernel."""
        if kernel.hash is not None or not _is_users(kernel):
            return hash_of(kernel)
        line, kernel.starting_line_number = kernel.starting_line_number, 0
        try:
            return hash_of(kernel)
        finally:
            kernel.starting_line_number = line

    kernel_class.__init__, kernel_class.cache_key = construct_and_note, property(hash_without_line)


def adapt_compiler(compiler: ModuleType) -> None:
    plain_compile, make_ir = compiler.compile, compiler.ASTSource.make_ir

    def compile_variant(variant: Variant) -> None:
        source = compiler.ASTSource(_kernels[variant.kernel], *variant.arguments)
        plain_compile(source, target=variant.target, options=variant.options)

    @functools.wraps(plain_compile)
    def compile_in_turn(src: Any, target: Any = None, options: Any = None, **more: Any) -> Any:
        is_ours = _is_users(getattr(src, "fn", None)) and type(src) is compiler.ASTSource
        if not is_ours or threading.current_thread() is not threading.main_thread():
            return plain_compile(src, target, options, **more)
        variant = Variant(
            src.fn.fn.__qualname__, (src.signature, src.constants, src.attrs), target, options
        )
        with contextlib.suppress(OSError, pickle.PicklingError, TypeError, AttributeError):
            _variants().add(variant)
        if _is_listing or job.current.only_lists_variants:
            return None  # Triton then launches nothing.
        with job.waiting_for(f"compiling {src.name} with Triton"), _helpers.turn_at(variant.name):
            kernel = plain_compile(src, target, options, **more)
        if job.current.is_timed:
            with job.waiting_for("compiling Triton kernels ahead"):
                _helpers.wait()
        return kernel

    @functools.wraps(make_ir)
    def make_ir_with_helpers(source: Any, *args: Any, **kwargs: Any) -> Any:
        """Only a kernel that is not in the cache comes here, so others may not be there either."""
        if _helpers.is_in_turn:
            known = (v for v in _variants().all() if v.kernel in _kernels)
            _helpers.start({v.name: functools.partial(compile_variant, v) for v in known})
        return make_ir(source, *args, **kwargs)

    setattr(compiler, "compile", compile_in_turn)  # noqa: B010
    compiler.ASTSource.make_ir = make_ir_with_helpers


def adapt_autotuner(autotuner: ModuleType) -> None:
    prune, bench = autotuner.Autotuner.prune_configs, autotuner.Autotuner._bench

    @functools.wraps(prune)
    def prune_and_list(tuner: Any, kwargs: dict[str, Any]) -> Any:
        configs = prune(tuner, kwargs)
        for config in configs if _is_users(tuner.base_fn) else ():
            with _listing(), contextlib.suppress(Exception):  # Its turn will raise it again.
                options = {**kwargs, **config.all_kwargs(), "warmup": True}
                tuner.fn.run(*tuner.nargs.values(), **options)
        return configs

    @functools.wraps(bench)
    def bench_unless_listing(*args: Any, **kwargs: Any) -> Any:
        return [0.0, 0.0, 0.0] if job.current.only_lists_variants else bench(*args, **kwargs)

    autotuner.Autotuner.prune_configs = prune_and_list
    autotuner.Autotuner._bench = bench_unless_listing


@contextlib.contextmanager
def _listing() -> Iterator[None]:
    global _is_listing
    _is_listing = True
    try:
        yield
    finally:
        _is_listing = False
