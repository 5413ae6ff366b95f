"""One matrix for the whole sample, with each pair on its own complete rows."""

from functools import partial

import numpy as np

from qdep.alignment import Array
from qdep.jobs import Runner
from qdep.kernels.jit import Floats
from qdep.matrices import blas, tiles
from qdep.matrices.linear import pearson_with_gaps
from qdep.matrices.routes import PRODUCTS
from qdep.matrices.tiles import Group, Tile, sides
from qdep.measures.measure import Measure
from qdep.measures.table import MEASURES
from qdep.measures.windows import Bounds

_PAIR_SECONDS = 5e-6
_SETUP_SECONDS = 3e-4


def matrix(measure: Measure, values: Floats, runner: Runner) -> Floats:
    """``[i, j]`` is the measure of columns i and j, or NaN if they share too few rows."""
    count = len(values)
    seconds = tiles.pair_count(count, measure.symmetric) * (
        measure.seconds(values[0], values[0]) + _PAIR_SECONDS
    )
    quicker = _seconds_by_products(measure, values, seconds)
    by_products, seconds = quicker < seconds, min(quicker, seconds)
    groups = tiles.group_count(count, PRODUCTS[measure.name].side if by_products else 1, seconds)
    square = np.empty((count, count))
    runner.run(
        partial(_tile_values, measure.name, by_products),
        tiles.cut(values, groups),
        lambda tile, blocks: tile.store(blocks, square),
        seconds,
    )
    return square


def _seconds_by_products(measure: Measure, values: Floats, pair_by_pair: float) -> float:
    if measure.name not in PRODUCTS or values.shape[1] < measure.min_nobs:
        return np.inf
    rows, regular = _common_rows(values)
    products = PRODUCTS[measure.name]
    if measure.name == "pearson" and not regular.all():
        return _SETUP_SECONDS + 6 * products.seconds(len(values), _one_window(len(rows)))
    others = (1 - regular.mean() ** 2) * pair_by_pair
    return _SETUP_SECONDS + products.seconds(regular.sum(), _one_window(rows.sum())) + others


def _common_rows(values: Floats) -> tuple[Array, Array]:
    """The rows that most columns have, and the columns that have exactly those."""
    present = ~np.isnan(values)
    if present.all():
        return present[0], present[:, 0]
    rows = 2 * present.sum(axis=0) > len(present)
    return rows, (present == rows).all(axis=1)


def _one_window(rows: int) -> Bounds:
    return Bounds(np.zeros(1, np.int64), np.full(1, rows, np.int64), 1)


def _tile_values(name: str, by_products: bool, tile: Tile) -> Floats:
    measure = MEASURES[name]
    blocks = np.empty((1 if measure.symmetric else 2, *tile.shape))
    done = np.zeros(tile.shape, bool)
    if by_products:
        with blas.one_thread():
            blocks[0], done = _by_products(measure, tile)
    for i, j in tile.pairs(~done):
        blocks[0, i, j] = _pair_value(measure, tile.x, i, tile.y, j)
        if not measure.symmetric:
            blocks[1, i, j] = _pair_value(measure, tile.y, j, tile.x, i)
    return blocks


def _by_products(measure: Measure, tile: Tile) -> tuple[Floats, Array]:
    """The tile's values, and which of them are right."""
    columns = tile.columns()
    rows, regular = _common_rows(columns)
    if measure.name == "pearson" and not regular.all():
        return pearson_with_gaps(columns, tile.shape)
    if rows.sum() < measure.min_nobs:
        return np.empty(tile.shape), np.zeros(tile.shape, bool)
    if not (rows.all() and regular.all()):
        columns = np.ascontiguousarray(np.nan_to_num(columns[:, rows]))
    window = _one_window(columns.shape[1])
    ((values, accurate),) = PRODUCTS[measure.name].matrices(columns, tile.shape, window)
    return values, np.logical_and.outer(*sides(regular & accurate, tile.shape))


def _pair_value(measure: Measure, x: Group, i: int, y: Group, j: int) -> float:
    partners, count = None, x.values.shape[1]
    if not (x.is_full[i] and y.is_full[j]):
        shared = x.present[i] & y.present[j]
        partners = np.where(shared, np.arange(count, dtype=np.int32), -1)[None]
        count = np.count_nonzero(shared)
    if count < measure.min_nobs:
        return np.nan
    return measure.evaluate(x.samples[i], y.samples[j], partners).item()
