"""The signal by which a job's running pieces learn that nobody waits for them any more."""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Outcome = TypeVar("Outcome")


class Stopped(BaseException):
    """Ends a piece whose job was interrupted or has failed. It never reaches the user."""


class Stop:
    """One job's signal. The flag is an array so that compiled code can watch it."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint8)

    def set(self) -> None:
        self.flag[0] = 1

    def is_set(self) -> bool:
        return bool(self.flag[0])

    def watch(self, function: Callable[[], Outcome]) -> Outcome:
        """Call `function`, with this as the signal that `check_stop` and `stop_flag` read."""
        context = copy_context()
        context.run(_current.set, self)
        return context.run(function)


_NEVER = Stop()
_current = ContextVar("stop", default=_NEVER)


def check_stop() -> None:
    """End the calling piece if its job has stopped. Outside a job this does nothing."""
    if _current.get().is_set():
        raise Stopped


def stop_flag() -> NDArray[np.uint8]:
    """The flag for a long kernel, which returns early once it is set.

    Call `check_stop` after the kernel, before using what it returned.
    """
    return _current.get().flag
