"""Builds an installed Kettle again, for the torch of the Python that runs this.

An installation keeps its source in share/kettle/source, so this needs no checkout.
"""

import os
import sys
import tempfile
from pathlib import Path

import python_packages
from steps import ROOT, SetupError, reporting_errors, run, say, setting_up


def installed_prefix() -> Path:
    if ROOT.parts[-3:] != ("share", "kettle", "source"):
        raise SetupError("this rebuilds an installation; in a checkout, run tools/kettle")
    prefix = ROOT.parents[2]
    if not os.access(prefix / "libexec/kettle", os.W_OK):
        raise SetupError(f"you cannot write to {prefix}: run this as whoever installed Kettle")
    return prefix


def rebuild(prefix: Path, build: str) -> None:
    settings = [
        f"-DPython_EXECUTABLE={sys.executable}",
        "-DKETTLE_BUILD_TESTS=OFF",
        "-DKETTLE_FETCH_LIBRARIES=ON",
    ]
    run(["cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *settings])
    run(["ninja", "-C", build, "kettle_programs"], show_progress=sys.stderr.isatty())
    run(["cmake", "--install", build, "--prefix", prefix, "--component", "programs", "--strip"])


def main() -> None:
    with setting_up():
        prefix = installed_prefix()
        tools = python_packages.ensure_build_tools()
    os.environ["PATH"] = os.pathsep.join([*map(str, tools), *os.get_exec_path()])
    say(f"building for the torch of {sys.executable}, which takes a few minutes")
    with reporting_errors(), tempfile.TemporaryDirectory(prefix="kettle-build-") as build:
        rebuild(prefix, build)
    say(f"rebuilt {prefix / 'bin/kettle'}")


if __name__ == "__main__":
    main()
