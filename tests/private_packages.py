"""Fetches the Python packages that only tests need, without changing the Python under test."""

import os
import sys

from kettle_testing import ROOT

sys.path.append(str(ROOT / "tools/setup"))

import python_packages
from steps import SetupError, setting_up


def skip_outside_ci(reason):
    """Ends the script as skipped, never as passed."""
    if os.environ.get("CI"):
        sys.exit(reason)
    print("skipped:", reason)
    sys.exit(77)


def python_with(name, *packages):
    """The interpreter of a private environment with these packages."""
    with setting_up():
        try:
            return python_packages.ensure_environment(name, packages, "a test needs them")
        except SetupError as error:
            skip_outside_ci(f"this needs a package index: {error}")


def make_importable(name, *packages):
    """Puts the packages of such an environment on this process's path."""
    environment = python_with(name, *packages).parents[1]
    sys.path[:0] = map(str, environment.glob("lib/*/site-packages"))
