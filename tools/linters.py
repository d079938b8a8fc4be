"""The body of tools/lint. Its argument is the build folder."""

import concurrent.futures
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import python_packages
from steps import ROOT, Arguments, run

# mypy takes each of these as a program of its own, since module names repeat between them.
PYTHON_PROGRAMS = [
    ["evaluator/worker/python"],
    ["python"],
    ["tools/setup", "tools/linters.py", "tools/manylinux.py", "cmake", ".ci"],
    ["tools/benchmarks"],
    ["evaluator/driver/pack/launcher/launcher.py", "evaluator/driver/remote/installer.py"],
    ["examples/softmax"],
    ["--explicit-package-bases", "submissions"],
]

# Device code has no std::array, and indexes by mixing signed and unsigned built-ins.
NOT_FOR_CUDA = (
    "-modernize-avoid-c-arrays,-bugprone-narrowing-conversions,-modernize-loop-convert,"
    "-modernize-use-integer-sign-comparison"
)


def tracked(*patterns: str) -> list[str]:
    listing = run(["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns])
    return [name for name in listing.splitlines() if Path(name).exists()]


def python_checks(build: Path) -> list[Arguments]:
    tools = python_packages.ensure_environment(
        "lint", ("ruff==0.17.8", "mypy==2.5.0"), "linters"
    ).parent
    [python] = re.findall(
        r"^Python_EXECUTABLE:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M
    )
    mypy: Arguments = [tools / "mypy", f"--python-executable={python}", f"--cache-dir={build}/mypy"]
    return [
        [tools / "ruff", "format", "--check", "--no-cache"],
        [tools / "ruff", "check", "--no-cache"],
        *([*mypy, *program] for program in PYTHON_PROGRAMS),
    ]


def clang_tidy_checks(build: Path) -> list[Arguments]:
    tidy = ["clang-tidy-22", "--quiet"]
    includes = ["-std=c++20", "-Ievaluator", "-Ievaluator/include"]
    toolkit = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parents[1]
    cuda = [
        f"--cuda-path={toolkit}",
        "--cuda-host-only",
        "-nocudalib",
        "--include=tools/clang_cuda_gaps.h",
        "-Wno-unknown-cuda-version",
        f"-isystem{toolkit}/include/cccl",
    ]

    # As the build compiles them, so that the files of a unity build are parsed once.
    built = [entry["file"] for entry in json.loads((build / "compile_commands.json").read_text())]
    as_built = [f"-p={build}", f"--config-file={ROOT}/.clang-tidy", "--extra-arg=-w"]
    return [
        *([*tidy, *as_built, file] for file in built if not file.endswith(".cu")),
        *(
            [*tidy, file, "--", *includes]
            for file in tracked("submissions/*.cpp", "examples/*.cpp")
        ),
        *(
            [*tidy, f"--checks={NOT_FOR_CUDA}", file, "--", *includes, *cuda]
            for file in tracked("*.cu")
        ),
    ]


def passes(command: Arguments) -> bool:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        print(*command, f"\n{done.stdout}{done.stderr}", flush=True)
    return done.returncode == 0


def main() -> None:
    build = Path(sys.argv[1])
    sources = tracked("*.cpp", "*.cu", "*.cuh", "*.h")
    formatting = ["clang-format-22", "--dry-run", "--Werror", *sources]
    results = [passes(command) for command in (formatting, *python_checks(build))]
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results += pool.map(passes, clang_tidy_checks(build))
    print(f"lint: {sum(results)} of {len(results)} checks are clean")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
