"""A `c++` that compiles each of the worker's units once for all the tests, to save minutes.

It keeps them in REMEMBERED_OBJECTS, under the installation's digest and torch's real folder. It
adds each unit's name and its own id to the file UNIT_LOG, and stalls on the one that STALL_ON
names. Everything else is really compiled, and everything is really linked.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path


def main():
    command = ["c++", *sys.argv[1:]]
    units = [Path(word).stem for word in command if word.startswith("parts/") and ".cpp" in word]
    if not units:
        os.execvp(command[0], command)
    [unit] = units
    with open(os.environ.get("UNIT_LOG", os.devnull), "a") as log:
        print(unit, os.getpid(), file=log)
    if os.environ.get("STALL_ON") == unit:
        time.sleep(600)

    headers = next(word for word in command if word.startswith("-isystem"))
    torch = os.path.realpath(headers.removeprefix("-isystem"))
    key = hashlib.sha256(Path("parts/digest").read_bytes() + torch.encode()).hexdigest()
    kept = Path(os.environ["REMEMBERED_OBJECTS"], f"{unit}-{key}.o")
    kept.parent.mkdir(exist_ok=True)
    with open(kept.with_name(unit), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if kept.exists():
            shutil.copyfile(kept, command[-1])
            return
        subprocess.run(command, check=True)
        for old in kept.parent.glob(f"{unit}-*.o"):
            old.unlink()
        Path(shutil.copyfile(command[-1], kept.with_suffix(".new"))).rename(kept)


if __name__ == "__main__":
    main()
