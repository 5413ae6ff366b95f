"""A quick form of the calibration study of intervals and of the test of change."""

import numpy as np
import pytest

from benchmarks.calibration import changes, intervals
from benchmarks.calibration.harness import rates
from tests.support import assert_holds_its_level


@pytest.mark.parametrize(("process", "rho"), [("GARCH", 0.7), ("30% zeros", 0.15)])
def test_intervals_miss_no_more_often_than_they_should(process, rho):
    def misses(rng):
        measures = ("dcor", "tau_star", "pearson")
        return np.logical_not(intervals.covers(rng, process, rho, 500, measures, 200_000))

    assert_holds_its_level(misses)


@pytest.mark.parametrize("process", ["Shared volatility", "Volatility trebles", "AR(0.9)"])
def test_volatility_and_autocorrelation_are_no_change(process):
    assert_holds_its_level(changes.false_alarm, process, 0.7, 250)


def test_a_daily_pattern_is_no_change_and_hides_none():
    assert_holds_its_level(changes.intraday_change, 5, 130, 0)
    assert rates(changes.intraday_change, 20, 5, 390, 0.2) >= 90


def test_changes_are_found_and_dated():
    assert rates(changes.found, 60, "step") >= 80
    assert rates(changes.found, 20, "size") >= 90
    assert rates(changes.dated, 40, (0.1, 0.5, 0.8)) >= 70
