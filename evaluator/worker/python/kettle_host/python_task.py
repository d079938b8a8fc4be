"""Imports a task's own files from the current folder, and calls them as its eval script does."""

import contextlib
import dataclasses
import enum
import functools
import importlib
import random
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any

import numpy as np
import torch

from kettle_host import any_checker, job, nested
from kettle_host.gpu_draws import generate_with_gpu_draws
from kettle_host.kept.results import Results
from kettle_host.kept.surroundings import closed_over, task_files
from kettle_host.task_folder import Arguments, as_keywords, import_from_task_folder

Kernel = Callable[[Any], Any]


class Checker(enum.Enum):
    """What an eval script takes from `check_implementation`. The values are boards/dialect.h's."""

    PAIR = 0
    TEXT = 1
    EITHER = 2
    ANY = 3


@dataclasses.dataclass(frozen=True)
class Rules:
    """The parts of a dialect that concern Python."""

    imports_submission_first: bool
    global_seed: int | None
    clone_depth: nested.Depth
    checker: Checker
    caught_errors: Sequence[str]
    flush_function: str
    flush_bytes: int


class Task:
    kernel: Kernel
    reference: ModuleType
    # Of a probe's calls. A workload keeps its own.
    _bound: Any = None
    last_output: Any = None
    # Unset where the task's code is always run.
    _kept: Results | None = None
    _last_case = ""
    _is_checking = False

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._seed_by_chance = torch.initial_seed()
        import_from_task_folder()

    def load(self, load_submission: Callable[[], Kernel]) -> None:
        """The order matters where both set torch's options, or draw from its generator."""
        # A timed phase must free and allocate memory just as the board does.
        keeps_results = job.current.reuses_work and not job.current.is_timed
        if keeps_results:
            task_files()  # Before the submission can add any.
        if self.rules.imports_submission_first:
            self.kernel = load_submission()
        with self._running_own_code():
            self.reference = importlib.import_module("reference")
        if self.rules.global_seed is not None:
            for seed_one_library in (random.seed, np.random.seed, torch.manual_seed):
                seed_one_library(self.rules.global_seed)
        if not self.rules.imports_submission_first:
            self.kernel = load_submission()
        if keeps_results:
            self._kept = Results(generators_are_seeded=self.rules.global_seed is not None)
            self._keep_expected_outputs(self._kept)

    @contextlib.contextmanager
    def _running_own_code(self) -> Iterator[None]:
        try:
            yield
        except (torch.OutOfMemoryError, torch.AcceleratorError):
            raise
        except Exception as error:
            # An eval script would just end with it.
            code = job.BAD_SPEC if self.rules.checker is Checker.ANY else job.ERROR
            raise job.TaskError(code) from error

    def _keep_expected_outputs(self, kept: Results) -> None:
        """A checker finds `ref_kernel` in its module, or was made with it."""
        plain = getattr(self.reference, "ref_kernel", None)
        checker = getattr(self.reference, "check_implementation", None)
        if not plain:
            return

        @functools.wraps(plain)
        def ref_kernel(*args: Any, **kwargs: Any) -> Any:
            if not self._is_checking:
                return plain(*args, **kwargs)
            call = functools.partial(plain, *args, **kwargs)
            return kept.of(call, ("expected", self._last_case), (args, kwargs))

        setattr(self.reference, "ref_kernel", ref_kernel)  # noqa: B010
        for cell in closed_over(checker):
            if cell.cell_contents is plain:
                cell.cell_contents = ref_kernel

    def load_with_library(self, run: Callable[[list[Any]], Any]) -> None:
        def kernel(data: Any) -> Any:
            operands = list(nested.leaves(data))
            for operand in operands:
                if not isinstance(operand, torch.Tensor | int | float):
                    raise job.NativeError(
                        job.USAGE_ERROR,
                        f"this board passes a '{type(operand).__name__}', and a native submission "
                        "can take only tensors and numbers",
                    )
            result = run(operands)
            return tuple(result) if isinstance(result, list) else result

        self.load(lambda: kernel)

    def generate(self, arguments: Arguments) -> Any:
        with self._running_own_code():
            return self._generate(arguments)

    def _generate(self, arguments: Arguments) -> Any:
        values = as_keywords(arguments)
        call = functools.partial(self.reference.generate_input, **values)
        if job.on_gpu and job.current.draws_on_gpu:
            call = functools.partial(generate_with_gpu_draws, call, self._seed_by_chance)
        if not self._kept:
            return call()
        self._last_case = ascii(values)
        return self._kept.of(call, ("inputs", self._last_case))

    def check(self, data: Any, output: Any, *, is_recheck: bool = False) -> tuple[bool, str]:
        checker = self.rules.checker
        self._is_checking = True
        try:
            if checker is Checker.ANY:
                answer: Any = any_checker.check(self.reference, data, output)
            else:
                answer = self.reference.check_implementation(data, output)
        finally:
            self._is_checking = False
        may_be_text = checker is Checker.EITHER and not is_recheck
        if checker is Checker.TEXT or (may_be_text and not isinstance(answer, tuple)):
            return not answer, _printable(answer)
        passed, message = answer
        return bool(passed), _printable(message)

    def has_reference(self) -> bool:
        return hasattr(self.reference, "ref_kernel")

    def bind(self, data: Any) -> None:
        self._bound = data

    def call(self) -> None:
        self.last_output = self.kernel(self._bound)

    def output_tensors(self) -> list[torch.Tensor]:
        return nested.tensors(self.last_output)

    def drop_output(self) -> None:
        self.last_output = None

    def is_caught(self, error: Exception) -> bool:
        return any(kind.__name__ in self.rules.caught_errors for kind in type(error).__mro__)


def _printable(message: object) -> str:
    return str(message or "").encode(errors="backslashreplace").decode()
