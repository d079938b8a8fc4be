"""Runs a task's generator and reference, in the form that driver/starters/signature.cpp reads."""

import ast
import contextlib
import importlib
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from kettle_host import cpu_fallback, errors, job, nested, task_folder
from kettle_host.dry_run import tensors, trail
from kettle_host.signature import checker_rule, names, sizes

# For the cases after the first, which only show how the outputs' sizes follow from the inputs'.
_OTHER_CASES_SECONDS = 3
_NO_REFERENCE = "the task has no ref_kernel"

_Surroundings = Callable[[], contextlib.AbstractContextManager[None]]


def describe(built_in: str, source: str, cases: list[task_folder.Arguments]) -> dict[str, object]:
    """`source` is the Python file that has the names of the arguments."""
    job.current.reference = built_in
    if not built_in:
        task_folder.import_from_task_folder()
    surroundings: _Surroundings = contextlib.nullcontext
    if job.is_dry_run:
        surroundings = tensors.StandIns().generating
        for owner in (torch, torch.Tensor):
            setattr(owner, "bincount", _count_nothing)  # noqa: B010
    else:
        cpu_fallback.install(cpu_fallback.Redirect())
    try:
        data, result, problem = _solve(cases[0], surroundings)
    except (Exception, job.NeedsGpu, trail.Lost) as error:
        return {"problem": _in_words(error), "may_need_data": not isinstance(error, ImportError)}

    module = ast.parse(Path(source).read_bytes())
    taken: set[str] = set()
    arguments = [
        {"name": name, "path": path, **_describe_value(value)}
        for name, path, value in names.of_arguments(module, data, taken)
    ]
    argument_names = [argument["name"] for argument in arguments]
    solved = [(data, result), *_solve_others(cases[1:], surroundings)]
    like_first = [pair for pair in solved if sizes.has_form_of(pair, solved[0])]
    outputs = []
    for index, (name, output) in enumerate(names.of_outputs(module, result, taken)):
        buffer = _index_among(output, list(nested.leaves(data)))
        outputs.append(
            {
                "name": name if buffer is None else argument_names[buffer],
                "buffer": buffer,
                "sizes": sizes.of_output(index, like_first, argument_names),
                **_describe_value(output),
            }
        )
    return {
        "arguments": arguments,
        "outputs": outputs,
        "returns": "tensor" if torch.is_tensor(result) else type(_plain(result)).__name__,
        "varies": any(len(list(nested.leaves(other))) != len(arguments) for other, _ in solved),
        "rule": [] if built_in else checker_rule.describe(module),
        "problem": problem,
        "may_need_data": problem not in ("", _NO_REFERENCE),
    }


def _count_nothing(values: torch.Tensor, weights: object = None, minlength: int = 1) -> Any:
    """Its size depends on the data, which the size of a reference's result does not."""
    return values.new_zeros(minlength, dtype=torch.int64)


def _solve(case: task_folder.Arguments, surroundings: _Surroundings) -> tuple[Any, Any, str]:
    """The data, the reference's result, and why there is none."""
    with surroundings(), torch.no_grad():
        reference = importlib.import_module("reference")
        data = reference.generate_input(**task_folder.as_keywords(case))
        if not hasattr(reference, "ref_kernel"):
            return data, None, _NO_REFERENCE
        if job.current.reference:
            return data, _in_buffer(data, reference), ""
        try:
            return data, reference.ref_kernel(data), ""
        except (Exception, job.NeedsGpu, trail.Lost) as error:
            return data, None, _in_words(error)


def _in_buffer(data: Any, reference: Any) -> Any:
    """A built-in board passes the buffer last. A sum's has a dimension too many."""
    buffer = data[-1]
    return buffer.view(reference.ref_kernel(data).shape) if buffer.numel() == 1 else buffer


def _solve_others(
    cases: list[task_folder.Arguments], surroundings: _Surroundings
) -> Iterator[tuple[Any, Any]]:
    deadline = time.monotonic() + _OTHER_CASES_SECONDS
    for case in cases if job.is_dry_run else []:
        if time.monotonic() < deadline:
            with contextlib.suppress(Exception, job.NeedsGpu, trail.Lost):
                yield _solve(case, surroundings)[:2]


def _plain(result: Any) -> Any:
    return nested.map_leaves(result, lambda leaf: leaf)


def _index_among(output: torch.Tensor, leaves: list[Any]) -> int | None:
    return next((index for index, leaf in enumerate(leaves) if leaf is output), None)


def _describe_value(value: Any) -> dict[str, object]:
    if isinstance(value, torch.Tensor):
        dtype = str(value.dtype).removeprefix("torch.")
        return {"kind": "tensor", "dtype": dtype, "shape": value.shape, "strides": value.stride()}
    if isinstance(value, int | float):
        kind = "real" if isinstance(value, float) else "integer"
        return {"kind": kind, "dtype": type(value).__name__, "value": str(value)}
    held = len(nested.all_tensors(value))
    text = f"with {held} tensor{'s' * (held > 1)}" if held else ascii(value)[:60]
    return {"kind": "other", "dtype": type(value).__name__, "value": text}


def _in_words(error: BaseException) -> str:
    place = errors.place_in_task(traceback.extract_tb(error.__traceback__))
    first_line = str(error).strip().partition("\n")[0]
    return f"{place + ': ' if place else ''}{type(error).__name__}: {first_line}"
