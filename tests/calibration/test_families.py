"""A quick form of the calibration study of lags, features, pairs and responses."""

import pytest

from benchmarks.calibration import families, responses
from benchmarks.calibration.harness import rates
from tests.support import assert_holds_its_level

pytestmark = pytest.mark.filterwarnings("ignore::qdep.PriceLevelWarning")


@pytest.mark.parametrize(
    ("trial", "arguments"),
    [
        (families.any_lag, ("AR(0.95)", 150)),
        (families.any_own_lag, (100,)),
        (families.any_feature, ("staggered", 200, 4)),
        (families.any_pair, ("abs GARCH", 150, True)),
    ],
)
def test_families_hold_their_level(trial, arguments):
    assert_holds_its_level(trial, *arguments)


def test_nearby_tells_a_response_from_shared_volatility():
    def nearby_rejects(rng):
        return responses.nearby(rng, "shared", n=300)[1:]

    assert_holds_its_level(nearby_rejects)
    assert rates(responses.nearby, 20, "shared")[0] == 100
    assert min(rates(responses.nearby, 40, "planted")) >= 80


def test_nearby_keeps_the_daily_pattern_out():
    assert_holds_its_level(responses.intraday_nearby, False, days=20)
