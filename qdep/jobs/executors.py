"""Running pieces on the user's executor, which may be in other processes or on other machines."""

import io
import pickle
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from qdep.jobs.stopping import Stop, check_stop
from qdep.jobs.threads import POLL_SECONDS

_MOST_BUNDLES = 64
# Of the data, in one job. A screen, which runs a small job first, then stays within twelve.
_MOST_COPIES = 9
_ARRAY_HEADER_BYTES = 150
_WORKERS_IF_UNKNOWN = 16


@dataclass(frozen=True)
class _Bundle:
    """Neighbouring items, pickled together so that the data they share travels once."""

    work: Callable[[Any], Any]
    items: Sequence[Any]
    stop: Stop

    def __call__(self) -> list[Any]:
        return self.stop.watch(self._outcomes)

    def _outcomes(self) -> list[Any]:
        outcomes = []
        for item in self.items:
            check_stop()
            outcomes.append(self.work(item))
        return outcomes


class _Scales(pickle.Pickler):
    """Weighs a pickle without copying its arrays. `data` is the bytes of those that hold floats."""

    def __init__(self, load: Any) -> None:
        file = io.BytesIO()
        super().__init__(file)
        self.total = self.data = 0
        self.dump(load)
        self.total += file.tell()

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return NotImplemented
        self.total += value.nbytes + _ARRAY_HEADER_BYTES
        if value.dtype.kind == "f":
            self.data += value.nbytes
        return int, ()


def bundled(work: Callable[[Any], Any], items: Sequence[Any]) -> list[slice]:
    """As many runs of items as can be sent without repeating their data too often."""

    def split(count: int) -> list[slice]:
        edges = (len(items) * k // count for k in range(count + 1))
        return [slice(*ends) for ends in pairwise(edges) if ends[0] < ends[1]]

    count = max(min(len(items), _MOST_BUNDLES), 1)
    try:
        whole = _Scales((work, items))
    except (pickle.PicklingError, AttributeError, TypeError):  # threads need no pickle
        return split(count)
    # Where the list of items outweighs the data, no split can keep within the limit.
    limit = max(_MOST_COPIES * (whole.data or whole.total), 1.5 * whole.total)
    while count > 1:
        sent = sum(_Scales(_Bundle(work, items[part], Stop())).total for part in split(count))
        if sent <= limit:
            break
        count = max(int(count * min(limit / sent, 0.75)), 1)
    return split(count)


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
                pending[executor.submit(_Bundle(work, items[part], stop))] = part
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
