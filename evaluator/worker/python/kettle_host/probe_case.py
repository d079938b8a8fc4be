"""A case of a task's own Python, as worker/tasks/task.h has it for the probes."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from kettle_host import nested, overheard
from kettle_host.python_task import Task
from kettle_host.task_folder import Arguments

Tensors = Sequence[torch.Tensor]
Judgement = tuple[tuple[bool, str], list[overheard.Compared]]

_NARROW_FLOATS = (torch.float16, torch.bfloat16, torch.float32)
_DEVICE_FAULTS = (torch.OutOfMemoryError, torch.AcceleratorError)


def draw(task: Task, arguments: Arguments) -> "Case":
    # Clones are dense, as the probes need, and are what the board's tests pass.
    data = task.generate(arguments)
    return Case(task, data, [tensor.detach().clone() for tensor in nested.all_tensors(data)])


class Case:
    def __init__(self, task: Task, like: Any, tensors: Tensors) -> None:
        self._task = task
        self._data = nested.with_all_tensors(like, tensors)
        self._tensors = list(tensors)

    def tensors(self) -> Tensors:
        return self._tensors

    def with_tensors(self, tensors: Tensors) -> "Case":
        return Case(self._task, self._data, tensors)

    def bind(self, tensors: Tensors) -> None:
        self._task.bind(nested.with_all_tensors(self._data, tensors))

    def judge_last_call(self) -> Judgement:
        return self._judge(self._task.last_output)

    def judge(self, outputs: Tensors) -> Judgement:
        for like in (self._solved[0], self._task.last_output):
            if len(nested.tensors(like)) == len(outputs):
                return self._judge(nested.with_tensors(like, outputs))
        return (False, "it has another number of tensors"), []

    def expected(self) -> Tensors:
        return nested.tensors(self._solved[0])

    def expected_in_fp64(self) -> Tensors:
        wide = [t.double() if t.dtype in _NARROW_FLOATS else t.clone() for t in self._tensors]
        outputs = nested.tensors(self._run_reference(wide))
        return outputs if all(output.dtype not in _NARROW_FLOATS for output in outputs) else []

    def is_written_by_reference(self, index: int) -> bool:
        return index in self._solved[1]

    @functools.cached_property
    def _solved(self) -> tuple[Any, set[int]]:
        """The reference's result, and which tensors it wrote to."""
        copies = [tensor.clone() for tensor in self._tensors]
        versions = [tensor._version for tensor in copies]
        result = self._run_reference(copies)
        return result, {i for i, tensor in enumerate(copies) if tensor._version != versions[i]}

    def _run_reference(self, tensors: Tensors) -> Any:
        """None if there is no reference, or it does not take these."""
        try:
            with torch.no_grad():
                return self._task.reference.ref_kernel(nested.with_all_tensors(self._data, tensors))
        except _DEVICE_FAULTS:
            raise
        except Exception:
            return None

    def _judge(self, result: Any) -> Judgement:
        data = nested.with_all_tensors(self._data, [tensor.clone() for tensor in self._tensors])
        with overheard.comparisons_of(nested.tensors(result)) as heard:
            try:
                answer = self._task.check(data, result)
            except _DEVICE_FAULTS:
                raise
            except Exception as error:
                answer = False, f"{type(error).__name__}: {error}"
        return answer, heard
