"""The progress bar."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from qdep.libraries import importing


@contextmanager
def progress_bar(total: int, wanted: bool | None) -> Iterator[Callable[[], None]]:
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
            bar = _new_bar(total, done)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def _new_bar(total: int, done: int) -> Any:
    with importing():
        from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # no thread that outlives the job

    Bar.set_lock(threading.RLock())  # tqdm's own lock would fix multiprocessing's start method
    layout = "qdep {percentage:3.0f}%|{bar}| {remaining} left"
    return Bar(total=total, initial=done, leave=False, miniters=1, bar_format=layout)
