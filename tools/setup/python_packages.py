"""Finds a Python with torch, and CMake and ninja. The user's own environment is never changed."""

import importlib.util
import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import debian
from steps import ROOT, SetupError, output_of, private_folder, run, say

BOARDS_TORCH = "2.12.0"
OLDEST_TORCH = (2, 11)
OLDEST_CMAKE = (3, 22)


def python_with_torch() -> tuple[Path, list[Path]]:
    """The interpreter to build for, and the paths whose change could change that choice."""
    python = Path(sys.executable)
    watched = [Path(sysconfig.get_path("purelib"))]
    if chosen := os.environ.get("KETTLE_TORCH"):
        python = ensure_torch(chosen, "KETTLE_TORCH asks for it")
    elif _torch_folder(python) is None or not importlib.util.find_spec("numpy"):
        python = ensure_torch(BOARDS_TORCH, "this Python lacks NumPy, or torch 2.11 or later")
    torch = _torch_folder(python)
    watched += [python, *([torch / "version.py"] if torch else [])]
    return python, [path for path in watched if path.exists()]


def ensure_torch(version: str, reason: str) -> Path:
    """A private environment with that release of torch. Returns its interpreter."""
    if not re.fullmatch(r"\d+\.\d+(\.\d+)?", version):
        raise SetupError(f"KETTLE_TORCH must be a version such as {BOARDS_TORCH}, not '{version}'")
    if version.count(".") == 1:
        version += ".0"
    packages = (f"torch=={version}", "triton", "numpy", "setuptools")
    return ensure_environment(f"torch-{version}", packages, f"{reason}; the download is about 3 GB")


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
        run([python, pip_wheel() / "pip", "install", "--no-cache-dir", "pip", *packages])
        complete.write_text(" ".join(packages))
    return python


def _torch_folder(python: Path) -> Path | None:
    """None if its torch is too old."""
    located = output_of([python, "-B", ROOT / "cmake/locate_torch.py"])
    if not located:
        return None
    folder, version, *_ = located.split(";")
    release = tuple(map(int, re.findall(r"\d+", version)[:2]))
    return Path(folder) if release >= OLDEST_TORCH else None


def pip_wheel() -> Path:
    """pip runs from its own wheel. Debian's Python comes without one."""
    unpacked = debian.private_prefix() / "share/python-wheels"
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled")
    for folder in (bundled, Path("/usr/share/python-wheels"), unpacked):
        if wheels := sorted(folder.glob("pip-*.whl")):
            return wheels[-1]
    debian.install_privately(["python3-pip-whl"])
    return next(unpacked.glob("pip-*.whl"))
