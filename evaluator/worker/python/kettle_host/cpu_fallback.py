"""Lets a submission that was written for a GPU run where there is none.

Its tensors are on the CPU but answer to `cuda`. What has no counterpart there ends the run as
`not-run`. The supervisor has already asked Triton to interpret, and torch.compile to stand aside.
"""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

import torch
from torch.overrides import TorchFunctionMode

from kettle_host import job


class Redirect(TorchFunctionMode):
    """Puts on another device what is asked for on `cuda`."""

    def __init__(self, device: str = "cpu") -> None:
        self.device = torch.device(device)

    def _in_place_of(self, device: Any) -> Any:
        names_cuda = isinstance(device, str | torch.device) and str(device).split(":")[0] == "cuda"
        return self.device if names_cuda else device

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = dict(kwargs or {})
        if func is torch.Tensor.cuda:
            return args[0].to(self.device)
        if func is torch.Tensor.to:
            args = tuple(map(self._in_place_of, args))
        if "device" in kwargs:
            device = kwargs["device"]
            kwargs["device"] = self.device if isinstance(device, int) else self._in_place_of(device)
        return func(*args, **kwargs)


class _CpuGenerator(torch.Generator):
    def __new__(cls, device: object = None) -> "_CpuGenerator":
        return super().__new__(cls)


def _is_cuda(tensor: torch.Tensor) -> bool:
    """True except to torch itself, which would go on to call CUDA."""
    is_torch = sys._getframe(1).f_globals.get("__name__", "").startswith("torch.")
    return not is_torch and (tensor.is_meta or not job.is_dry_run)


def _returning(value: object) -> Callable[..., object]:
    return lambda *args, **kwargs: value


def _needing_gpu(feature: str) -> Callable[..., NoReturn]:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise job.NeedsGpu(f"it uses {feature}, which needs a GPU")

    return refuse


def take_first_config(autotuner: ModuleType) -> None:
    autotuner.Autotuner._bench = _returning([0.0, 0.0, 0.0])


def install(redirect: Redirect) -> None:
    redirect.__enter__()  # type: ignore[no-untyped-call]
    gpu = job.current.target
    replacements: list[tuple[object, str, object]] = [
        (torch, "Generator", _CpuGenerator),
        (torch.Tensor, "is_cuda", property(_is_cuda)),
        (torch.cuda, "synchronize", _returning(None)),
        (torch.cuda, "set_device", _returning(None)),
        (torch.cuda, "current_device", _returning(0)),
        (torch.cuda, "_exchange_device", _returning(0)),
        (torch.cuda, "_maybe_exchange_device", _returning(0)),
        (torch.cuda, "get_device_name", _returning(f"NVIDIA {gpu.name}")),
        (torch.cuda, "get_device_capability", _returning((gpu.major, gpu.minor))),
        (torch.cuda, "get_device_properties", _returning(gpu)),
        (torch.cuda, "_lazy_init", _needing_gpu("torch.cuda")),
    ]
    for name in ("CUDAGraph", "Event", "Stream"):
        refuse = staticmethod(_needing_gpu(f"torch.cuda.{name}"))
        replacements.append((getattr(torch.cuda, name), "__new__", refuse))
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
