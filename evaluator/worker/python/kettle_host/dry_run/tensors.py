"""Meta tensors in the place of the GPU's. They have shapes and strides, and cost nothing."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from kettle_host import cpu_fallback
from kettle_host.dry_run import trail

aten = torch.ops.aten

# Some seconds' worth. It also ends a loop that waits for a value to change.
_MAX_OPERATIONS_IN_A_CALL = 20_000
_READS = "reads a value on the host"


class Watch(TorchDispatchMode):
    """Guesses each value that the host reads, and notes what a CUDA graph could not capture."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._operations = 0
        # The first in this call, with its line.
        self.wait_for_gpu: tuple[str, int] | None = None

    def start_call(self) -> None:
        self._operations, self.wait_for_gpu, trail.current.guess = 0, None, ""

    def note_wait(self, what: str) -> None:
        self.wait_for_gpu = self.wait_for_gpu or (what, trail.current_line())

    def __torch_dispatch__(
        self, func: Any, types: object, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        self._operations += 1
        if self._operations > _MAX_OPERATIONS_IN_A_CALL:
            raise trail.Lost(f"a call makes over {_MAX_OPERATIONS_IN_A_CALL:,} torch operations")
        with torch._C.DisableTorchFunction():
            guessed = _guess_read(func, args, kwargs)
        if guessed is not None:
            self.note_wait(_READS)
            trail.current.note_guess("a value that it reads")
            return guessed
        if _is_upload(func, args, kwargs):
            self.note_wait("copies a tensor from the host")
        try:
            return _SHAPE_RULES.get(func, func)(*args, **kwargs)
        except Exception as error:
            if _sizes_depend_on_data(func, args):
                self.note_wait("makes a tensor whose size depends on the data")
                trail.current.note_guess("a size")
                raise trail.Lost(f"a size depends on the data, in {func}") from None
            if isinstance(error, NotImplementedError):
                trail.current.note_guess(str(func))
            raise


def _geqrf(matrices: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    *batch, rows, columns = matrices.shape
    column_major = matrices.new_empty((*batch, columns, rows)).mT
    return column_major, matrices.new_empty((*batch, min(rows, columns)))


# For what competitors use and torch cannot do on meta tensors.
_SHAPE_RULES = {aten.geqrf.default: _geqrf}


def _guess_read(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Zeros, for an operation that brings values to the host. None for any other."""
    if func is aten.copy_.default and args[1].is_meta and not args[0].is_meta:
        return args[0].zero_()
    if not (args and isinstance(args[0], torch.Tensor) and args[0].is_meta):
        return None
    if func is aten._local_scalar_dense.default:
        return torch.zeros((), dtype=args[0].dtype, device="cpu").item()
    if func is aten._to_copy.default and kwargs.get("device") == torch.device("cpu"):
        return torch.zeros(args[0].shape, dtype=kwargs.get("dtype") or args[0].dtype, device="cpu")
    return False if torch.Tag.data_dependent_output in func.tags else None


def _is_upload(func: Any, args: Any, kwargs: dict[str, Any]) -> bool:
    """A number is not copied: it becomes an argument of a kernel."""
    if func is aten.copy_.default:
        return bool(args[0].is_meta and not args[1].is_meta and args[1].dim())
    is_to_gpu = func is aten._to_copy.default and kwargs.get("device") == torch.device("meta")
    return is_to_gpu and not args[0].is_meta


def _sizes_depend_on_data(func: Any, args: Any) -> bool:
    if func is aten.index.Tensor:
        return any(index is not None and index.dtype is torch.bool for index in args[1])
    return torch.Tag.dynamic_output_shape in func.tags


class _Redirect(cpu_fallback.Redirect):
    def __init__(self, watch: Watch) -> None:
        super().__init__("meta")
        self._watch = watch
        self.moves_host_tensors = False

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        if func == _GET_DEVICE and args[0].is_meta and _is_called_by_user(sys._getframe(1)):
            return torch.device("cuda", 0)
        if func is torch.Tensor.get_device and args[0].is_meta:
            return 0
        if self.moves_host_tensors and kwargs and str(kwargs.get("device")) == "cpu":
            kwargs = {**kwargs, "device": "meta"}
        result = super().__torch_function__(func, types, args, kwargs)
        is_from_list = func in (torch.tensor, torch.as_tensor) and not torch.is_tensor(args[0])
        if is_from_list and result.is_meta:
            self._watch.note_wait("copies a tensor from the host")
        return result


_GET_DEVICE = torch.Tensor.device.__get__


def _is_called_by_user(frame: Any) -> bool:
    return bool(frame.f_globals.get("__name__") == "submission")


class _Graph:
    """What a submission captures for itself is followed once, as it is captured."""

    def _do_nothing(self, *args: object, **kwargs: object) -> None:
        pass

    __init__ = capture_begin = capture_end = pool = replay = reset = _do_nothing


class StandIns:
    """Once made, it has every tensor that is asked for on `cuda` made without data."""

    def __init__(self) -> None:
        self.watch = Watch()
        self._redirect = _Redirect(self.watch)
        cpu_fallback.install(self._redirect)
        self.watch.__enter__()  # type: ignore[no-untyped-call]
        for name, replacement in {
            "is_available": lambda: _is_called_by_user(sys._getframe(1)),
            "device_count": lambda: int(_is_called_by_user(sys._getframe(1))),
            "synchronize": lambda device=None: self.watch.note_wait("waits for the GPU"),
            "CUDAGraph": _Graph,
            "graph": lambda *args, **kwargs: contextlib.nullcontext(),
        }.items():
            setattr(torch.cuda, name, replacement)
        torch.distributions.Distribution.set_default_validate_args(False)

    @contextlib.contextmanager
    def generating(self) -> Iterator[None]:
        """Some generators draw gigabytes on the host. Their guesses change no shape."""
        had_strayed = trail.current.may_have_strayed
        self.watch.start_call()
        self._redirect.moves_host_tensors = True
        try:
            with torch.device("meta"):
                yield
        finally:
            self._redirect.moves_host_tensors = False
            trail.current.may_have_strayed = had_strayed
