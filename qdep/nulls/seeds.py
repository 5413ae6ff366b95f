"""From the `rng` that users pass to the one number that all of a study's draws follow from."""

import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np

from qdep import checks

MAX_RESAMPLES = 1_000_000


@dataclass(frozen=True)
class Seed:
    """`key` seeds every draw. `integer` is the user's seed, or None for a Generator."""

    key: int
    integer: int | None

    @classmethod
    def of(cls, rng: Any) -> "Seed":
        if isinstance(rng, dict) and list(rng) == ["key"]:
            return cls(checks.integer("the key of rng", rng["key"], least=0), None)
        rng = secrets.randbits(32) if rng is None else rng
        key = int(checks.generator(rng).integers(2**63))
        return cls(key, int(rng) if isinstance(rng, int | np.integer) else None)

    @property
    def rng(self) -> int | dict[str, int]:
        """An `rng` that repeats the draws. It is plain data, and is never used up."""
        return {"key": self.key} if self.integer is None else self.integer

    def __str__(self) -> str:
        return "the rng given" if self.integer is None else f"rng={self.integer}"


def checked_count(n_resamples: Any) -> int:
    return checks.integer("n_resamples", n_resamples, least=1, most=MAX_RESAMPLES)
