"""Turns a submission's exception into a short message that names the user's file and line."""

import os
import traceback
from types import TracebackType

from kettle_host import job

_HOST_FOLDER = os.path.dirname(os.path.abspath(__file__))
_MAX_MESSAGE_LINES = 30
_MAX_MESSAGE_LENGTH = 4000


def explain(error: BaseException, trace: TracebackType | None) -> tuple[bool, bytes]:
    """Prints the traceback. Returns whether the cause is the missing GPU, and the message."""
    if isinstance(error, job.NeedsGpu):
        return True, str(error).encode()

    report = traceback.TracebackException(type(error), error, trace)
    report.stack[:] = [f for f in report.stack if not f.filename.startswith(_HOST_FOLDER)]
    with open(2, "w", errors="backslashreplace", closefd=False) as stderr:
        stderr.writelines(report.format())

    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        message = f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    else:
        lines = "".join(report.format_exception_only()).strip().splitlines()
        message = "\n".join(lines[:_MAX_MESSAGE_LINES])
        if line := _line_in_triton_kernel(error) or _line_in_submission(report.stack):
            message = f"{job.current.file}:{line}: {message}"
    return False, message[:_MAX_MESSAGE_LENGTH].encode(errors="backslashreplace")


def _line_in_submission(stack: traceback.StackSummary) -> int | None:
    lines = [frame.lineno for frame in stack if frame.filename == job.current.file]
    return lines[-1] if lines else None


def _line_in_triton_kernel(error: BaseException) -> int | None:
    """Triton's compiler counts lines from a kernel's `def`; its interpreter wraps the error."""
    cause = error.__cause__
    if cause and type(error).__module__.startswith("triton."):
        frames = traceback.extract_tb(cause.__traceback__)
        if line := _line_in_triton_kernel(cause) or _line_in_submission(frames):
            return line

    kernel_source = getattr(error, "src", None)
    line_in_kernel = getattr(getattr(error, "node", None), "lineno", None)
    if not isinstance(kernel_source, str) or not isinstance(line_in_kernel, int):
        return None
    start = job.current.source.find(kernel_source.partition("\n")[0])
    return job.current.source.count("\n", 0, start) + line_in_kernel if start >= 0 else None
