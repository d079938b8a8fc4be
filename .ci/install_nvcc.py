"""Installs NVIDIA's compiler wheels for a CI machine that has no CUDA Toolkit. Prints CUDA_HOME."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools/setup"))

import python_packages

TOOLKIT = "cuda-toolkit[cccl,crt,cublas,cudart,curand,nvcc,nvvm]==13.0.2"


def main() -> None:
    python = python_packages.ensure_environment("nvcc", (TOOLKIT,), "CI compiles all CUDA code")
    [home] = python.parents[1].glob("lib/*/site-packages/nvidia/cu13")
    # The wheels lack the names that a linker looks for.
    links = {home / "lib64": "lib"}
    links |= {path.with_suffix(""): path.name for path in home.glob("lib/*.so.13")}
    for link, target in links.items():
        if not link.exists():
            link.symlink_to(target)
    print(home)


if __name__ == "__main__":
    main()
