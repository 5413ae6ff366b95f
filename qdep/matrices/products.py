"""What a measure must offer to be worked out by matrix products."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from qdep.alignment import Array
from qdep.kernels.jit import Floats
from qdep.measures.windows import Bounds

# Of one multiplication and addition inside a large matrix product, on one core.
TERM_SECONDS = 4e-11


class Products(ABC):
    # The columns in a group, and the fewest windows' lengths of rows in a piece of work.
    side: int
    run_length: int

    @abstractmethod
    def matrices(
        self, columns: Floats, shape: tuple[int, int], bounds: Bounds
    ) -> Iterator[tuple[Floats, Array]]:
        """For each window, a tile's values and which of its columns they are accurate for.

        `columns` is laid out as `Tile.columns`, and has no gaps.
        """

    @abstractmethod
    def seconds(self, columns: int, bounds: Bounds) -> float:
        """The rough cost of all pairs of that many columns, in all the windows."""
