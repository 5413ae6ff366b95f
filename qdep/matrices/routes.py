"""The measures that can be worked out by matrix products."""

from qdep.matrices.distance import DistanceProducts
from qdep.matrices.linear import LinearProducts
from qdep.matrices.products import Products

PRODUCTS: dict[str, Products] = {
    "dcor": DistanceProducts(unbiased=False),
    "dcor_squared_unbiased": DistanceProducts(unbiased=True),
    "pearson": LinearProducts(ranked=False),
    "spearman": LinearProducts(ranked=True),
}
