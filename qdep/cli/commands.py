"""The table of commands."""

import qdep
from qdep.cli.inspection import Inspect
from qdep.cli.matrix import Matrix
from qdep.cli.study import Change, Lags, Screen, Study

Command = Study | Inspect

COMMANDS: dict[str, Command] = {
    "rolling": Study(
        "how dependent two series are, whether that changed, and what Pearson misses",
        qdep.rolling_report,
    ),
    "change": Change(
        "whether the dependence of two series changed, and when",
        qdep.change_test,
        more_options=("window",),
    ),
    "nonlinear": Study("what a straight line misses between two series", qdep.nonlinearity_test),
    "test": Study(
        "test two series for independence", qdep.independence_test, more_nulls=("asymptotic",)
    ),
    "response": Study("the second series' response to moves in the first", qdep.magnitude_response),
    "lags": Lags(
        "dependence by lag, of two series or one on its past",
        qdep.lag_profile,
        series="one or two",
        more_nulls=("auto",),
    ),
    "screen": Screen(
        "which series tell something of a target's future",
        qdep.screen,
        series="at least two",
        more_nulls=("auto",),
        more_options=("target",),
    ),
    "matrix": Matrix(
        "a measure for every pair of series",
        qdep.pairwise_test,
        series="at least two",
        more_options=("test", "window", "step", "min_periods", "control"),
    ),
    "inspect": Inspect(),
}
