"""What the quick builds of CUDA and of C++ have in common."""

import abc
import functools
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from kettle_host import builds
from kettle_host.quick_build import tools
from kettle_host.quick_build.compile_command import Compile
from kettle_host.quick_build.declarations import Declaration, parse
from kettle_host.quick_build.halves import Halves
from kettle_host.quick_build.headers import Headers, HeadersEntry, Preprocessor
from kettle_host.quick_build.objects import FullBuild
from kettle_host.quick_build.tools import CertainError, CompileError, Environment, SteppedAside

_UNKNOWN_NAME = re.compile(r'error: (?:identifier "(\w+)" is undefined|.(\w+). was not declared)')


class Rebuilder(abc.ABC):
    """Makes one source's object from a full build of an earlier text, with the same reused half."""

    # Finishes "no earlier build has the same ...".
    reused_half_is: str

    def __init__(self, command: Compile, passes: Sequence[Preprocessor], scratch: Path) -> None:
        self.command, self.passes, self.scratch = command, passes, scratch
        self.headers_entry = HeadersEntry(command, passes)

    @abc.abstractmethod
    def divide(self, code: Sequence[Declaration]) -> Halves: ...

    @abc.abstractmethod
    def rebuild(self, headers: Headers, earlier: FullBuild) -> list[Path]:
        """The objects to link. Any exception but `CertainError` leaves it to the full build."""

    def precompile(self, folder: Path, traced: Environment) -> frozenset[str]:
        """Puts a precompiled header there, if it uses one, and returns the files in it."""
        return frozenset()

    def reused_half(self, headers: Headers) -> str:
        def of_pass(number: int) -> str:
            reading = headers.reading(
                number, self.passes[number], self.command.text, self.command.source
            )
            code = reading.own_code(self.scratch / f"pass{number}", with_places=False)
            return self.divide(parse(code)).reused

        numbers = range(len(self.passes))
        return builds.cache_key(tools.in_parallel(functools.partial(of_pass, n) for n in numbers))


def require_no_new_doubts(doubtful: Collection[str], settled: Collection[str]) -> None:
    """A full build has settled the uses that were doubtful in it."""
    if use := min(set(doubtful) - set(settled), default=None):
        name = use.partition(" ")[0]
        raise SteppedAside(f"it now uses `{name}`, which torch's headers or its host code declare")


def as_verdict(error: CompileError, headers: Headers, own_names: Collection[str]) -> Exception:
    """The error itself if no header could have prevented it, and otherwise a reason to try."""
    first = error.first_error()
    if unknown := _UNKNOWN_NAME.search(first):
        name = unknown[1] or unknown[2]
        if name not in headers.census.words and name not in own_names:
            return CertainError(error)
    elif "error: expected " in first:
        return CertainError(error)
    return SteppedAside(
        f"without all of torch's headers, {first.partition('error')[2].lstrip(': ')}"
    )
