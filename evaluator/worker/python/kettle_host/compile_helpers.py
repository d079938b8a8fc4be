"""Forked copies of this process, which do named pieces of work that it would otherwise wait for."""

import contextlib
import fcntl
import os
import time
import warnings
from collections.abc import Callable, Iterator, Mapping

# Forking a process that uses CUDA takes tens of milliseconds, as compiling a small kernel does. So
# this few pieces get helpers only once a turn has taken this long.
_FEW_PIECES = 3
_SLOW_TURN_SECONDS = 0.2


class Helpers:
    """They must not use CUDA. The worker's keeper ends any that are left."""

    def __init__(self) -> None:
        # Each piece of work has a byte of this file. A lock on it ends with its holder.
        self._locks: int | None = None
        self._bytes: dict[str, int] = {}
        self._running: list[int] = []
        self._was_a_turn_slow = False
        self.is_in_turn = False

    @contextlib.contextmanager
    def turn_at(self, name: str) -> Iterator[None]:
        """Waits until no helper is at that work, and keeps them from it."""
        if self._locks is None:
            self._locks = os.memfd_create("kettle-helpers")
        place = self._bytes.setdefault(name, len(self._bytes))
        fcntl.lockf(self._locks, fcntl.LOCK_EX, 1, place)
        self.is_in_turn, start = True, time.monotonic()
        try:
            yield
        finally:
            self._was_a_turn_slow |= time.monotonic() - start > _SLOW_TURN_SECONDS
            self.is_in_turn = False
            fcntl.lockf(self._locks, fcntl.LOCK_UN, 1, place)

    def start(self, work: Mapping[str, Callable[[], None]]) -> None:
        """Call it during a turn. It passes over work that has been started, or had its turn."""
        new = [name for name in work if name not in self._bytes]
        count = min(len(new), len(os.sched_getaffinity(0)) - 1)
        if count == 0 or (len(work) <= _FEW_PIECES and not self._was_a_turn_slow):
            return
        places = [self._bytes.setdefault(name, len(self._bytes)) for name in new]
        # Only one fork is waited for here.
        with warnings.catch_warnings(), contextlib.suppress(OSError):
            warnings.simplefilter("ignore", DeprecationWarning)  # About forking with threads.
            if pid := os.fork():
                self._running.append(pid)
            else:
                self._help(
                    count, [(place, work[name]) for place, name in zip(places, new, strict=True)]
                )

    def wait(self) -> None:
        while self._running:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(self._running.pop(), 0)

    def _help(self, count: int, work: list[tuple[int, Callable[[], None]]]) -> None:
        try:
            self.is_in_turn = False
            for output in (1, 2):  # The process that needs the work prints its messages.
                os.dup2(os.open(os.devnull, os.O_WRONLY), output)
            os.nice(5)
            # They share its position, so each byte that is read is read by one of them.
            queue = os.memfd_create("kettle-queue")
            os.pwrite(queue, b"".join(at.to_bytes(4, "little") for at in range(len(work))), 0)
            others: list[int] = []
            for _ in range(count - 1):
                if not (pid := os.fork()):
                    others = []
                    break
                others.append(pid)
            while taken := os.read(queue, 4):
                self._try(*work[int.from_bytes(taken, "little")])
            for pid in others:
                os.waitpid(pid, 0)
        finally:
            os._exit(0)

    def _try(self, place: int, piece: Callable[[], None]) -> None:
        assert self._locks is not None
        with contextlib.suppress(Exception):
            fcntl.lockf(self._locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place)
            piece()
        fcntl.lockf(self._locks, fcntl.LOCK_UN, 1, place)
