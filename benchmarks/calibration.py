"""How often each test rejects at a nominal 5%, with and without a real effect. Seeded.

python -m benchmarks.calibration              every section
python -m benchmarks.calibration size power   only those
"""

import sys
import warnings
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import qdep as qd
from benchmarks import trials
from benchmarks.processes import PROCESSES
from benchmarks.tables import heading, row
from qdep.nulls.schemes import SCHEMES

SERIES = [*PROCESSES, "real eras"]
# The block rule was picked on these; the other series confirm it in the size section.
TUNING_SERIES = ["AR(0.5)", "AR(0.95)", "abs GARCH"]


def _run(trial, arguments, keywords, number):
    # Sizes of moves are positive, and short stretches of them can pass for prices.
    warnings.simplefilter("ignore", qd.PriceLevelWarning)
    seed = zlib.crc32(repr((trial.__name__, arguments, keywords)).encode())
    return trial(np.random.default_rng([seed, number]), *arguments, **keywords)


def rates(trial, runs, *arguments, mapper=map, **keywords):
    """The percentage of runs in which each of the trial's tests rejected."""
    return 100 * np.mean(list(mapper(partial(_run, trial, arguments, keywords), range(runs))), 0)


def line(mapper, labels, trial, runs, *arguments, **keywords):
    """A row of rates, with the largest standard error among them."""
    cells = np.atleast_1d(rates(trial, runs, *arguments, mapper=mapper, **keywords))
    error = np.sqrt(np.max(cells * (100 - cells)) / runs)
    texts = (" / ".join(f"{rate:.1f}" for rate in np.atleast_1d(cell)) for cell in cells)
    row(*labels, *texts, f"{runs:,}", f"{error:.1f}")


def columns(*names):
    heading(*names, "Runs", "s.e. ≤")


def size(show):
    for n, runs in (250, 2_000), (1_000, 2_000), (5_000, 400):
        columns(f"n = {n:,}", *SCHEMES)
        for process in SERIES:
            show([process], trials.size, runs, process, n)


def blocks(show):
    columns("Series", "n", *(f"{factor}x" for factor in trials.FACTORS))
    for process in TUNING_SERIES:
        for n in (1_000, 2_500):
            show([process, f"{n:,}"], trials.block_factor, 2_000, process, n)


def power(show):
    columns("Dependence", "n", *SCHEMES)
    for kind in ("linear", "magnitude", "variance only"):
        for n, runs in (250, 2_000), (1_000, 2_000), (5_000, 200):
            show([kind, f"{n:,}"], trials.power, runs, kind, n)
    columns("n", "xi", "tau-star", "D", "R")
    for n in (100, 1_000, 10_000):
        show([f"{n:,}"], trials.local_power, 2_000, n)


def rolling(show):
    columns("Series", "n", "Count", "Time span", "Expanding")
    for process in SERIES:
        for n in (250, 1_000):
            show([process, f"{n:,}"], trials.whole_path, 2_000, process, n)
    show(
        ["Power: y + 0.25 x in the later half", "1,000"],
        trials.whole_path,
        500,
        "i.i.d. t",
        1_000,
        0.25,
    )


def intraday(show):
    columns("Bars", *SCHEMES, "Whole path", "period=1")
    show(["Complete"], trials.intraday, 2_000)
    show(["Two half-days, 1% missing"], trials.intraday, 2_000, ragged=True)
    show(["The same, in UTC over a clock change"], trials.intraday, 2_000, ragged=True, zone="UTC")


def peers(show):
    columns("Series, n = 250", "qdep dCor", "hyppo DcorrX", "qdep xi", "SciPy xi")
    for process in ("i.i.d. t", "AR(0.95)", "abs GARCH", "21-day overlap"):
        show([process], trials.peers, 300, process, 250)


def lags(show):
    columns("`lag_profile`", "Rate")
    for process in ("GARCH", "AR(0.95)", "abs stoch. vol."):
        show([f"Any of 41 lags: {process}, n = 500"], trials.any_lag, 1_000, process, 500)
    for measure in ("xi", "tau_star"):
        show(
            [f"Any of 41 lags: AR(0.95), {measure}"], trials.any_lag, 500, "AR(0.95)", 500, measure
        )
    show(["Any other lag beside a same-day correlation of 0.7"], trials.other_lag, 1_000, 500)
    show(["Any of 20 own lags: i.i.d. t, n = 500"], trials.any_own_lag, 1_000, 500)
    for same_day in (0, 0.8):
        label = f"Power: correlation 0.25 at lag 3, {same_day} at lag 0, n = 500"
        show([label], trials.lead_found, 200, 500, same_day)


def screens(show):
    columns("`screen`, n = 1,000", "Rate")
    for kind, label in (
        ("persistent", "10 AR(0.95) features, abs GARCH target"),
        ("staggered", "10 such features, staggered"),
        ("own lags", "10 lags of the target"),
        ("momentum", "21, 63, 126 and 250-day momentum of an i.i.d. target"),
        ("GARCH momentum", "the same of a GARCH target"),
    ):
        show([f"Any of {label}"], trials.any_feature, 1_000, kind, 1_000)
    for kind, label in ("others", "100 features"), ("own lags", "60 lags of the target"):
        show([f"Power: correlation 0.2 in one of {label}"], trials.feature_found, 100, kind, 1_000)


def pairs(show):
    columns("`pairwise_test`, n = 1,000", "Rate")
    for process in ("GARCH", "AR(0.95)", "abs GARCH"):
        for staggered in (False, True):
            label = f"Any of 15 pairs: {process}" + ", staggered" * staggered
            show([label], trials.any_pair, 1_000, process, 1_000, staggered)


def magnitude(show):
    columns("Size row, n = 2,000", "Same-day correlation", "`pvalue`", "`pvalue_nearby`")
    for kind, label in ("shared", "Shared volatility alone"), ("planted", "Planted response"):
        for same_day in (0, 0.5):
            show([label, same_day], trials.nearby, 1_000, kind, same_day)
    show(["One series against itself", ""], trials.nearby, 1_000, "itself")
    columns("y is noise plus", "x, n = 1,000", "size", "sign", "spread")
    for response in ("abs(x)", "x", "nothing"):
        for moves in ("normal", "skewed", "50% zeros"):
            show([response, moves], trials.named_effects, 300, moves, response)


SECTIONS = [size, blocks, power, rolling, intraday, peers, lags, screens, pairs, magnitude]


def main(*wanted):
    by_name = {section.__name__: section for section in SECTIONS}
    with ProcessPoolExecutor() as pool:
        for name in wanted or by_name:
            print(f"\n## {name}")
            by_name[name](partial(line, partial(pool.map, chunksize=10)))


if __name__ == "__main__":
    main(*sys.argv[1:])
