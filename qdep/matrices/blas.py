"""Keeping BLAS on one thread while qdep's own threads call it."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from qdep.libraries import importing


@cache
def _libraries() -> Any:
    with importing():
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")


class _SharedLimit:
    """A limit on the whole process, which the first holder sets and the last one lifts.

    Those may be different threads, but threadpoolctl lets only the thread that set OpenBLAS's
    limit lift it. So a thread of its own does both.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock, self.holders = threading.Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if self.holders == 0:
                self.keeper = ThreadPoolExecutor(1)
                self.limit = self.keeper.submit(_libraries().limit, limits=1).result()
            self.holders += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.holders -= 1
            if self.holders == 0:
                with self.keeper:
                    self.keeper.submit(self.limit.restore_original_limits)


_shared_limit = _SharedLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_shared_limit.reset)


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS starts no threads of its own inside, and has its old limit back afterward."""
    libraries = _libraries()
    # Some builds of BLAS have one limit for the process, and others one for each thread.
    with _shared_limit, libraries.limit(limits=1):
        yield
