import pytest

from benchmarks.calibration.calendars import after_returns
from tests.support import assert_holds_its_level


@pytest.mark.parametrize("name", ["Daily, both padded", "Daily, 35% chance zeros"])
def test_padding_and_chance_zeros_make_no_dependence(name):
    assert_holds_its_level(after_returns, name)
