"""Choosing where a job runs."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

from qdep import checks
from qdep.jobs import bundles, executors, threads
from qdep.jobs.progress import progress_bar
from qdep.jobs.stopping import check_stop
from qdep.wording import option

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# A piece this long hides the cost of handing it out, and still stops promptly.
PIECE_SECONDS = 0.02
MAX_CORE_HOURS = 48
_THREAD_WORTHY_SECONDS = 1e-3
# A kernel in the calling thread holds up Ctrl-C, so the caller joins in only below this.
_BRIEF_SECONDS = 0.2
_MOST_THREADS = 512


@dataclass(frozen=True)
class Runner:
    """Runs ``work(item)`` for many items. An error or Ctrl-C stops the pieces that are running.

    The methods take `seconds`, a rough cost of the whole job on one core. What an executor is
    sent is limited by the size of the user's data: give that as `data_bytes` if the items also
    carry arrays of floats that were made from them.
    """

    workers: int | None = None
    progress: bool | None = None
    executor: Executor | None = None
    data_bytes: int | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            checks.integer("workers", self.workers, least=1)
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise TypeError(
                "executor must be a concurrent.futures.Executor or a Dask Client, "
                f"not {self.executor!r}"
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

        An executor gets neighbouring items together, so that the data they share travels once.
        """
        if self._is_serial(seconds):
            for item in items:
                check_stop()
                store(item, work(item))
            return
        self.require_feasible(seconds)

        with progress_bar(len(items), self.progress) as advance:

            def finish(position: int, outcome: Outcome) -> None:
                store(items[position], outcome)
                advance()

            if self.executor is None:
                brief = seconds < _BRIEF_SECONDS
                threads.run(work, items, finish, self._threads(seconds), caller_works=brief)
                return
            parts = bundles.cut(work, items, self.data_bytes)
            done = executors.outcomes(work, items, parts, self.executor, ordered=False)
            with closing(done):
                for position, outcome in done:
                    finish(position, outcome)

    def results(
        self, work: Callable[[Item], Outcome], items: Sequence[Item], seconds: float
    ) -> Generator[Outcome, None, None]:
        """``work(item)`` for each item in order, worked out only a little ahead of the reader.

        Closing the generator stops the work. An executor gets `work` again with every item, so
        the items should carry the data.
        """
        if self._is_serial(seconds):
            return _one_by_one(work, items)
        self.require_feasible(seconds)
        if self.executor is None:
            done = threads.in_order(work, items, self._threads(seconds))
        else:
            done = _in_order_on(self.executor, work, items)
        return self._with_progress(done, len(items))

    def require_feasible(self, seconds: float) -> None:
        if self.executor is None and seconds > MAX_CORE_HOURS * 3600:
            raise ValueError(
                f"this job needs about {seconds / 3600:,.0f} core-hours, over the limit of "
                f"{MAX_CORE_HOURS}; use less data, fewer {option('n_resamples')} or a larger "
                f"{option('step')}"
            )

    def _is_serial(self, seconds: float) -> bool:
        short = seconds < _THREAD_WORTHY_SECONDS and not self.progress
        return self.executor is None and (short or self is SERIAL)

    def _threads(self, seconds: float) -> int:
        return min(self.workers or threads.usable_cores(seconds), _MOST_THREADS)

    def _with_progress(
        self, done: Generator[Outcome, None, None], total: int
    ) -> Generator[Outcome, None, None]:
        with progress_bar(total, self.progress) as advance, closing(done):
            for outcome in done:
                advance()
                yield outcome


# For work that is already a piece of a larger job.
SERIAL = Runner(workers=1, progress=False)


def _one_by_one(work: Callable[[Any], Any], items: Sequence[Any]) -> Generator[Any, None, None]:
    for item in items:
        check_stop()
        yield work(item)


def _in_order_on(
    executor: Executor, work: Callable[[Any], Any], items: Sequence[Any]
) -> Generator[Any, None, None]:
    singly = [slice(position, position + 1) for position in range(len(items))]
    with closing(executors.outcomes(work, items, singly, executor, ordered=True)) as done:
        for _, outcome in done:
            yield outcome
