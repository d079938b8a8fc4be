"""The body of tools/wheel. Its argument is the folder for the wheel, whose path it prints."""

import json
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path

import python_packages
from steps import ROOT, SetupError, private_folder, reporting_errors, run, say, setting_up

PLATFORM = "manylinux_2_28_x86_64"

# A user's compiler links the worker's prebuilt parts, so this is the oldest that Kettle supports.
COMPILER = ("gxx_impl_linux-64=11.4", "sysroot_linux-64=2.28")
LIBRARIES = (
    "cli11=2.3.2",
    "fmt=9.1.0",
    "libboost-headers=1.91",
    "libsqlite=3.54",
    "nlohmann_json=3.12",
    "xxhash=0.8.3",
    "yaml-cpp-static=0.7.0",
)


def ensure_toolchain() -> Path:
    folder = private_folder() / "manylinux"
    packages = [*COMPILER, *LIBRARIES]
    complete = folder / "installed"
    if complete.exists() and complete.read_text() == " ".join(packages):
        return folder
    if not shutil.which("micromamba") or platform.machine() != "x86_64":
        raise SetupError("this needs micromamba on x86-64. `pip wheel .` makes one for this system")
    say(f"installing a compiler for glibc 2.28, and the libraries, into {folder}")
    shutil.rmtree(folder, ignore_errors=True)
    channel = ["--override-channels", "--channel=conda-forge"]
    run(["micromamba", "create", "--yes", *channel, f"--prefix={folder}", *packages])
    gather_licences(folder)
    # They would have every program look for its libraries in this folder.
    for specs in folder.glob("lib/gcc/*/*/specs"):
        specs.unlink()
    complete.write_text(" ".join(packages))
    return folder


def gather_licences(toolchain: Path) -> None:
    linked = {library.split("=")[0] for library in LIBRARIES} | {"libstdcxx"}
    for record in toolchain.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if package["name"] not in linked:
            continue
        target = toolchain / "licences" / package["name"]
        target.mkdir(parents=True)
        (target / "SPDX").write_text(package["license"] + "\n")
        if (texts := Path(package["extracted_package_dir"], "info/licenses")).exists():
            shutil.copytree(texts, target, dirs_exist_ok=True)


def build(toolchain: Path, python: Path, folder: Path) -> Path:
    settings = {
        "CMAKE_CXX_COMPILER": toolchain / "bin/x86_64-conda-linux-gnu-g++",
        "CMAKE_PREFIX_PATH": toolchain,
        "KETTLE_FETCH_LIBRARIES": "OFF",
        "KETTLE_LICENCES": toolchain / "licences",
        "KETTLE_STATIC_RUNTIME": "ON",
    }
    defines = [f"--config-settings=cmake.define.{name}={value}" for name, value in settings.items()]
    run([python, "-m", "pip", "wheel", "--no-deps", f"--wheel-dir={folder}", *defines, ROOT])
    [wheel] = folder.glob("*.whl")
    return wheel


def audit(wheel: Path, python: Path) -> Path:
    """auditwheel fails if it needs more than the platform has, and otherwise gives it that tag."""
    os.environ["PATH"] = os.pathsep.join([str(python.parent), *os.get_exec_path()])
    folder = wheel.with_name("audited")
    tagged = [f"--plat={PLATFORM}", "--only-plat", f"--wheel-dir={folder}"]
    run([python, "-m", "auditwheel", "repair", *tagged, wheel])
    [audited] = folder.glob("*.whl")
    return audited


def main() -> None:
    with setting_up():
        toolchain = ensure_toolchain()
        python = python_packages.ensure_environment(
            "auditwheel", ("auditwheel", "patchelf"), "they check the wheel"
        )
    destination = Path(sys.argv[1]).resolve()
    with reporting_errors(), tempfile.TemporaryDirectory(prefix="kettle-wheel-") as scratch:
        say("building the wheel, which takes a few minutes")
        wheel = audit(build(toolchain, python, Path(scratch)), python)
        destination.mkdir(parents=True, exist_ok=True)
        print(shutil.copy(wheel, destination))


if __name__ == "__main__":
    main()
