"""Finds a Python with torch, and CMake and ninja. The user's own environment is never changed."""

import importlib.util
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import debian
from steps import ROOT, output_of, private_folder, run, say

PRIVATE_TORCH = ("torch==2.11.0", "triton", "numpy", "setuptools")
OLDEST_CMAKE = (3, 22)


def python_with_torch() -> tuple[Path, list[Path]]:
    """The interpreter to build for, and the paths whose change could change that choice."""
    python = Path(sys.executable)
    watched = [Path(sysconfig.get_path("purelib"))]
    torch = _torch_folder(python)
    if torch is None or not importlib.util.find_spec("numpy"):
        python = ensure_environment(
            "torch",
            PRIVATE_TORCH,
            "this Python lacks NumPy or a supported torch; the download is about 3 GB",
        )
        torch = _torch_folder(python)
    watched += [python, *([torch / "version.py"] if torch else [])]
    return python, [path for path in watched if path.exists()]


def ensure_build_tools() -> list[Path]:
    """Returns the folders to add to PATH."""
    version = re.search(r"(\d+)\.(\d+)", output_of(["cmake", "--version"]) or "")
    has_cmake = version is not None and (int(version[1]), int(version[2])) >= OLDEST_CMAKE
    if has_cmake and shutil.which("ninja"):
        return []
    return [ensure_environment("tools", ("cmake", "ninja"), "they build Kettle").parent]


def ensure_environment(name: str, packages: tuple[str, ...], reason: str) -> Path:
    """A private virtual environment with these packages. Returns its interpreter."""
    folder = private_folder() / f"{name}-{sysconfig.get_config_var('SOABI')}"
    python = folder / "bin/python"
    complete = folder / "installed"
    if not (python.exists() and complete.exists() and complete.read_text() == " ".join(packages)):
        say(f"installing {', '.join(packages)} into {folder} ({reason})")
        run([sys.executable, "-m", "venv", "--clear", "--without-pip", folder])
        run([python, _pip_wheel() / "pip", "install", "--no-cache-dir", "pip", *packages])
        complete.write_text(" ".join(packages))
    return python


def _torch_folder(python: Path) -> Path | None:
    located = output_of([python, "-B", ROOT / "cmake/locate_torch.py", "--supported"])
    return Path(located.split(";")[0]) if located else None


def _pip_wheel() -> Path:
    """pip runs from its own wheel. Debian's Python comes without one."""
    unpacked = debian.private_prefix() / "share/python-wheels"
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled")
    for folder in (bundled, Path("/usr/share/python-wheels"), unpacked):
        if wheels := sorted(folder.glob("pip-*.whl")):
            return wheels[-1]
    debian.install_privately(["python3-pip-whl"])
    return next(unpacked.glob("pip-*.whl"))
