"""Running the pieces of a long job on threads or on the user's executor."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from qdep import checks

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# A piece this long hides the cost of handing it out, and still stops promptly.
PIECE_SECONDS = 0.02
MAX_CORE_HOURS = 48
_THREAD_WORTHY_SECONDS = 1e-3
_PROMPT_SECONDS = 0.2
_BUNDLES = 64


@dataclass(frozen=True)
class Runner:
    workers: int | None = None
    progress: bool | None = None
    executor: Executor | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            checks.integer("workers", self.workers, least=1)
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, not {self.executor!r}"
            )
        if self.executor is not None and self.workers is not None:
            raise ValueError("workers would be ignored beside executor; pass one or the other")

    def run(
        self,
        work: Callable[[Item], Outcome],
        items: Sequence[Item],
        store: Callable[[Item, Outcome], None],
        seconds: float,
    ) -> None:
        """Call ``store(item, work(item))`` for each item, in any order and one at a time.

        `seconds` is a rough cost of the whole job on one core.
        """
        short = seconds < _THREAD_WORTHY_SECONDS and not self.progress
        if self.executor is None and (short or self is SERIAL):
            for item in items:
                store(item, work(item))
            return
        self.require_feasible(seconds)

        with _progress_bar(len(items), self.progress) as advance:

            def finish(item: Item, outcome: Outcome) -> None:
                store(item, outcome)
                advance()

            if self.executor is None:
                workers = self.workers or _usable_cores()
                _on_threads(work, items, finish, workers, caller_works=seconds < _PROMPT_SECONDS)
            else:
                _on_executor(work, items, finish, self.executor)

    def require_feasible(self, seconds: float) -> None:
        if self.executor is None and seconds > MAX_CORE_HOURS * 3600:
            raise ValueError(
                f"this job needs about {seconds / 3600:,.0f} core-hours, over the limit of "
                f"{MAX_CORE_HOURS}; use less data, fewer n_resamples or a larger step"
            )


# For work that is already a piece of a larger job.
SERIAL = Runner(workers=1, progress=False)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _on_threads(
    work: Callable[[Item], Outcome],
    items: Sequence[Item],
    finish: Callable[[Item, Outcome], None],
    workers: int,
    *,
    caller_works: bool,
) -> None:
    """Daemon threads, unlike a ThreadPoolExecutor's, let Ctrl-C through in mid-kernel.

    In a brief job the caller is one of the workers: new threads alone may all start on one core,
    and be done before the system spreads them out.
    """
    remaining, lock = list(reversed(items)), threading.Lock()
    errors: list[BaseException] = []

    def serve() -> None:
        try:
            while True:
                with lock:
                    if not remaining:
                        return
                    item = remaining.pop()
                outcome = work(item)
                with lock:
                    finish(item, outcome)
        except BaseException as error:
            with lock:
                errors.append(error)
                remaining.clear()

    threads = [threading.Thread(target=serve, daemon=True) for _ in items[caller_works:workers]]
    try:
        for thread in threads:
            thread.start()
        if caller_works:
            serve()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.1)  # Windows delivers no signal during an untimed wait
    finally:
        with lock:
            remaining.clear()
    if errors:
        raise errors[0]


@dataclass(frozen=True)
class _Bundle:
    """Neighbouring items, pickled together so that the data they share travels once."""

    work: Callable[[Any], Any]
    items: Sequence[Any]

    def __call__(self) -> list[Any]:
        return [self.work(item) for item in self.items]


def _on_executor(
    work: Callable[[Item], Outcome],
    items: Sequence[Item],
    finish: Callable[[Item, Outcome], None],
    executor: Executor,
) -> None:
    size = max(-(-len(items) // _BUNDLES), 1)
    pending: dict[Future[list[Outcome]], Sequence[Item]] = {}
    try:
        for start in range(0, len(items), size):
            bundle = _Bundle(work, items[start : start + size])
            pending[executor.submit(bundle)] = bundle.items
        while pending:
            for future in wait(pending, timeout=0.1, return_when=FIRST_COMPLETED).done:
                for item, outcome in zip(pending.pop(future), future.result(), strict=True):
                    finish(item, outcome)
    finally:
        for future in pending:
            future.cancel()


@contextmanager
def _progress_bar(total: int, wanted: bool | None) -> Iterator[Callable[[], None]]:
    """By default the bar appears after a second, and only where someone can watch it."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    delay = 0.0 if wanted else 1.0 if wanted is None and watched else float("inf")
    due, done, bar = time.monotonic() + delay, 0, None

    def advance() -> None:
        nonlocal done, bar
        done += 1
        if bar is not None:
            bar.update()
        elif time.monotonic() >= due:
            from tqdm import tqdm

            layout = "qdep {percentage:3.0f}%|{bar}| {remaining} left"
            bar = tqdm(total=total, initial=done, leave=False, bar_format=layout)

    try:
        yield advance
    finally:
        due = float("inf")
        if bar is not None:
            bar.close()
