"""Installs a release of torch privately, beside a set-up that is installing another."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools/setup"))

import python_packages
from steps import reporting_errors, setting_up


def main() -> None:
    with setting_up():
        python_packages.pip_wheel()  # The only part that the two share.
    with reporting_errors():
        python_packages.ensure_torch(sys.argv[1], "CI tests it too")


if __name__ == "__main__":
    main()
