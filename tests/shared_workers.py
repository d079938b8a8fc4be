"""Warm workers that one test script leaves to the next, since each start imports all of torch.

As a program, this stops them all. CTest runs it last; otherwise they leave when idle.
"""

import fcntl
import functools
import os
import subprocess
import sys
from pathlib import Path

POOL = "tests/shared-workers"


@functools.cache
def borrow_runtime_folder(build):
    """One that no other script uses until this process ends."""
    (build / POOL).mkdir(parents=True, exist_ok=True)
    number = 0
    while True:
        lock = os.open(build / POOL / f"{number}.lock", os.O_CREAT | os.O_WRONLY, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return build / POOL / str(number)
        except BlockingIOError:
            os.close(lock)
            number += 1


def stop_unborrowed(build):
    for path in (build / POOL).glob("*.lock"):
        with open(path) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            environment = os.environ | {"KETTLE_RUNTIME_DIR": str(path.with_suffix(""))}
            subprocess.run([build / "bin/kettle", "stop"], env=environment, capture_output=True)


if __name__ == "__main__":
    stop_unborrowed(Path(sys.argv[1]))
