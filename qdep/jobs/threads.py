"""Running pieces on local threads."""

import os
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextvars import copy_context
from typing import Any

from qdep.jobs.stopping import Stop, check_stop
from qdep.libraries import importing

# Windows delivers no signal during an untimed wait.
POLL_SECONDS = 0.1
_JOBLIB_IMPORT_SECONDS = 0.05


def usable_cores(seconds: float) -> int:
    """The cores that this process may use, within a container's CPU quota.

    Only joblib knows the quota, and a job that is over before joblib could load does without.
    """
    if seconds < _JOBLIB_IMPORT_SECONDS and "joblib" not in sys.modules:
        return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with importing():
        from joblib import cpu_count

    return int(cpu_count())


class _Crew:
    """Threads that take the items in order and hand each outcome to `finish`, one at a time.

    They are daemons, unlike a ThreadPoolExecutor's, so that nothing waits for them after Ctrl-C.
    """

    def __init__(
        self,
        work: Callable[[Any], Any],
        items: Sequence[Any],
        finish: Callable[[int, Any], None],
        allowed: int,
    ) -> None:
        self.work, self.items, self.finish = work, items, finish
        self.allowed = allowed  # items from this position on must wait
        self.taken = 0
        self.error: BaseException | None = None
        self.stop, self.changed = Stop(), threading.Condition()

    def start(self, count: int) -> list[threading.Thread]:
        threads = [
            threading.Thread(
                target=copy_context().run, args=(self.stop.watch, self.serve), daemon=True
            )
            for _ in range(count)
        ]
        for thread in threads:
            thread.start()
        return threads

    def serve(self) -> None:
        try:
            while (position := self._take()) is not None:
                outcome = self.work(self.items[position])
                with self.changed:
                    if not self.stop.is_set():
                        self.finish(position, outcome)
        except BaseException as error:
            self.dismiss(error)

    def dismiss(self, error: BaseException | None = None) -> None:
        """Stop the work. Only the first error is kept, as the later ones follow from it."""
        with self.changed:
            if not self.stop.is_set():
                self.error = error
            self.stop.set()
            self.changed.notify_all()

    def check(self) -> None:
        """Raise a piece's error, or stop with the larger job that this one is a piece of."""
        if self.error is not None:
            raise self.error
        check_stop()

    def _take(self) -> int | None:
        with self.changed:
            while self.taken < len(self.items) and not self.stop.is_set():
                if self.taken < self.allowed:
                    self.taken += 1
                    return self.taken - 1
                self.changed.wait()
        return None


def run(
    work: Callable[[Any], Any],
    items: Sequence[Any],
    finish: Callable[[int, Any], None],
    workers: int,
    *,
    caller_works: bool,
) -> None:
    """Call ``finish(position, outcome)`` as each item is done.

    In a brief job the caller should be one of the workers: new threads alone may all start on one
    core, and be done before the system spreads them out.
    """
    crew, workers = _Crew(work, items, finish, allowed=len(items)), min(workers, len(items))
    try:
        threads = crew.start(workers - 1 if caller_works else workers)
        if caller_works:
            crew.serve()
        for thread in threads:
            while thread.is_alive():
                crew.check()
                thread.join(POLL_SECONDS)
        crew.check()
    finally:
        crew.dismiss()


def in_order(
    work: Callable[[Any], Any], items: Sequence[Any], workers: int
) -> Generator[Any, None, None]:
    """The outcomes in the order of the items, at most two for each worker ahead of the reader."""
    ready: dict[int, Any] = {}

    def finish(position: int, outcome: Any) -> None:
        ready[position] = outcome
        crew.changed.notify_all()

    crew = _Crew(work, items, finish, allowed=2 * workers)
    try:
        crew.start(min(workers, len(items)))
        for position in range(len(items)):
            with crew.changed:
                while position not in ready:
                    crew.check()
                    crew.changed.wait(POLL_SECONDS)
                crew.allowed += 1
                crew.changed.notify_all()
            yield ready.pop(position)
    finally:
        crew.dismiss()
