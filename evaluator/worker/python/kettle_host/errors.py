"""Turns a submission's exception into a short message that names the user's file and line."""

import os
import traceback
from types import TracebackType

import torch

from kettle_host import job

_HOST_FOLDER = os.path.dirname(os.path.abspath(__file__))
_MAX_MESSAGE_LINES = 30
_MAX_MESSAGE_LENGTH = 4000


def explain(
    error: BaseException, trace: TracebackType | None, is_library: bool
) -> tuple[int, bytes]:
    """Prints the traceback. Returns the exit code and the message."""
    if isinstance(error, job.NeedsGpu):
        return job.NOT_RUN, str(error).encode()
    if isinstance(error, job.MachineError):
        return job.USAGE_ERROR, str(error).encode()
    if isinstance(error, job.NativeError):
        return error.exit_code, str(error).encode()
    if isinstance(error, job.TaskError) and (cause := error.__cause__):
        _, text = explain(cause, cause.__traceback__, is_library=False)
        return error.exit_code, text + b"\nThe fault is in the task's own code, not the submission."

    report = traceback.TracebackException(type(error), error, trace)
    report.stack[:] = [f for f in report.stack if not f.filename.startswith(_HOST_FOLDER)]
    with open(2, "w", errors="backslashreplace", closefd=False) as stderr:
        stderr.writelines(report.format())

    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        message = f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    else:
        lines = "".join(report.format_exception_only()).strip().splitlines()
        message = "\n".join(lines[:_MAX_MESSAGE_LINES])
        if line := _line_in_triton_kernel(error) or line_in_submission(report.stack):
            message = f"{job.current.file}:{line}: {message}"
        elif place := place_in_task(report.stack):
            message = f"{place}: {message}"
    is_cuda_fault = is_library and isinstance(
        error, torch.AcceleratorError | torch.OutOfMemoryError
    )
    code = job.CUDA_ERROR if is_cuda_fault else job.ERROR
    return code, message[:_MAX_MESSAGE_LENGTH].encode(errors="backslashreplace")


def line_in_submission(stack: traceback.StackSummary) -> int | None:
    lines = [frame.lineno for frame in stack if frame.filename == job.current.file]
    return lines[-1] if lines else None


def place_in_task(stack: traceback.StackSummary) -> str | None:
    folder = job.current.task_folder
    frames = [frame for frame in stack if folder and frame.filename.startswith(folder + os.sep)]
    return f"{os.path.relpath(frames[-1].filename, folder)}:{frames[-1].lineno}" if frames else None


def _line_in_triton_kernel(error: BaseException) -> int | None:
    """Triton's compiler counts lines from a kernel's `def`; its interpreter wraps the error."""
    cause = error.__cause__
    if cause and type(error).__module__.startswith("triton."):
        frames = traceback.extract_tb(cause.__traceback__)
        if line := _line_in_triton_kernel(cause) or line_in_submission(frames):
            return line

    kernel_source = getattr(error, "src", None)
    line_in_kernel = getattr(getattr(error, "node", None), "lineno", None)
    if not isinstance(kernel_source, str) or not isinstance(line_in_kernel, int):
        return None
    start = job.current.source.find(kernel_source.partition("\n")[0])
    return job.current.source.count("\n", 0, start) + line_in_kernel if start >= 0 else None
