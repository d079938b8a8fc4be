"""How closely a dry run has followed the board's path, and so which of its errors count."""

import builtins
import dataclasses
import re
import sys
import traceback
from pathlib import Path
from typing import Any

from kettle_host import errors, job

# With any other module, a file can come to need the driver in ways that cannot be seen from here.
_UNDERSTOOD_MODULES = {
    *(sys.stdlib_module_names - {"ctypes", "subprocess"}),
    *("numpy", "reference", "task", "torch", "triton", "utils"),
}
_ABOUT_SHAPES = re.compile(r"\b(shapes?|sizes?|dimensions?)\b")
_ABOUT_THE_STAND_IN = re.compile(r"meta|stride|cuda|driver|device|StandIn", re.IGNORECASE)


class Lost(BaseException):
    """Ends a call that cannot be followed. Not an Exception, so no fallback path swallows it."""


@dataclasses.dataclass
class Trail:
    # What this call has had to guess, after which it may be on a path that the board never takes.
    guess: str = ""
    # Whether the file's own state may differ from what it would be there.
    may_have_strayed: bool = False
    # A module that is missing here. The file may have taken a fallback for it.
    lacking_module: str = ""
    compilers_error: BaseException | None = None

    def note_guess(self, what: str) -> None:
        if not self.guess:
            line = current_line()
            self.guess = f"{what} on line {line}" if line else what
        self.may_have_strayed = True

    def is_boards_too(self, error: BaseException) -> bool:
        """Whether the board would meet this error."""
        if self.guess or self.lacking_module or isinstance(error, OSError):
            return False
        if error is self.compilers_error:
            return True
        if self.may_have_strayed or not isinstance(error, Exception):
            return False
        if _ABOUT_THE_STAND_IN.search(str(error)):
            return False
        origin = traceback.extract_tb(error.__traceback__)[-1].filename
        is_own = origin == job.current.file
        return is_own or (Path(origin).is_absolute() and bool(_ABOUT_SHAPES.search(str(error))))


current = Trail()


def current_line() -> int:
    return errors.line_in_submission(traceback.extract_stack()) or 0


def watch_imports() -> None:
    plain_import = builtins.__import__

    def noting_import(name: str, scope: Any = None, *args: Any, **kwargs: Any) -> Any:
        is_submissions = bool(scope) and scope.get("__name__") == "submission"
        if is_submissions and name.partition(".")[0] not in _UNDERSTOOD_MODULES:
            current.may_have_strayed = True
        try:
            return plain_import(name, scope, *args, **kwargs)
        except ImportError:
            if is_submissions:
                current.lacking_module = name
            raise

    setattr(builtins, "__import__", noting_import)  # noqa: B010
