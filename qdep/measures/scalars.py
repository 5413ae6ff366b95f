"""One number for two series.

In each function, pandas inputs are joined on their index, other inputs pair by position, and
incomplete pairs are dropped.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from qdep import checks
from qdep.alignment import Array, Data, join, require_pairs
from qdep.jobs import Runner
from qdep.measures import table
from qdep.measures.measure import Measure, RankMeasure, Sample, distance_moments
from qdep.measures.table import MEASURES

_DEFAULT_RUNNER = Runner()


def _complete(measure: Measure, inputs: dict[str, Data]) -> list[Array]:
    arrays = join(inputs, vectors=measure.takes_vectors).complete().arrays
    require_pairs(len(arrays[0]), measure.min_nobs, measure.name)
    return arrays


def _value(measure: Measure, x: Data, y: Data) -> float:
    x_values, y_values = _complete(measure, {"x": x, "y": y})
    return measure.value(x_values, y_values, _DEFAULT_RUNNER)


def _with_random_ties(name: str, kernel: Any, rng: Any) -> Measure:
    measure = MEASURES[name]
    assert isinstance(measure, RankMeasure)
    return replace(measure, kernel=partial(kernel, rng=checks.generator(rng)))


def _distance(x: Data, y: Data, unbiased: bool, workers: int | None) -> list[float]:
    measure = MEASURES["dcor_squared_unbiased" if unbiased else "dcor"]
    x_values, y_values = _complete(measure, {"x": x, "y": y})
    runner = _DEFAULT_RUNNER if workers is None else Runner(workers)
    moments = distance_moments(Sample(x_values), Sample(y_values), None, bool(unbiased), runner)
    return [moments.item(0), moments.item(1)]


def dcor(x: Data, y: Data, *, workers: int | None = None) -> float:
    """Distance correlation (Székely, Rizzo and Bakirov 2007), from 0 to 1.

    It is 0 in the population only under independence, but the V-statistic is biased upward:
    about 0.11 for 250 independent normal points.

    Parameters
    ----------
    x, y : Series, DataFrame or array_like
        Series, or tables with a row an observation. Two series take O(n log n) time, tables O(n²).
    workers : int, optional
        Threads for tables and for sorting long series; by default all usable cores.

    Examples
    --------
    >>> round(qd.dcor([-1, 0, 1], [1, 0, 1]), 4)
    0.5623
    """
    return math.sqrt(_distance(x, y, False, workers)[0])


def dcov(x: Data, y: Data, *, workers: int | None = None) -> float:
    """Distance covariance: the square root of the V-statistic. Inputs are as for `dcor`.

    Examples
    --------
    >>> round(qd.dcov([-1, 0, 1], [1, 0, 1]), 4)
    0.3143
    """
    return _distance(x, y, False, workers)[1]


def dcor_squared(x: Data, y: Data, *, unbiased: bool = False, workers: int | None = None) -> float:
    """Squared distance correlation. Inputs are as for `dcor`.

    With `unbiased`, distances are U-centred (Székely and Rizzo 2014): the result is near 0 under
    independence, may be negative, and needs four points.

    Examples
    --------
    >>> round(qd.dcor_squared([1, 2, 3, 4, 5, 6, 7], [3, 1, 4, 7, 5, 2, 6], unbiased=True), 4)
    -0.0179
    """
    return _distance(x, y, unbiased, workers)[0]


def dcov_squared(x: Data, y: Data, *, unbiased: bool = False, workers: int | None = None) -> float:
    """Squared distance covariance. Options are as for `dcor_squared`.

    Examples
    --------
    >>> round(qd.dcov_squared([-1, 0, 1], [1, 0, 1]) * 81, 6)
    8.0
    """
    root = _distance(x, y, unbiased, workers)[1]
    return root * abs(root)


def partial_dcor(x: Data, y: Data, control: Data, *, workers: int | None = None) -> float:
    """Partial distance correlation of x and y given `control` (Székely and Rizzo 2014).

    It is on the scale of the unbiased dCor², and NaN if `control` accounts for all of x or y.
    Zero does not mean conditional independence. Inputs are as for `dcor`.

    Examples
    --------
    >>> x, y, z = [1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 7, 9], [5, 1, 1, 4, 2, 3]
    >>> round(qd.partial_dcor(x, y, z), 4)
    0.7629
    """
    measure, runner = MEASURES["dcor_squared_unbiased"], Runner(workers)
    a, b, c = _complete(measure, {"x": x, "y": y, "control": control})
    xy, xz, yz = (measure.value(*pair, runner) for pair in ((a, b), (a, c), (b, c)))
    if max(abs(xz), abs(yz)) > 1 - 1e-12:
        return math.nan
    return (xy - xz * yz) / math.sqrt((1 - xz * xz) * (1 - yz * yz))


def xi(x: Data, y: Data, *, ties: str = "average", rng: Any = None) -> float:
    """Chatterjee's xi (2021): how far y is a function of x. It is not symmetric.

    Parameters
    ----------
    x, y : Series or array_like
    ties : {"average", "random"}
        For tied x: the exact mean over all orders of the ties, which ignores row order and needs
        no seed, or one random order as in the paper.
    rng : int or Generator, optional
        The source of that random order.

    Returns
    -------
    float
        Below 1, and possibly negative. 0 for constant x and NaN for constant y.

    Examples
    --------
    >>> x = np.arange(-4, 5)
    >>> qd.xi(x, (x + 0.1) ** 2), round(qd.xi((x + 0.1) ** 2, x), 4)
    (0.4375, -0.35)
    """
    if checks.choice("ties", ties, ("average", "random")) == "random":
        return _value(_with_random_ties("xi", table.xi_with_random_ties, rng), x, y)
    if rng is not None:
        raise ValueError('rng would be ignored: only ties="random" uses it')
    return _value(MEASURES["xi"], x, y)


def tau_star(x: Data, y: Data, *, normalize: bool = False) -> float:
    """Bergsma and Dassios's t* (2014), exact with ties, in O(n log n) time.

    It is 0 in the population only under independence, and 2/3 for strictly monotone data without
    ties. `normalize` divides by ``sqrt(tau_star(x, x) * tau_star(y, y))``.

    Examples
    --------
    >>> z = [0.1, 0.2, 0.3, 0.7]
    >>> round(qd.tau_star(z, z), 4), qd.tau_star(z, z, normalize=True)
    (0.6667, 1.0)
    """
    return _value(MEASURES["tau_star_normalized" if normalize else "tau_star"], x, y)


def hoeffding_d(x: Data, y: Data, *, rng: Any = 0) -> float:
    """Hoeffding's D (1948), at most 1/30. Ties are broken at random, from `rng`.

    Examples
    --------
    >>> round(30 * qd.hoeffding_d([1, 2, 3, 4, 5], [2, 4, 8, 16, 32]), 6)
    1.0
    """
    return _value(_with_random_ties("hoeffding_d", table.hoeffding_d, rng), x, y)


def bkr_r(x: Data, y: Data, *, rng: Any = 0) -> float:
    """Blum, Kiefer and Rosenblatt's R (1961), at most 1/90. Ties are broken as in `hoeffding_d`.

    Examples
    --------
    >>> round(90 * qd.bkr_r([1, 2, 3, 4, 5, 6], [2, 4, 8, 16, 32, 64]), 6)
    1.0
    """
    return _value(_with_random_ties("bkr_r", table.bkr_r, rng), x, y)


def pearson(x: Data, y: Data) -> float:
    """Pearson's correlation; NaN if either series is constant.

    Examples
    --------
    >>> qd.pearson([-1, 0, 1], [1, 0, 1])
    0.0
    """
    return _value(MEASURES["pearson"], x, y)


def spearman(x: Data, y: Data) -> float:
    """Spearman's rank correlation, with mid-ranks for ties; NaN if either series is constant.

    Examples
    --------
    >>> qd.spearman([1, 2, 3], [1, 5, 2])
    0.5
    """
    return _value(MEASURES["spearman"], x, y)


def kendall(x: Data, y: Data) -> float:
    """Kendall's tau-b; NaN if either series is constant.

    Examples
    --------
    >>> round(qd.kendall([1, 2, 3], [1, 5, 2]), 4)
    0.3333
    """
    return _value(MEASURES["kendall"], x, y)
