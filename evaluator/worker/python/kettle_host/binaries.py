"""Finds the device code that a submission has loaded, for `kettle profile`."""

import gc
import os
import sys
from pathlib import Path


def save(folder: bytes) -> None:
    """Puts each Triton kernel's cubin there, and a link to each library that it built."""
    target = Path(os.fsdecode(folder))
    if compiler := sys.modules.get("triton.compiler.compiler"):
        kernels = [item for item in gc.get_objects() if type(item) is compiler.CompiledKernel]
        for number, kernel in enumerate(kernels):
            (target / f"{number}.cubin").write_bytes(kernel.asm["cubin"])

    mapped = {
        line.split(maxsplit=5)[-1]
        for line in Path("/proc/self/maps").read_text().split("\n")
        if line
    }
    libraries = [Path(name) for name in mapped if name.endswith(".so")]
    # The first is load_inline's, and the second a packed file's.
    built = [p for p in libraries if p.with_name("build.ninja").exists() or p.name == "built.so"]
    for number, library in enumerate(built):
        if library.stem != "kettle_harness":
            (target / f"{number}.so").symlink_to(library)
