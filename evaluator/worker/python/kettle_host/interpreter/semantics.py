"""Where the interpreter runs a kernel otherwise than the compiler and a GPU do."""

import dataclasses
from typing import Any

import numpy as np
import torch
import triton.language as tl
from triton._C.libtriton import ir
from triton.language.extra import cuda
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle

from kettle_host.interpreter.gaps import cannot_run
from kettle_host.interpreter.narrow_floats import widened

# Tensor cores ignore the other 13 bits of an fp32 number, and do not round by them.
_TF32_BITS = np.uint32(0xFFFFE000)
_FIRST_GPU_WITH_TF32 = (8, 0)


def _cut_to_tf32(values: Any) -> Any:
    return TensorHandle((values.data.view(np.uint32) & _TF32_BITS).view(np.float32), tl.float32)


def _multiply_as_tensor_cores_do() -> None:
    dot, builder = InterpreterBuilder.create_dot, interpreter.interpreter_builder

    def rounding_dot(builder: Any, a: Any, b: Any, total: Any, precision: Any, *rest: Any) -> Any:
        if a.dtype.scalar.is_fp32():
            if precision == ir.INPUT_PRECISION.BF16x3:
                cannot_run("the input precision bf16x3")
            has_tf32 = torch.cuda.get_device_capability() >= _FIRST_GPU_WITH_TF32
            if precision == ir.INPUT_PRECISION.TF32 and has_tf32:
                a, b = _cut_to_tf32(a), _cut_to_tf32(b)
        return dot(builder, widened(a), widened(b), total, precision, *rest)

    InterpreterBuilder.create_dot = rounding_dot
    precisions = (*builder.options.allowed_dot_input_precisions, "bf16x3", "bf16x6")
    builder.options = dataclasses.replace(builder.options, allowed_dot_input_precisions=precisions)


def _type_scalar_arguments() -> None:
    """A float argument is fp32, and so widens a bf16 operand, which a literal does not."""
    convert = interpreter._implicit_cvt

    def typed(argument: object) -> Any:
        if not isinstance(argument, bool | float):
            return convert(argument)
        held, kind = (np.bool_, tl.int1) if isinstance(argument, bool) else (np.float32, tl.float32)
        return tl.tensor(TensorHandle(np.array([argument], held), kind), kind)

    interpreter._implicit_cvt = typed


def _let_scalars_bound_loops() -> None:
    """From 2.4, NumPy refuses `int()` of the one-element array that holds a scalar."""
    patch = interpreter._patch_lang_tensor

    def patch_with_index(tensor: Any, scope: Any) -> None:
        patch(tensor, scope)
        scope.set_attr(tensor, "__index__", lambda scalar: int(scalar.handle.data.item()))

    interpreter._patch_lang_tensor = patch_with_index


def install() -> None:
    _multiply_as_tensor_cores_do()
    _type_scalar_arguments()
    _let_scalars_bound_loops()
    # Unless told to, `tl.minimum` and `tl.maximum` pass on no NaN.
    InterpreterBuilder.create_minnumf = lambda builder, a, b: builder.binary_op(a, b, np.fmin)
    InterpreterBuilder.create_maxnumf = lambda builder, a, b: builder.binary_op(a, b, np.fmax)
    # These let launches overlap. Here each ends before the next starts.
    for module in (cuda, cuda.gdc):
        module.gdc_wait = module.gdc_launch_dependents = lambda: None
