"""Unpacks the C++ libraries and Python's headers, where the system lacks them.

CMake runs this for KETTLE_FETCH_LIBRARIES, with its prefixes as arguments. It prints, as a CMake
list, the prefix that it unpacks into, and then the folder of Python's headers if they are there.
"""

import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import debian
from steps import setting_up

# Header to Debian package.
LIBRARIES = {
    "boost/math/distributions/students_t.hpp": "libboost-dev",
    "CLI/CLI.hpp": "libcli11-dev",
    "fmt/core.h": "libfmt-dev",
    "nlohmann/json.hpp": "nlohmann-json3-dev",
    "sqlite3.h": "libsqlite3-dev",
    "yaml-cpp/yaml.h": "libyaml-cpp-dev",
}
TEST_LIBRARIES = {
    "benchmark/benchmark.h": "libbenchmark-dev",
    "gmock/gmock.h": "libgmock-dev",
    "gtest/gtest.h": "libgtest-dev",
}


def ensure_libraries(libraries: dict[str, str], other_prefixes: Sequence[str] = ()) -> None:
    given = [*other_prefixes, *os.environ.get("CMAKE_PREFIX_PATH", "").split(":")]
    prefixes = [*filter(None, given), "/usr", "/usr/local", str(debian.private_prefix())]
    missing = [
        package
        for header, package in libraries.items()
        if not any(Path(prefix, "include", header).exists() for prefix in prefixes)
    ]
    if missing:
        debian.install_privately(missing)


def ensure_python_headers() -> Path | None:
    """Returns their folder if it is not where Python says."""
    standard = Path(sysconfig.get_config_var("INCLUDEPY"))
    if (standard / "Python.h").exists():
        return None
    private = debian.private_prefix() / "include" / standard.name
    if not (private / "Python.h").exists():
        debian.install_privately([f"lib{standard.name}-dev"])
    return private


def main() -> None:
    with setting_up():
        ensure_libraries(LIBRARIES, sys.argv[1:])
        print(debian.private_prefix(), ensure_python_headers() or "", sep=";")


if __name__ == "__main__":
    main()
