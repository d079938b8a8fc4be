"""Runs on the other machine, as `python3 -`. install.cpp appends a call to `install`.

That Python may be as old as 3.6. A script that is cut short does nothing.
"""

import base64
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def data_folder() -> Path:
    shared = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    return Path(os.environ.get("KETTLE_DATA_DIR") or Path(shared, "kettle")).absolute()


def unpack(files: "list[tuple[str, int, str]]", prefix: Path) -> None:
    for name, mode, content in files:
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).write_bytes(base64.b64decode(content))
        (prefix / name).chmod(mode)


def choose_python(name: str, prefix: Path) -> None:
    python = shutil.which(os.path.expanduser(name))
    if not python:
        sys.exit(f"there is no program {name}")
    (prefix / "libexec/kettle/local").mkdir()
    (prefix / "libexec/kettle/local/python").write_text(os.path.abspath(python))


def require_runnable(program: Path) -> None:
    try:
        subprocess.check_output([str(program), "--version"], stderr=subprocess.STDOUT)
        return
    except subprocess.CalledProcessError as error:
        reason = error.output.decode(errors="replace").strip().split("\n")[0].split(": ")[-1]
    except OSError as error:
        reason = error.strerror
    sys.exit(
        f"this build does not run on its {os.uname().machine} system ({reason}). Kettle's wheel "
        "runs on any x86-64 with glibc 2.28: install that here, or build Kettle there"
    )


def install(name: str, python: str, files: "list[tuple[str, int, str]]") -> None:
    """`name` differs wherever the rest does, so a folder of that name is never changed."""
    prefix = data_folder() / "programs" / name
    if not re.fullmatch(r"[\w/.+@,:-]+", str(prefix)):
        sys.exit(f"a shell would change the path {prefix}: set KETTLE_DATA_DIR there to another")
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=str(prefix.parent)) as scratch:
            new = Path(scratch, name)
            unpack(files, new)
            if python:
                choose_python(os.fsdecode(base64.b64decode(python)), new)
            require_runnable(new / "bin/kettle")
            if not (prefix / "bin/kettle").exists():
                shutil.rmtree(prefix, ignore_errors=True)
                new.rename(prefix)
    except OSError as error:
        sys.exit(f"cannot write to {prefix.parent}: {error.strerror}")
    print(f"\nkettle-installed {prefix / 'bin/kettle'}")
