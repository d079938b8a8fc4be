"""CUDA's libdevice. Triton's own declarations choose the symbol, and so refuse what they would."""

import functools
import re
from collections.abc import Callable
from typing import Any

import torch
from triton.language import core
from triton.language.extra import libdevice as any_vendor
from triton.language.extra.cuda import libdevice as cuda
from triton.runtime import interpreter

from kettle_host.interpreter.gaps import cannot_run

_SAME_NAME_IN_TORCH = """
    abs acos acosh add asin asinh atan atan2 atanh ceil copysign cos cosh div erf erfc erfinv exp
    exp2 expm1 floor fmod hypot isfinite isinf isnan ldexp lgamma log log10 log1p log2 mul pow rsqrt
    signbit sin sinh sqrt sub tan tanh trunc
"""
# Each is computed in fp64, and rounded once.
_FUNCTIONS: dict[str, Callable[..., torch.Tensor]] = {
    **{name: getattr(torch, name) for name in _SAME_NAME_IN_TORCH.split()},
    **dict.fromkeys(("rint", "nearbyint", "llrint", "float2int_rn"), torch.round),
    **dict.fromkeys(("round", "llround"), lambda x: (x.abs() + 0.5).floor().copysign(x)),
    "exp10": lambda x: torch.pow(10, x),
    "fabs": torch.abs,
    "fdivide": torch.div,
    "finite": torch.isfinite,
    "fma": lambda x, y, z: x * y + z,
    "normcdf": torch.special.ndtr,
    "powi": torch.pow,
    "rcp": torch.reciprocal,
    "saturate": lambda x: x.nan_to_num(0).clamp(0, 1),
}


def _function_of(symbol: str) -> Callable[..., torch.Tensor]:
    name = symbol.removeprefix("__nv_").removeprefix("fast_")
    if rounds_to_nearest := re.fullmatch(r"[fd](add|sub|mul|div|rcp|r?sqrt)_rn|(fma)f?_rn", name):
        name = rounds_to_nearest[1] or rounds_to_nearest[2]
    without_type = re.sub("[fd]$", "", name)
    return (
        _FUNCTIONS.get(name) or _FUNCTIONS.get(without_type) or cannot_run(f"libdevice's {symbol}")
    )


def _call(
    builder: Any, library: str, path: str, symbol: str, operands: Any, returns: Any, is_pure: bool
) -> Any:
    result_type = returns.scalar
    held = interpreter._get_np_dtype(result_type)
    if "_as_" in symbol:
        return interpreter.TensorHandle(operands[0].data.view(held), result_type)
    result = _function_of(symbol)(*(torch.from_numpy(o.data.astype("f8")) for o in operands))
    return interpreter.TensorHandle(result.numpy().astype(held), result_type)


def _interpreted(declaration: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(declaration)
    def call(*args: Any, **kwargs: Any) -> Any:
        return declaration(*args, **{**kwargs, "_semantic": interpreter.interpreter_semantic})

    return call


def install() -> None:
    interpreter.InterpreterBuilder.create_extern_elementwise = _call
    for name, declaration in list(vars(cuda).items()):
        if core.is_builtin(declaration):
            setattr(cuda, name, _interpreted(declaration))
            if hasattr(any_vendor, name):  # Empty functions, which the compiler would redirect.
                setattr(any_vendor, name, getattr(cuda, name))
