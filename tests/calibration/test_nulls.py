"""A quick form of the calibration study of the nulls."""

import numpy as np
import pytest

from benchmarks.calibration import nulls
from benchmarks.calibration.harness import rates
from tests.support import assert_holds_its_level

pytestmark = pytest.mark.filterwarnings("ignore::qdep.PriceLevelWarning")


def test_the_quick_check_fails_a_null_that_rejects_12_percent():
    def rejects(rng, rate):
        return rng.random() < rate

    assert_holds_its_level(rejects, 0.05)
    with pytest.raises(AssertionError):
        assert_holds_its_level(rejects, 0.12)
    with pytest.raises(AssertionError):  # shuffling rejects 12.4% on these
        assert_holds_its_level(nulls.size, "AR(0.5)", 250, ["iid"])


@pytest.mark.parametrize("process", nulls.SERIES)
def test_the_default_null_holds_its_level(process):
    assert_holds_its_level(nulls.size, process, 250, ["shift"])


def test_block_nulls_hold_where_shuffling_fails():
    def sums_overlap(rng, null):
        return nulls.under_each_null(
            *nulls.independent_pair("21-day overlap", rng, 500), rng, [null], ["dcor"]
        )

    for null in ("block_permutation", "moving_block", "circular_block", "stationary"):
        assert_holds_its_level(sums_overlap, null)
    assert rates(sums_overlap, 50, "iid") > 80


def test_the_whole_path_holds_its_level_and_keeps_its_power():
    assert_holds_its_level(nulls.whole_path, "abs GARCH", 120)
    assert rates(nulls.whole_path, 20, "i.i.d. t", 1000, 0.4).min() >= 90


def test_a_shared_intraday_pattern_is_not_dependence():
    def rejects(rng, **period):
        x, y = map(np.abs, nulls.intraday_pair(rng, 40, bars=13, ragged=True, zone="UTC"))
        return nulls.under_each_null(x, y, rng, ["shift"], ["dcor"], **period)

    assert_holds_its_level(rejects)
    assert rates(rejects, 50, period=1) > 40
