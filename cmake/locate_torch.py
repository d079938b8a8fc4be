"""Prints torch's folder and version, Python's prefix and version, and torch's CUDA version.

They form a CMake list, which the build reads, and so does driver/machine/torch_package.cpp.
Fails if there is no torch, or with --supported if it is not a release that Kettle is tested with.
"""

import importlib.util
import runpy
import sys
from pathlib import Path

SUPPORTED_RELEASES = ("2.11", "2.12")


def main() -> None:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        sys.exit("torch is not installed")
    package = Path(spec.origin).parent
    about = runpy.run_path(str(package / "version.py"))
    version = about["__version__"]
    if ".".join(version.split(".")[:2]) not in SUPPORTED_RELEASES:
        print(
            f"Kettle is tested with torch {' and '.join(SUPPORTED_RELEASES)}, not {version}",
            file=sys.stderr,
        )
        if "--supported" in sys.argv:
            sys.exit(1)
    python_version = f"{sys.version_info.major}.{sys.version_info.minor}"
    print(package, version, sys.prefix, python_version, about["cuda"] or "", sep=";")


if __name__ == "__main__":
    main()
