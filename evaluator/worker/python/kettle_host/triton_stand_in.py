"""Takes the place of Triton's driver where there is no GPU, and answers as the board's would."""

import math
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

import torch

from kettle_host import job

_MAX_GRID = (2**31 - 1, 65535, 65535)
_MAX_THREADS_IN_A_BLOCK = 1024


def install(jit: ModuleType) -> None:
    jit.driver.set_active(_StandInDriver())


class _StandInDriver:
    @property
    def utils(self) -> "_StandInDriver":
        return self

    def __getattr__(self, name: str) -> NoReturn:
        raise job.NeedsGpu(f"it uses {name} of Triton's driver, which needs a GPU")

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int) -> int:
        return 0

    def get_active_torch_device(self) -> torch.device:
        return torch.device("cuda:0" if job.is_dry_run else "cpu")

    def get_current_target(self) -> Any:
        from triton.backends.compiler import GPUTarget

        gpu = job.current.target
        return GPUTarget("cuda", 10 * gpu.major + gpu.minor, gpu.warp_size)

    def get_device_properties(self, device: int) -> dict[str, int]:
        gpu = job.current.target
        return {
            "max_shared_mem": gpu.shared_memory_per_block_optin,
            "max_num_regs": gpu.regs_per_multiprocessor,
            "multiprocessor_count": gpu.multi_processor_count,
            "warpSize": gpu.warp_size,
        }

    def load_binary(self, *args: object) -> tuple[object, object, int, int, int]:
        """A module and a function, the registers and spills, and the most threads."""
        return self, self, 32, 0, _MAX_THREADS_IN_A_BLOCK

    def unload_module(self, module: object) -> None:
        pass

    def launcher_cls(self, source: object, metadata: Any) -> Callable[..., None]:
        def refuse_what_cuda_would(x: int, y: int, z: int, *arguments: object) -> None:
            if any(size > limit for size, limit in zip((x, y, z), _MAX_GRID, strict=True)):
                raise ValueError(f"the grid {x, y, z} is over CUDA's limit of {_MAX_GRID}")
            if any(isinstance(a, torch.Tensor) and a.numel() and not a.is_meta for a in arguments):
                raise ValueError("a tensor that is passed to this kernel is on the CPU")
            if size := metadata.global_scratch_size * math.prod((x, y, z)):
                from triton.runtime import _allocation

                _allocation._allocator.get()(size, metadata.global_scratch_align, 0)

        return refuse_what_cuda_would
