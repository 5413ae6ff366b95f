"""Running the pieces of a long job on threads or on the user's executor, and stopping them."""

from qdep.jobs.runner import MAX_CORE_HOURS, PIECE_SECONDS, SERIAL, Runner
from qdep.jobs.stopping import check_stop, stop_flag

__all__ = ["MAX_CORE_HOURS", "PIECE_SECONDS", "SERIAL", "Runner", "check_stop", "stop_flag"]
