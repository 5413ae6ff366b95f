import pytest

from benchmarks.calibration import nonlinearity
from benchmarks.calibration.harness import rates
from tests.support import assert_holds_its_level

EVERYTHING = ("any", "curve", "spread", "headline")


@pytest.mark.parametrize(
    ("pair", "n", "rows"),
    [
        ("Line + skewed noise", 250, EVERYTHING),
        ("Independent, 50% zeros", 250, EVERYTHING),
        ("Shared volatility", 500, ("curve", "downside")),
        ("x² + noise", 250, ("spread",)),
    ],
)
def test_each_row_holds_its_level(pair, n, rows):
    assert_holds_its_level(nonlinearity.rejected, pair, n, rows)


def test_windows_hold_their_level_under_a_constant_slope():
    assert_holds_its_level(nonlinearity.any_window, "Line + GARCH noise", 250)


def test_a_jump_in_the_slope_is_not_more_than_a_line():
    assert_holds_its_level(nonlinearity.moving_slope, "GARCH", "jumps from 2 to 3", 250)


@pytest.mark.parametrize(
    ("pair", "row"),
    [("x + 0.4 abs(x) + noise", "curve"), ("t(4) pair", "spread"), ("Clayton pair", "downside")],
)
def test_each_kind_is_found(pair, row):
    assert rates(nonlinearity.rejected, 30, pair, 1_000, (row,)) >= 85
