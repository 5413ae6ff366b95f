"""A quick form of the calibration study. Bounds allow three standard errors above each target."""

import numpy as np
import pytest

from benchmarks import trials
from benchmarks.calibration import SERIES, rates

pytestmark = pytest.mark.filterwarnings("ignore::qdep.PriceLevelWarning")


def bound(target, runs):
    return target + 3 * np.sqrt(target * (100 - target) / runs)


@pytest.mark.parametrize("process", SERIES)
def test_the_default_null_holds_its_level(process):
    assert rates(trials.size, 200, process, 250, ["shift"]).max() <= bound(6.5, 200)


def test_block_nulls_hold_where_shuffling_fails():
    *blocks, shuffled = rates(trials.size, 200, "AR(0.95)", 250)[1:, 0]
    assert max(blocks) <= bound(9, 200)
    assert shuffled > 80


def test_the_whole_path_holds_its_level_and_keeps_its_power():
    assert rates(trials.whole_path, 150, "abs GARCH", 250).max() <= bound(6.5, 150)
    assert rates(trials.whole_path, 20, "i.i.d. t", 1000, 0.4).min() >= 90


def test_a_shared_intraday_pattern_is_not_dependence():
    *by_default, ignoring_it = rates(trials.intraday, 40, ragged=True, zone="UTC")
    assert max(by_default) <= bound(7, 40)
    assert ignoring_it > 60


@pytest.mark.parametrize(
    ("trial", "arguments"),
    [
        (trials.any_lag, ("AR(0.95)", 300)),
        (trials.any_own_lag, (300,)),
        (trials.any_feature, ("staggered", 400)),
        (trials.any_pair, ("abs GARCH", 400, True)),
    ],
)
def test_families_hold_their_level(trial, arguments):
    assert rates(trial, 80, *arguments) <= bound(7, 80)


def test_nearby_tells_a_response_from_shared_volatility():
    independence, nearby = rates(trials.nearby, 40, "shared")
    assert nearby <= bound(10, 40) < independence
    assert rates(trials.nearby, 40, "planted")[1] >= 100 - bound(20, 40)
