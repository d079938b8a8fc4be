"""Runs one of upstream's eval scripts on a fake task, torch and clock, and writes down its steps.

The steps' words, and the clock's rules, are those of tests/harness/fake_board.h.
"""

import contextlib
import copy
import dataclasses
import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

FLUSH_NS = 100_003


@dataclasses.dataclass(frozen=True)
class Scenario:
    dialect: str
    phase: str
    cases: list[str]
    secret_seed: int | None
    call_ns: list[int]
    check_seconds: float
    failing_seed: int
    right_calls: int


@dataclasses.dataclass
class Tensor:
    seed: int = 0
    is_copy: bool = False
    shape: tuple[int, ...] = ()

    def __str__(self) -> str:
        return str(self.seed) + ("'" if self.is_copy else "")

    def clone(self) -> "Tensor":
        return Tensor(self.seed, is_copy=True)

    def cuda(self) -> "Tensor":
        return self

    def copy_(self, source: "Tensor") -> None:
        self.seed = source.seed


@dataclasses.dataclass
class MlaConfig:
    kv_cache_shape: int
    Q_proj_down_weight: Tensor
    Q_proj_up_weight: Tensor
    KV_proj_down_weight: Tensor
    KV_proj_up_weight: Tensor


class MlaCache:
    """The script copies one by making another from the config's shape, which holds the seed."""

    seq_len = 0

    def __init__(self, seed: int, is_copy: bool = True) -> None:
        self.data = Tensor(seed, is_copy)
        self.named_parameters = self.named_buffers = list

    def load_state_dict(self, state: object, strict: bool) -> None:
        pass

    def cuda(self) -> "MlaCache":
        return self


class Board:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.steps: list[str] = []
        self.now_ns = 0.0
        self._calls = 0
        self._events = 0

    def generate_input(self, seed: int, **others: object) -> object:
        self.steps.append(f"generate{seed}")
        if self.scenario.dialect != "mla":
            return Tensor(seed)
        return MlaConfig(seed, *[Tensor()] * 4), Tensor(), MlaCache(seed, is_copy=False)

    def _tensor_in(self, data: Any) -> Tensor:
        tensor: Tensor = data[2].data if self.scenario.dialect == "mla" else data
        return tensor

    def custom_kernel(self, data: object) -> None:
        self.steps.append(f"call{self._tensor_in(data)}")
        self.now_ns += self.scenario.call_ns[self._calls % len(self.scenario.call_ns)]
        self._calls += 1

    def check_implementation(self, data: object, output: object) -> object:
        scenario, tensor = self.scenario, self._tensor_in(data)
        self.steps.append(f"check{tensor}")
        self.now_ns += scenario.check_seconds * 1e9
        is_wrong = tensor.seed == scenario.failing_seed and self._calls > scenario.right_calls
        message = "wrong" if is_wrong else ""
        return message if scenario.dialect in ("pmpp1", "mla") else (not is_wrong, message)

    def flush(self) -> None:
        self.steps.append("flush")
        self.now_ns += FLUSH_NS

    def event(self, enable_timing: bool) -> object:
        if self.steps[-1] != "events":  # A sample's two are one step.
            self.steps.append("events")
        event = SimpleNamespace()
        event.elapsed_time = lambda end: (end.ns - event.ns) / 1e6

        def record() -> None:
            self.steps.append("stop" if self._events % 2 else "start")
            self._events += 1
            event.ns = self.now_ns

        event.record = record
        return event

    @contextlib.contextmanager
    def capture(self, graph: SimpleNamespace) -> Iterator[None]:
        self.steps.append("capture")
        before = self.now_ns
        yield
        self.steps.append("end")
        duration, self.now_ns = self.now_ns - before, before

        def replay() -> None:
            self.steps.append("replay")
            self.now_ns += duration

        graph.replay = replay

    def modules(self) -> dict[str, object]:
        torch = mock.MagicMock(Tensor=Tensor, no_grad=contextlib.nullcontext)
        torch.empty.return_value.zero_ = self.flush
        torch.cuda.configure_mock(
            synchronize=lambda: self.steps.append("sync"),
            Event=self.event,
            CUDAGraph=SimpleNamespace,
            graph=self.capture,
            stream=contextlib.nullcontext,
        )
        clock = SimpleNamespace(
            perf_counter=lambda: self.now_ns / 1e9,
            perf_counter_ns=lambda: self.now_ns,
            sleep=lambda seconds: self.steps.append(f"rest{seconds:g}"),
        )
        multiprocessing = mock.MagicMock()
        pool = multiprocessing.get_context().Pool()
        pool.__enter__().apply = _apply_to_copies
        pool.__exit__.return_value = False
        cutlass = mock.MagicMock(OpError=LookupError, MLIRError=LookupError)
        return {
            "torch": torch,
            "torch.cuda": torch.cuda,
            "torch.cuda.nvtx": torch.cuda.nvtx,
            "cutlass.cute.nvgpu.common": cutlass,
            "cutlass._mlir.ir": cutlass,
            "time": clock,
            "multiprocessing": multiprocessing,
            "task": mock.MagicMock(),
            "utils": mock.MagicMock(clear_l2_cache=self.flush, clear_l2_cache_large=self.flush),
            "reference": self,
            "submission": self,
        }


def _apply_to_copies(function: Callable[..., object], arguments: tuple[object, ...]) -> object:
    """A real worker gets its case by pickling, so a changed seed never comes back."""
    return function(*copy.deepcopy(arguments))


def play(script: Path, scenario: Scenario) -> dict[str, Any]:
    board = Board(scenario)
    with tempfile.TemporaryDirectory() as scratch:
        cases, lines = Path(scratch, "cases"), Path(scratch, "lines")
        cases.write_text("\n".join(scenario.cases))
        variables = {"POPCORN_FD": str(os.open(lines, os.O_WRONLY | os.O_CREAT))}
        if scenario.secret_seed is not None:
            variables["POPCORN_SEED"] = str(scenario.secret_seed)
        names: dict[str, Any] = {"__name__": __name__}
        with (
            mock.patch.dict(sys.modules, board.modules()),
            mock.patch.dict(os.environ, variables),
            mock.patch.object(sys, "argv", [script.name, scenario.phase, str(cases)]),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            exec(compile(script.read_text(), script, "exec"), names)
            exit_code = names["main"]() or 0
        reported = [line.partition(": ") for line in lines.read_text().splitlines()]
    means = [float(value) for key, _, value in reported if key.endswith(".mean")]
    return {"steps": " ".join(board.steps), "means": means, "exit_code": exit_code}
