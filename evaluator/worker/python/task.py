"""What `from task import ...` offers on the built-in boards."""

from typing import TypedDict, TypeVar

import torch

import kettle_harness
from kettle_host import job

input_t = TypeVar("input_t", bound=tuple[torch.Tensor, ...])
output_t = TypeVar("output_t", bound=torch.Tensor)

_fields = dict.fromkeys(kettle_harness.parameter_names(job.current.reference), int)
TestSpec = TypedDict("TestSpec", _fields)  # type: ignore[misc]
