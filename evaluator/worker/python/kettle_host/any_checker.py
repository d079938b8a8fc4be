"""The clean dialect's checker: whatever a task's author would write, or only a tolerance."""

import functools
import inspect
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch

from kettle_host import job, nested

Checker = Callable[[Any, Any], object]

# No result could cause these.
_SLIPS = (NameError, ImportError)


def check(reference: ModuleType, data: Any, output: Any) -> tuple[bool, object]:
    """Raises `job.TaskError` for an exception that the submission's result did not cause."""
    own = getattr(reference, "check_implementation", None)
    checker = own or functools.partial(_within_tolerance, reference)
    try:
        answer = checker(data, output)
    except (torch.OutOfMemoryError, torch.AcceleratorError):
        raise
    except Exception as error:
        if _is_the_tasks(error, reference, checker, data):
            raise job.TaskError(job.BAD_SPEC) from error
        is_verdict = isinstance(error, AssertionError) and str(error)
        return False, error if is_verdict else f"the checker raised {error!r} on this result"
    try:
        return _read(answer)
    except TypeError as error:
        raise job.TaskError(job.BAD_SPEC) from error


def _read(answer: object) -> tuple[bool, object]:
    match answer:
        case None:  # It asserts.
            return True, ""
        case str():
            return not answer, answer
        case (passed, message):
            return _as_bool(passed), message
    passed = _as_bool(answer)
    return passed, "" if passed else "check_implementation returned False"


def _as_bool(answer: Any) -> bool:
    """A number is refused, since it could as well be an error as a pass."""
    is_one_element = getattr(answer, "ndim", None) == 0
    value = answer.item() if is_one_element else answer
    if not isinstance(value, bool):
        raise TypeError(
            f"reference.py: check_implementation returned a '{type(value).__name__}', and not a "
            "bool, a (bool, message) pair, a message or None"
        )
    return value


def _within_tolerance(reference: ModuleType, data: Any, output: Any) -> None:
    rtol, atol = getattr(reference, "RTOL", None), getattr(reference, "ATOL", None)
    if (rtol, atol) != (None, None):
        rtol, atol = rtol or 0, atol or 0
    expected = reference.ref_kernel(data)
    torch.testing.assert_close(output, expected, rtol=rtol, atol=atol, equal_nan=True)


def _is_the_tasks(error: Exception, reference: ModuleType, checker: Checker, data: Any) -> bool:
    ref_kernel = getattr(reference, "ref_kernel", None)
    if isinstance(error, _SLIPS) or not ref_kernel:
        return isinstance(error, _SLIPS)
    code = getattr(inspect.unwrap(ref_kernel), "__code__", None)
    if any(frame.f_code is code for frame, _ in traceback.walk_tb(error.__traceback__)):
        return True
    if isinstance(error, AssertionError):
        return False
    try:
        checker(data, ref_kernel(nested.clone(data, nested.Depth.DEEP)))
    except Exception:
        return True
    return False
