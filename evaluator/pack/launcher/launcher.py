"""Made by `kettle pack`. It builds the sources below for this machine, and calls them."""

import array
import ctypes
import fcntl
import hashlib
import os
import shutil
import subprocess
import types
from collections.abc import Sequence
from pathlib import Path

import torch

FILES: dict[str, str] = {}

# The launcher.

DEVICE = "cuda"
FLAGS: list[str] = []

# DLPack's code and bits.
DTYPES = {
    **{getattr(torch, f"int{bits}"): (0, bits) for bits in (8, 16, 32, 64)},
    **{getattr(torch, f"uint{bits}"): (1, bits) for bits in (8, 16, 32, 64)},
    **{getattr(torch, f"float{bits}"): (2, bits) for bits in (16, 32, 64)},
    torch.bfloat16: (4, 16),
    torch.bool: (6, 8),
}
TORCH_DTYPES = {pair: dtype for dtype, pair in DTYPES.items()}


def build_command() -> list[str]:
    if DEVICE == "cpu":
        return [os.environ.get("CXX", "c++"), *FLAGS]
    home = os.environ.get("CUDA_HOME")
    nvcc = f"{home}/bin/nvcc" if home else shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    libraries = Path(nvcc).resolve().parents[1] / "lib64"
    major, minor = torch.cuda.get_device_capability()
    arch = f"{major}{minor}{'a' if major >= 9 else ''}"
    flags = [flag.replace("{arch}", arch) for flag in FLAGS]
    return [nvcc, *flags, f"-L{libraries}/stubs", f"-Xlinker=-rpath={libraries}"]


def build() -> Path:
    """Builds once for all the processes that import this file."""
    command = build_command()
    recipe = ascii((FILES, command, os.environ.get("NVCC_APPEND_FLAGS")))
    root = os.environ.get("TORCH_EXTENSIONS_DIR") or Path.home() / ".cache/torch_extensions"
    folder = Path(root, "packed-" + hashlib.sha256(recipe.encode()).hexdigest()[:24]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "built.so").exists():
            for name, text in FILES.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(text.removeprefix("\n").encode())
            done = subprocess.run([*command, "-o", "new.so"], cwd=folder, capture_output=True)
            if done.returncode != 0:
                raise RuntimeError("the build failed:\n" + done.stderr.decode(errors="replace"))
            (folder / "new.so").rename(folder / "built.so")
    return folder / "built.so"


scratch: dict[int, torch.Tensor] = {}
allocations: list[torch.Tensor] = []


@ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int64, ctypes.c_uint64)
def get_memory(slot: int, size: int) -> int:
    block = torch.empty(size // 16 * 16 + 16, dtype=torch.uint8, device=DEVICE)
    if slot < 0:
        allocations.append(block)
    else:
        scratch[slot] = block.zero_()
    return block.data_ptr()


def memory_at(address: int, size: int, data: Sequence[torch.Tensor]) -> torch.Tensor:
    """A tensor that starts there, and keeps the memory alive unless it is the submission's own."""
    for owner in (*reversed(data), *allocations, *scratch.values()):
        offset = address - owner.data_ptr()
        if offset == 0 and owner.dim() > 0:
            return owner
        if 0 <= offset < owner.nbytes:
            return owner.flatten().view(torch.uint8)[offset:]
    if DEVICE == "cpu":
        return torch.frombuffer((ctypes.c_char * size).from_address(address), dtype=torch.uint8)
    interface = {"data": (address, False), "shape": (size,), "typestr": "|u1", "version": 2}
    return torch.as_tensor(types.SimpleNamespace(__cuda_array_interface__=interface), device=DEVICE)


def run(data: Sequence[torch.Tensor]) -> torch.Tensor | list[torch.Tensor] | None:
    words = array.array("q")
    for item in data:
        words.extend(
            (item.data_ptr(), *DTYPES[item.dtype], item.dim(), *item.shape, *item.stride())
        )
    results = library.bridge_run(words.buffer_info()[0], len(data))
    if not results:
        raise RuntimeError(library.bridge_error().decode(errors="replace"))

    views, at = [], 1
    for _ in range(abs(results[0])):
        address, code, bits, ndim = results[at : at + 4]
        layout = results[at + 4 : at + 4 + 2 * ndim]
        at += 4 + 2 * ndim
        shape, strides = layout[:ndim], layout[ndim:]
        size = bits // 8 * (1 + sum((layout[i] - 1) * strides[i] for i in range(ndim)))
        memory, dtype = memory_at(address, size, data), TORCH_DTYPES[code, bits]
        if memory.dtype != dtype:
            memory = memory.flatten().view(torch.uint8)[: max(size, 0)].view(dtype)
        views.append(memory.as_strided(shape, strides))
    allocations.clear()
    return views[0] if results[0] < 0 else views or None


def custom_kernel(data: Sequence[torch.Tensor]) -> torch.Tensor | list[torch.Tensor] | None:
    if DEVICE == "cuda":
        return run(data)
    result = run([item.cpu() for item in data])
    return result.to(data[0].device) if isinstance(result, torch.Tensor) else result


library_path = build()
if DEVICE == "cuda":
    torch.cuda.init()  # type: ignore[no-untyped-call]
library = ctypes.CDLL(str(library_path))
library.bridge_run.argtypes = [ctypes.c_void_p, ctypes.c_int32]
library.bridge_run.restype = ctypes.POINTER(ctypes.c_int64)
library.bridge_error.restype = ctypes.c_char_p
library.bridge_start(get_memory)
