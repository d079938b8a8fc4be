"""Loads a submission and calls it on each of the board's cases."""

import collections
import dataclasses
import importlib
from collections.abc import Callable, Sequence
from typing import Any

from kettle_host import builds, imports, job, python_task, task_folder
from kettle_host.dry_run import device_code, extensions, tensors, trail, triton_kernels

_MAX_NAMED_KERNELS = 12
_MAX_REASON_LENGTH = 200


@dataclasses.dataclass(frozen=True)
class Reports:
    """Each sends the record of that name, from protocol/record.h."""

    activity: Callable[[str], None]
    unchecked: Callable[[str], None]
    # What the call does, its line, and the case.
    uncapturable: Callable[[str, int, str], None]
    # The fields of result/measurements.h's `DryRunTally`, in order.
    tally: Callable[[int, int, int, int, float, float], None]


def adapt_when_imported() -> None:
    imports.after_import("torch.utils.cpp_extension", extensions.adapt)
    imports.after_import("triton.runtime.jit", triton_kernels.adapt_kernels)
    imports.after_import("triton.compiler", triton_kernels.adapt_compiler)
    imports.after_import("triton.runtime.autotuner", triton_kernels.adapt_autotuner)


class DryRun:
    def __init__(self, captures_graphs: bool, **reports: Any) -> None:
        self._captures_graphs = captures_graphs
        self._report = Reports(**reports)
        self._stand_ins = tensors.StandIns()
        self._followed = 0
        # How many cases each reason kept from being followed to their end.
        self._losses: collections.Counter[str] = collections.Counter()

    def run(
        self,
        load_submission: Callable[[], python_task.Kernel],
        cases: Sequence[tuple[str, task_folder.Arguments]],
    ) -> None:
        """Raises only what the board would."""
        if builds.is_packed(job.current.source):
            cases = []  # It builds as it loads, and its calls are all C++.
        trail.watch_imports()
        if not job.current.reference:
            task_folder.import_from_task_folder()
        with triton_kernels.own_cache():
            kernel = self._load(load_submission, len(cases))
            for line, arguments in cases:
                if kernel:
                    self._follow(kernel, line, arguments)
        self._sum_up(len(cases))

    def _load(
        self, load_submission: Callable[[], python_task.Kernel], cases: int
    ) -> python_task.Kernel | None:
        self._report.activity(f"building it for {job.current.target.name}")
        try:
            return load_submission()
        except BaseException as error:
            if builds.is_packed(job.current.source) and isinstance(error, RuntimeError):
                trail.current.compilers_error = error
            if isinstance(error, job.MachineError) or trail.current.is_boards_too(error):
                raise
            self._losses[_describe(error)] = cases
            return None

    def _follow(
        self, kernel: python_task.Kernel, line: str, arguments: task_folder.Arguments
    ) -> None:
        self._report.activity(f"building it for {job.current.target.name}, on the case '{line}'")
        try:
            with self._stand_ins.generating():
                reference = importlib.import_module("reference")
                data = reference.generate_input(**task_folder.as_keywords(arguments))
        except BaseException as error:
            self._losses[f"the task's inputs cannot be made without data ({_describe(error)})"] += 1
            return

        loss = self._call(kernel, data)
        if self._captures_graphs and not trail.current.lacking_module:
            # What the board's warm-up call has cached is not done again.
            self._call(kernel, data)
            if wait := self._stand_ins.watch.wait_for_gpu:
                self._report.uncapturable(*wait, line)
        if loss:
            self._losses[loss] += 1
        else:
            self._followed += 1

    def _call(self, kernel: python_task.Kernel, data: Any) -> str:
        """Why it could not be followed. Empty if it was."""
        self._stand_ins.watch.start_call()
        try:
            kernel(data)
        except trail.Lost as reason:
            return str(reason)
        except BaseException as error:
            if isinstance(error, job.MachineError) or trail.current.is_boards_too(error):
                raise
            if not trail.current.guess:
                trail.current.may_have_strayed = True
                return _describe(error)
        if module := trail.current.lacking_module:
            return f"it imports {module}, which is not installed"
        return trail.current.guess and f"what it does depends on {trail.current.guess}"

    def _sum_up(self, cases: int) -> None:
        source, gpu = job.current.source, job.current.target.name
        pieces = device_code.list_pieces(source, triton_kernels.launched, extensions.built_on_lines)
        if builds.is_packed(source):
            pieces = [device_code.Piece("the packed source", 1, job.current.cold_build_seconds > 0)]
        for reason, count in (+self._losses).most_common(3):
            self._report.unchecked(f"its path through {count} of {cases} cases: {reason}")
        unbuilt = [f"{piece.name} (line {piece.line})" for piece in pieces if not piece.is_built]
        if unbuilt:
            more = len(unbuilt) - _MAX_NAMED_KERNELS
            names = ", ".join(unbuilt[:_MAX_NAMED_KERNELS]) + f" and {more} more" * (more > 0)
            self._report.unchecked(
                f"whether these build for {gpu}, since none was reached: {names}"
            )
        if "torch.compile" in source:
            self._report.unchecked(f"what torch.compile would generate for {gpu}")
        self._report.tally(
            len(pieces),
            len(pieces) - len(unbuilt),
            cases,
            self._followed,
            job.current.cold_build_seconds,
            triton_kernels.cold_seconds(),
        )


def _describe(error: BaseException) -> str:
    text = str(error).strip().partition("\n")[0][:_MAX_REASON_LENGTH]
    return f"{type(error).__name__}: {text}" if isinstance(error, Exception) else text
