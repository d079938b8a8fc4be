"""Holds a task's inputs and outputs for the loop, by the contracts in loop/workload.h."""

import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any

import torch

from kettle_host import job, nested
from kettle_host.python_task import Task
from kettle_host.task_folder import Arguments

Work = Callable[[], None]


class Workload:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._inputs: list[Any] = []
        self._checkers_copy: list[Any] = []
        self._outputs: list[Any] = []
        # The clone that a captured call reads, in a list of one.
        self._captured_input: list[Any] = []
        self._flush_buffer: torch.Tensor | None = None

    def _clone(self, data: Any) -> Any:
        return nested.clone(data, self._task.rules.clone_depth)

    def generate(self, batch: Sequence[Arguments]) -> None:
        self._inputs = [self._task.generate(arguments) for arguments in batch]

    def copy_for_checker(self, parts: Sequence[str]) -> None:
        self._checkers_copy = [nested.copy_parts(self._clone(data), parts) for data in self._inputs]

    def call(self) -> None:
        kernel = self._task.kernel
        self._outputs = [kernel(data) for data in self._inputs]

    def call_on_clones(self) -> None:
        try:
            self._outputs = [self._task.kernel(self._clone(data)) for data in self._inputs]
        except Exception as error:
            if self._task.is_caught(error):
                raise job.CaughtError(str(error)) from error
            raise

    def check(self, index: int, is_recheck: bool) -> tuple[bool, str]:
        data = (self._checkers_copy or self._inputs)[index]
        return self._task.check(data, self._outputs[index], is_recheck=is_recheck)

    def footprint(self) -> tuple[int, int, int, int]:
        """An input that comes back as an output is taken to be only written.

        A task does not say what a kernel must move: it may pass one tensor in two layouts, or a
        symmetric one. So the least is half of the largest input, and the first output.
        """
        outputs = nested.tensors(self._outputs[0])
        storages = {_storage_of(tensor) for tensor in outputs}
        inputs = nested.tensors(self._captured_input or self._inputs[:1])
        read = [tensor.nbytes for tensor in inputs if _storage_of(tensor) not in storages]
        written = [tensor.nbytes for tensor in outputs]
        return sum(read), sum(written), max(read, default=0) // 2, sum(written[:1])

    def drop_outputs(self) -> None:
        self._outputs = []

    def drop_checkers_copy(self) -> None:
        self._checkers_copy = []

    def drop_everything(self) -> None:
        self._inputs, self._checkers_copy, self._outputs = [], [], []
        self._captured_input, self._flush_buffer = [], None

    def run_tasks_flush(self) -> None:
        self._tasks_flush()

    @functools.cached_property
    def _tasks_flush(self) -> Work:
        flush: Work = getattr(importlib.import_module("utils"), self._task.rules.flush_function)
        return flush

    def disable_autograd(self) -> None:
        torch.set_grad_enabled(False)

    def capture(self, work: Work) -> Work:
        if not job.on_gpu:
            return work
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            work()
        return graph.replay

    def capture_call(self) -> Work:
        self._captured_input = captured = [self._clone(self._inputs[0])]

        def call() -> None:
            self._outputs = [self._task.kernel(captured[0])]

        try:
            return self.capture(call)
        except Exception as error:
            raise job.CaughtError(str(error)) from error

    def refill(self, arguments: Arguments) -> None:
        fresh = self._task.generate(arguments)
        self._checkers_copy = [self._clone(fresh)]
        targets = nested.tensors(self._captured_input)
        for target, source in zip(targets, nested.tensors(fresh), strict=False):
            target.copy_(source)

    def on_side_queue(self, work: Work) -> None:
        if not job.on_gpu:
            work()
            return
        with torch.cuda.stream(self._side_queue):
            work()

    @functools.cached_property
    def _side_queue(self) -> torch.cuda.Stream:
        return torch.cuda.Stream()  # type: ignore[no-untyped-call]

    def flush(self) -> None:
        if self._flush_buffer is None:
            words = self._task.rules.flush_bytes // 8 if job.on_gpu else 0
            self._flush_buffer = torch.empty(words, dtype=torch.int64, device=job.started_device())
        self._flush_buffer.zero_()


def _storage_of(tensor: torch.Tensor) -> int:
    return tensor.untyped_storage().data_ptr()
