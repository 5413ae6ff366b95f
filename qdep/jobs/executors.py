"""Running pieces on the user's executor, which may be in other processes or on other machines."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import Any

from qdep.jobs.bundles import Bundle
from qdep.jobs.stopping import Stop, check_stop
from qdep.jobs.threads import POLL_SECONDS

_WORKERS_IF_UNKNOWN = 16


def outcomes(
    work: Callable[[Any], Any],
    items: Sequence[Any],
    parts: Sequence[slice],
    executor: Any,
    *,
    ordered: bool,
) -> Generator[tuple[int, Any], None, None]:
    """Each item's position and outcome. At most two parts for each worker are in flight."""
    most_pending = 2 * _worker_count(executor)
    if _is_dask_client(executor):  # its own futures are not those of concurrent.futures
        executor = executor.get_executor(pure=False)
    unsent, stop = list(reversed(parts)), Stop()
    pending: dict[Future[list[Any]], slice] = {}
    try:
        while unsent or pending:
            while unsent and len(pending) < most_pending:
                part = unsent.pop()
                pending[executor.submit(Bundle(work, items[part], stop))] = part
            future = _first_done(list(pending)[:1] if ordered else list(pending))
            yield from enumerate(future.result(), pending.pop(future).start)
    finally:
        stop.set()
        for future in pending:
            future.cancel()


def _first_done(futures: list[Future[Any]]) -> Future[Any]:
    # `wait` alone never notices a future that the executor cancelled as it shut down.
    while not (done := [future for future in futures if future.done()]):
        check_stop()
        wait(futures, POLL_SECONDS, FIRST_COMPLETED)
    if done[0].cancelled():
        raise CancelledError("the executor cancelled part of this job; was it shut down?")
    return done[0]


def _is_dask_client(executor: Any) -> bool:
    return hasattr(executor, "get_executor")


def _worker_count(executor: Any) -> int:
    if _is_dask_client(executor):
        return sum(executor.nthreads().values()) or _WORKERS_IF_UNKNOWN
    return getattr(executor, "_max_workers", _WORKERS_IF_UNKNOWN)
