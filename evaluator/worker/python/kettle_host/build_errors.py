"""Points the errors of a `load_inline` build at the submission's own lines."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

import kettle_harness
from kettle_host import job

_MAX_ERRORS = 10
_ERROR = re.compile(r"error\s*:|fatal\s+:|cannot find -l|undefined reference")


@contextlib.contextmanager
def located_in_submission(build_folder: Path) -> Iterator[None]:
    """Rewrites a failed build's exception as its errors alone, by the user's file and line."""
    try:
        yield
    except RuntimeError as error:
        log = _relocate(str(error), build_folder)
        errors = [line for line in log.splitlines() if _ERROR.search(line)]
        if not errors:
            raise
        raise RuntimeError("\n".join(["load_inline failed:", *errors[:_MAX_ERRORS]])) from None


def _relocate(log: str, build_folder: Path) -> str:
    def replace(place: re.Match[str]) -> str:
        generated = (build_folder / place["file"]).read_text(errors="replace")
        number = int(place["nvcc_line"] or place["gcc_line"])
        line = kettle_harness.find_generated_line(generated, number, job.current.source)
        return f"{job.current.file}:{line}" if line else place[0]

    position = (
        r"/(?P<file>main\.cpp|cuda\.cu)(?:\((?P<nvcc_line>\d+)\)|:(?P<gcc_line>\d+)(?::\d+)?)"
    )
    return re.sub(re.escape(os.path.abspath(build_folder)) + position, replace, log)
