"""What the interpreter cannot run. That is this machine's limit, so it ends a run as `not-run`."""

import traceback
from collections.abc import Callable
from typing import NoReturn

from triton.language.extra import cuda
from triton.language.semantic import TritonSemantic
from triton.runtime.interpreter import InterpreterBuilder

from kettle_host import errors, job

# By the first method of the builder that each comes to.
_FEATURES = {
    "create_inline_asm": "inline PTX",
    "create_descriptor_reduce": "an atomic on a tensor descriptor",
    "new_block": "tl.map_elementwise",
}


def cannot_run(feature: str) -> NoReturn:
    line = errors.line_in_submission(traceback.extract_stack())
    place = f"{job.current.file}:{line}: " if line else ""
    raise job.NeedsGpu(f"{place}it uses {feature}, which Triton's interpreter cannot run")


def _lacking(feature: str) -> Callable[..., NoReturn]:
    return lambda *args, **kwargs: cannot_run(feature)


def install() -> None:
    for method, feature in _FEATURES.items():
        setattr(InterpreterBuilder, method, _lacking(feature))
    TritonSemantic.dot_scaled = _lacking("tl.dot_scaled")
    for name in ("globaltimer", "num_threads", "num_warps", "smid"):
        setattr(cuda, name, _lacking(f"tl.extra.cuda.{name}"))
