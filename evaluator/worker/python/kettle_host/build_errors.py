"""Points the errors of a `load_inline` build at the submission's own lines."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from kettle_host import job

_MAX_ERRORS = 10


@contextlib.contextmanager
def located_in_submission(build_folder: Path) -> Iterator[None]:
    """Rewrites a failed build's exception as its errors alone, by the user's file and line."""
    try:
        yield
    except RuntimeError as error:
        log = _relocate(str(error), build_folder)
        errors = [line for line in log.splitlines() if "error:" in line]
        if not errors:
            raise
        raise RuntimeError("\n".join(["load_inline failed:", *errors[:_MAX_ERRORS]])) from None


def _relocate(log: str, build_folder: Path) -> str:
    def replace(place: re.Match[str]) -> str:
        generated = (build_folder / place["file"]).read_text(errors="replace")
        line = _matching_line(generated, int(place["nvcc_line"] or place["gcc_line"]))
        return f"{job.current.file}:{line}" if line else place[0]

    position = (
        r"/(?P<file>main\.cpp|cuda\.cu)(?:\((?P<nvcc_line>\d+)\)|:(?P<gcc_line>\d+)(?::\d+)?)"
    )
    return re.sub(re.escape(os.path.abspath(build_folder)) + position, replace, log)


def _matching_line(generated: str, number: int) -> int | None:
    """The submission's line with that generated line's text; of several, by their neighbours."""
    theirs = [line.strip() for line in generated.split("\n")]
    ours = job.current.source.split("\n")
    index = number - 1
    if index >= len(theirs) or not theirs[index]:
        return None

    def agreement(candidate: int) -> int:
        offsets = range(
            -min(index, candidate, 8), min(len(theirs) - index, len(ours) - candidate, 8)
        )
        return sum(theirs[index + offset] == ours[candidate + offset].strip() for offset in offsets)

    candidates = [i for i, line in enumerate(ours) if theirs[index] in line]
    return max(candidates, key=agreement) + 1 if candidates else None
