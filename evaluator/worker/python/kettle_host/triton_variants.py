"""Remembers which specialisations of its Triton kernels a file has asked for."""

import contextlib
import dataclasses
import functools
import io
import pickle
from typing import Any

from kettle_host import builds

# As in protocol/job.h.
_FILE_NAME = "variants"
# One that this many runs in a row have not asked for is forgotten. A run can end early, so not 1.
_RUNS_REMEMBERED = 2
_NEW_RUN = b""


@dataclasses.dataclass(frozen=True)
class Variant:
    kernel: str
    # What an `ASTSource` takes after the kernel.
    arguments: tuple[Any, ...]
    target: Any
    options: Any

    @functools.cached_property
    def name(self) -> str:
        return repr(self)


class Variants:
    """The file is a log, so that a run which crashes keeps what it has added."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._asked_for: dict[str, Variant] = {}
        with builds.cache_entry(key) as entry, contextlib.suppress(OSError):
            self._earlier: list[bytes] = []
            file = entry.folder / _FILE_NAME
            self._earlier = _last_runs(file.read_bytes() if file.exists() else b"")
            file.write_bytes(b"".join(map(pickle.dumps, [*self._earlier, _NEW_RUN])))

    def add(self, variant: Variant) -> None:
        if variant.name in self._asked_for:
            return
        logged = pickle.dumps(pickle.dumps(variant))
        self._asked_for[variant.name] = variant
        with builds.cache_entry(self._key) as entry, (entry.folder / _FILE_NAME).open("ab") as log:
            log.write(logged)

    def all(self) -> list[Variant]:
        """In about the order in which they will be needed."""
        return list({**self._asked_for, **self._remembered}.values())

    @functools.cached_property
    def _remembered(self) -> dict[str, Variant]:
        variants = {}
        for pickled in filter(None, self._earlier):
            with contextlib.suppress(Exception):  # It names something that the file no longer has.
                variant = pickle.loads(pickled)
                variants[variant.name] = variant
        return variants


def _last_runs(log: bytes) -> list[bytes]:
    entries, stream = [], io.BytesIO(log)
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            entries.append(pickle.load(stream))
    starts = [at for at, entry in enumerate(entries) if entry == _NEW_RUN]
    return entries[min(starts[-_RUNS_REMEMBERED:], default=0) :]
