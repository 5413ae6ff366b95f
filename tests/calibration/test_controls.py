"""A quick form of the calibration study of controls, and of direction."""

import pytest

from benchmarks.calibration import controls, directions
from benchmarks.calibration.harness import rates
from tests.support import assert_holds_its_level

pytestmark = pytest.mark.filterwarnings("ignore::qdep.PriceLevelWarning")


def last_verdict(rng, name, *arguments, **settings):
    trial = getattr(controls, name, None) or getattr(directions, name)
    return trial(rng, *arguments, **settings)[-1]


@pytest.mark.parametrize(
    "trial",
    [
        ("common_factor", "enters by a curve", 300),
        ("common_factor", "drives the spread", 300),
        ("stale_prices", 300),
        ("next_size", 300),
        ("momentum", 400),
    ],
    ids=str,
)
def test_controls_hold_the_level(trial):
    assert_holds_its_level(last_verdict, *trial)


def test_controls_leave_a_planted_response():
    assert rates(controls.next_size, 40, 1_000, planted=True)[1] >= 60


def test_volatility_is_not_taken_for_direction():
    assert_holds_its_level(last_verdict, "awkward_target", "zeros when calm", 200)
