"""Loading slow libraries on first use, without leaving a trace on the user's process."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
from numba.core.compiler_lock import global_compiler_lock

_lock = threading.RLock()


@contextmanager
def importing() -> Iterator[None]:
    """Around an import inside a function: undo the warning filters that the library adds.

    One thread is inside at a time, and a fork waits for it to leave.
    """
    with _lock:
        before = list(warnings.filters)
        try:
            yield
        finally:
            if warnings.filters != before:
                warnings.resetwarnings()
                warnings.filters.extend(before)  # type: ignore[attr-defined]


def _hold_loading() -> None:
    _lock.acquire()
    global_compiler_lock.acquire()


def _allow_loading() -> None:
    global_compiler_lock.release()
    _lock.release()


# pandas sets up pyarrow under a lock of its own, on first use. Have that over before any fork.
pd.Index([""])

# A child forked while another thread imports or compiles would wait for ever on that thread's lock.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_hold_loading, after_in_parent=_allow_loading, after_in_child=_allow_loading
    )
