"""Installs what Kettle's build lacks, then builds. Arguments: BUILD_FOLDER programs|everything."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import debian
import python_packages
from libraries import LIBRARIES, TEST_LIBRARIES, ensure_libraries, ensure_python_headers
from steps import ROOT, SetupError, holding, reporting_errors, run, say, setting_up

# Compiling a file that includes LibTorch takes up to this much memory.
BYTES_PER_JOB = 2 << 30


def ensure_compiler() -> None:
    if not shutil.which(os.environ.get("CXX", "c++")):
        if os.geteuid() != 0:
            raise SetupError("a C++20 compiler is needed: sudo apt-get install g++")
        debian.install_system_wide(["g++"])


def parallel_jobs() -> int:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(len(os.sched_getaffinity(0)), memory // BYTES_PER_JOB))


def configure(build: Path, python: Path, headers: Path | None, *, with_tests: bool) -> None:
    settings = [f"-DPython_EXECUTABLE={python}", f"-DCMAKE_PREFIX_PATH={debian.private_prefix()}"]
    if headers:
        settings.append(f"-DPython_INCLUDE_DIR={headers}")
    if os.environ.get("KETTLE_OPTIMISE") == "0":
        settings.append("-DKETTLE_OPTIMISE=OFF")

    # CMake keeps what it found for another Python, or another checkout.
    identity = "\n".join([str(ROOT), *settings])
    last = build / "configured"
    if not last.exists() or last.read_text() != identity:
        (build / "CMakeCache.txt").unlink(missing_ok=True)
    elif not with_tests:
        return

    switch = "ON" if with_tests else "OFF"
    settings += [f"-DKETTLE_BUILD_TESTS={switch}", f"-DKETTLE_BUILD_BENCHMARKS={switch}"]
    if with_tests and os.environ.get("CI"):
        settings.append("-DKETTLE_WARNINGS_AS_ERRORS=ON")
    last.unlink(missing_ok=True)
    run(["cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *settings])
    last.write_text(identity)


def extend_search_paths(build: Path, folders: dict[str, list[Path]]) -> None:
    """Extends them here, and in a file for prepare.sh: submissions are compiled at run time too."""
    lines = []
    for name, added in folders.items():
        if text := ":".join(map(str, added)):
            os.environ[name] = ":".join(filter(None, [os.environ.get(name), text]))
            lines.append(f'export {name}="${{{name}:+${name}:}}"{shlex.quote(text)}\n')
    (build / "environment.new").write_text("".join(lines))
    (build / "environment.new").replace(build / "environment")


def set_up(build: Path, *, with_tests: bool) -> None:
    with setting_up():
        ensure_compiler()
        ensure_libraries(LIBRARIES | TEST_LIBRARIES if with_tests else LIBRARIES)
        headers = ensure_python_headers()
        python, python_files = python_packages.python_with_torch()
        tools = python_packages.ensure_build_tools()
    extend_search_paths(
        build, {"PATH": tools, "CPATH": [headers, headers.parent] if headers else []}
    )

    inputs = [ROOT / "CMakeLists.txt", ROOT / "cmake", ROOT / "evaluator", ROOT / "tools/setup"]
    began = build / "building"
    began.write_text("".join(f"{path}\n" for path in inputs + python_files))
    if not (build / "bin/kettle").exists():
        say(f"building in {build}; the first time takes a few minutes")
    configure(build, python, headers, with_tests=with_tests)
    command = ["ninja", "-C", str(build), "all" if with_tests else "kettle_programs"]
    run([*command, f"-j{parallel_jobs()}"], show_progress=sys.stderr.isatty())
    (build / "asked-for").write_text(f"torch {os.environ.get('KETTLE_TORCH', '')}")
    began.replace(build / "built")


def main() -> None:
    build = Path(sys.argv[1]).absolute()
    with reporting_errors(), holding(build):
        set_up(build, with_tests=sys.argv[2] == "everything")


if __name__ == "__main__":
    main()
