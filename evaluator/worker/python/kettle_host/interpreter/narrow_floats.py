"""bf16 and fp8, which NumPy lacks. The interpreter holds their bits, and would compute on those."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import triton.language as tl
from triton._C.libtriton import ir
from triton.runtime.interpreter import InterpreterBuilder, ReduceOps, ScanOps, TensorHandle

from kettle_host.interpreter.gaps import cannot_run

_NARROW = {"bf16": torch.bfloat16, "fp8e4nv": torch.float8_e4m3fn, "fp8e5": torch.float8_e5m2}
_FLOATS = {**_NARROW, "fp16": torch.float16, "fp32": torch.float32, "fp64": torch.float64}


def _is_narrow(operand: object) -> bool:
    return isinstance(operand, TensorHandle) and operand.dtype.scalar.name in _NARROW


def widened(operand: Any) -> Any:
    """In fp32 if it is narrow, and otherwise as it is."""
    if not _is_narrow(operand):
        return operand
    values = torch.from_numpy(operand.data.copy()).view(_NARROW[operand.dtype.scalar.name])
    return TensorHandle(values.float().numpy(), tl.float32)


def _rounded(data: np.ndarray, dtype: Any, *, towards_zero: bool = False) -> Any:
    exact, kind = torch.from_numpy(data.astype(np.float64)), _FLOATS[dtype.name]
    if kind.itemsize == 1:  # The GPU's conversions to fp8 saturate.
        exact = exact.clamp(torch.finfo(kind).min, torch.finfo(kind).max)
    nearest = exact.to(kind)
    bits = nearest.view(getattr(torch, f"uint{8 * kind.itemsize}")).numpy()
    if towards_zero:
        bits = bits - (nearest.double().abs() > exact.abs()).numpy()
    return TensorHandle(bits if dtype.name in _NARROW else bits.view(f"f{kind.itemsize}"), dtype)


def _computing_in_fp32(operation: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(operation)
    def compute(builder: Any, first: Any, *rest: Any) -> Any:
        if not _is_narrow(first):
            return operation(builder, first, *rest)
        result = operation(builder, *map(widened, (first, *rest)))
        if result.data.dtype == np.bool_:
            return TensorHandle(result.data, tl.int1)
        return _rounded(result.data, first.dtype.scalar)

    return compute


def _combining_in_fp32(operation: Callable[..., Any]) -> Callable[..., Any]:
    """A GPU rounds each partial result too, in an order that its layout decides."""

    @functools.wraps(operation)
    def combine(combiner: Any, values: Any, *args: Any, **kwargs: Any) -> Any:
        if not _is_narrow(values.handle):
            return operation(combiner, values, *args, **kwargs)

        def narrowed(result: Any) -> Any:
            if result.dtype.is_int():  # The index of a maximum.
                return result
            kind = tl.block_type(values.dtype, result.type.shape) if result.shape else values.dtype
            return tl.tensor(_rounded(result.handle.data, values.dtype), kind)

        wide = combiner.to_tensor(widened(values.handle).data, tl.float32)
        results = operation(combiner, wide, *args, **kwargs)
        return list(map(narrowed, results if isinstance(results, list | tuple) else [results]))

    return combine


def _convert_exactly() -> None:
    cast, convert = InterpreterBuilder.cast_impl, InterpreterBuilder.create_fp_to_fp

    def cast_value(builder: Any, source: Any, to: Any) -> Any:
        if to.scalar.name in _NARROW:
            return _rounded(widened(source).data, to.scalar)
        return cast(builder, widened(source), to)

    def convert_value(builder: Any, source: Any, to: Any, rounding: Any) -> Any:
        if not {source.dtype.scalar.name, to.scalar.name} <= _FLOATS.keys():
            return convert(builder, source, to, rounding)
        towards_zero = rounding == ir.ROUNDING_MODE.RTZ
        return _rounded(widened(source).data, to.scalar, towards_zero=towards_zero)

    InterpreterBuilder.cast_impl, InterpreterBuilder.create_fp_to_fp = cast_value, convert_value
    InterpreterBuilder.get_bf16 = lambda builder, value: _rounded(np.array([value]), tl.bfloat16)


def _refuse_atomics() -> None:
    update = InterpreterBuilder.create_atomic_rmw

    def update_value(builder: Any, operation: Any, pointers: Any, values: Any, *rest: Any) -> Any:
        if _is_narrow(values) and operation != ir.ATOMIC_OP.XCHG:
            cannot_run(f"an atomic on {values.dtype.scalar.name}")
        return update(builder, operation, pointers, values, *rest)

    InterpreterBuilder.create_atomic_rmw = update_value


def install() -> None:
    for name in ("unary_op", "binary_op", "create_clampf", "create_fma"):
        setattr(InterpreterBuilder, name, _computing_in_fp32(getattr(InterpreterBuilder, name)))
    for combiner, names in (ReduceOps, ("sum", "min_max")), (ScanOps, ("cumsum", "cumprod")):
        for name in names:
            setattr(combiner, name, _combining_in_fp32(getattr(combiner, name)))
    _convert_exactly()
    _refuse_atomics()
