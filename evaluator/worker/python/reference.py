"""What `from reference import ...` offers on the built-in boards, over Kettle's own tasks."""

import inspect
from collections.abc import Sequence

import torch
import torch.nn.functional as F  # noqa: F401

import kettle_harness
from kettle_host import job

# The board's module imports these, so a submission can take them from it.
from task import input_t, output_t  # noqa: F401
from utils import (  # noqa: F401
    DeterministicContext,
    make_match_reference,
    match_reference,
    verbose_allequal,
)

_reference = job.current.reference
_signature = inspect.Signature(
    [
        inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD)
        for name in kettle_harness.parameter_names(_reference)
    ]
)


def generate_input(*args: int, **kwargs: int) -> tuple[torch.Tensor, ...]:
    values = _signature.bind(*args, **kwargs).arguments
    return tuple(kettle_harness.generate(_reference, values, job.started_device()))


def ref_kernel(data: Sequence[torch.Tensor]) -> torch.Tensor:
    # From Python, as on the board: that time counts for a submission that calls this.
    with DeterministicContext():
        return kettle_harness.run_reference(_reference, data)


def check_implementation(data: Sequence[torch.Tensor], output: object) -> tuple[bool, str]:
    message = kettle_harness.check(_reference, data, output)
    return not message, message
