"""Prints torch's folder and version, Python's prefix and version, and torch's CUDA version.

They form a CMake list, which the build reads, and so does driver/machine/torch_package.cpp.
Prints nothing if there is no torch. Importing it would take seconds, so its files are read.
"""

import importlib.util
import runpy
import sys
from pathlib import Path


def main() -> None:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        return
    package = Path(spec.origin).parent
    about = runpy.run_path(str(package / "version.py"))
    threading = "t" if "t" in sys.abiflags else ""  # A free-threaded Python has another ABI.
    python = f"{sys.version_info.major}.{sys.version_info.minor}{threading}"
    print(package, about["__version__"], sys.prefix, python, about["cuda"] or "", sep=";")


if __name__ == "__main__":
    main()
