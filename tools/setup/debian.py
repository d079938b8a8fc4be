"""Installs Debian and Ubuntu packages, into a folder of the user's wherever that will do."""

import functools
import os
import platform
import shutil
import tempfile
from pathlib import Path

from steps import SetupError, private_folder, run, say


def private_prefix() -> Path:
    # A home folder may be shared by machines that run different releases.
    libc = "-".join(platform.libc_ver())
    return private_folder() / f"packages-{platform.machine()}-{libc}" / "usr"


def install_system_wide(packages: list[str]) -> None:
    _require_apt(packages)
    say(f"installing {', '.join(packages)} with apt")
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    run(["apt-get", "update"])
    run(["apt-get", "install", "--yes", "--no-install-recommends", *packages])


def install_privately(packages: list[str]) -> None:
    """Unpacks the packages, and those that they need and the system lacks. Needs no root."""
    _require_apt(packages)
    root = private_prefix().parent
    say(f"unpacking {', '.join(packages)} into {root}")
    apt = _private_apt()
    plan = run([*apt, "install", "--simulate", "--no-install-recommends", *packages])
    # "Inst name (version ...)", or "Inst name [installed version] (...)" for an upgrade.
    steps = [line.split() for line in plan.splitlines() if line.startswith("Inst ")]
    needed = {step[1] for step in steps if step[2].startswith("(")} | set(packages)

    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=private_folder()) as downloads:
        run([*apt, "download", *sorted(needed)], folder=Path(downloads))
        # Those asked for go last, so that their headers mean that all of it is there.
        for archive in sorted(
            Path(downloads).glob("*.deb"), key=lambda path: path.name.split("_")[0] in packages
        ):
            run(["dpkg", "--extract", archive, root])
    _link_system_libraries()


def _require_apt(packages: list[str]) -> None:
    if not shutil.which("apt-get"):
        raise SetupError(f"install this system's counterparts of Debian's {', '.join(packages)}")


@functools.cache
def _private_apt() -> list[str]:
    """apt-get with fresh package lists of its own, since the system's may be missing or old."""
    state = private_folder() / "apt"
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    apt = ["apt-get", f"-oDir::State::Lists={state}/lists", f"-oDir::Cache={state}"]
    run([*apt, "-oAPT::Update::Post-Invoke::=", "update"])
    return apt


def _link_system_libraries() -> None:
    """A -dev package expects its library beside it, which is not so if the system has that."""
    for link in private_prefix().glob("lib/*/*.so"):
        system_folder = Path("/usr/lib", link.parent.name)
        for library in system_folder.glob(link.name + ".*"):
            beside = link.with_name(library.name)
            if not os.path.lexists(beside):
                beside.symlink_to(library)
