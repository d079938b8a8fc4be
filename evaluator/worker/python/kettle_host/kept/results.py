"""Gives a slow call of the task's own code the result that it had in an earlier run.

A result is kept at once if `purity` vouches for the call, and otherwise once two runs have given
the same bytes. A call that two runs have answered differently is never kept.
"""

import contextlib
import dataclasses
import os
import pickle
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

import kettle_harness
from kettle_host import builds, job, nested
from kettle_host.kept import generators, purity, surroundings, values

_SLOW_SECONDS = 0.25
# About what reading a result back achieves, with the check of its input.
_BYTES_A_SECOND = 1e9


@dataclasses.dataclass
class _Note:
    """What is known of one call."""

    # The states that it was made in, of the generators that it draws from, and what it left.
    before: generators.States
    after: generators.States
    # A digest of what it was passed.
    passed: str
    # That of its result, until another run has confirmed it.
    unconfirmed: str = ""
    is_repeatable: bool = True


class Results:
    def __init__(self, *, generators_are_seeded: bool) -> None:
        self._generators_are_seeded = generators_are_seeded
        self._cache = kettle_harness.Cache.of_inputs()

    def of(self, call: Callable[[], Any], name: object, passed: Any = None) -> Any:
        """`name` says which call it is, and `passed` holds any tensors that it reads."""
        key = builds.cache_key(name, surroundings.task_files(), surroundings.state())
        note = _read_note(self._cache.folder / key)
        if not values.can_keep(passed) or (note and not note.is_repeatable):
            return call()
        before = generators.states()
        if note and (
            note.before.items() - before.items() or note.passed != values.digest_of(passed)
        ):
            note = None
        if note and not note.unconfirmed:
            with contextlib.suppress(OSError, RuntimeError, pickle.UnpicklingError):
                return self._recall(key, note)

        def effects() -> object:
            versions = [tensor._version for tensor in nested.tensors(passed)]
            return surroundings.state(), dict(os.environ), versions

        untouched, start = effects(), time.monotonic()
        with purity.Watch().watching() as watch:
            result = call()
        if job.on_gpu:
            torch.cuda.synchronize()
        if (seconds := time.monotonic() - start) < _SLOW_SECONDS:
            return result
        with contextlib.suppress(OSError, RuntimeError):  # A full disk only makes it slower.
            if not values.can_keep(result) or effects() != untouched:
                self._keep(key, None, _Note({}, {}, "", is_repeatable=False), None)
            elif self._is_worth_keeping(seconds, values.size_of((result, passed))):
                self._keep(key, result, self._new_note(before, watch, passed, result), note)
        return result

    def _recall(self, key: str, note: _Note) -> Any:
        with contextlib.closing(self._cache.open(key)) as entry:
            if _read_note(entry.folder) != note:
                raise FileNotFoundError("another run has just replaced it")
            result = values.load(entry.folder / "result")
        generators.restore(note.after)
        return result

    def _is_worth_keeping(self, seconds: float, size: int) -> bool:
        return size < min(seconds * _BYTES_A_SECOND / 2, self._cache.limit_bytes)

    def _new_note(
        self, before: generators.States, watch: purity.Watch, passed: Any, result: Any
    ) -> _Note:
        after = {
            name: state
            for name, state in generators.states().items()
            if state != before[name] or (watch.seeded_torch and name in ("cpu", "cuda"))
        }
        # Left unseeded, their states never come again. So the call must not depend on them.
        drawn_from = {name: before[name] for name in after if self._generators_are_seeded}
        is_vouched_for = watch.is_pure and drawn_from.keys() == after.keys()
        return _Note(
            drawn_from,
            after,
            values.digest_of(passed),
            "" if is_vouched_for else values.digest_of(result),
        )

    def _keep(self, key: str, result: Any, note: _Note, earlier: _Note | None) -> None:
        if earlier and earlier.unconfirmed:
            note = dataclasses.replace(note, unconfirmed="", is_repeatable=note == earlier)
        with contextlib.closing(self._cache.open(key)) as entry:
            entry.clear()
            if note.is_repeatable and not note.unconfirmed:
                if shutil.disk_usage(entry.folder).free < 2 * values.size_of(result):
                    return
                values.save(result, entry.folder / "result")
            (entry.folder / "note").write_bytes(pickle.dumps(note))
        self._cache.trim()


def _read_note(folder: Path) -> _Note | None:
    with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
        note: _Note = pickle.loads((folder / "note").read_bytes())
        return note
    return None
