"""Nonlinear dependence between financial return series."""

from qdep.checks import (
    CalendarWarning,
    PriceLevelWarning,
    QdepWarning,
    ShortSampleWarning,
    SplitWarning,
)
from qdep.measures.centring import double_center, u_center
from qdep.measures.gaussian import gaussian_dcor
from qdep.measures.scalars import (
    bkr_r,
    dcor,
    dcor_squared,
    dcov,
    dcov_squared,
    hoeffding_d,
    kendall,
    partial_dcor,
    pearson,
    spearman,
    tau_star,
    xi,
)
from qdep.plots import plot_matrix, plot_rolling
from qdep.prices.reader import inspect_prices, read_prices
from qdep.prices.returns import returns
from qdep.prices.samples import load_markets
from qdep.prices.volatility import devolatilize
from qdep.studies.change import change_test
from qdep.studies.change_results import ChangeResult, DifferenceResult
from qdep.studies.confidence import IntervalResult, confidence_interval
from qdep.studies.independence import IndependenceResult, compare, independence_test
from qdep.studies.lags import LagResult, lag_profile
from qdep.studies.magnitude import MagnitudeResult, magnitude_response
from qdep.studies.matrices import mean_pairwise, pairwise, pairwise_windows
from qdep.studies.nonlinearity import nonlinearity_test
from qdep.studies.nonlinearity_result import NonlinearityResult
from qdep.studies.pairwise_significance import PairwiseResult, pairwise_test
from qdep.studies.report import rolling_report
from qdep.studies.report_result import RollingReport
from qdep.studies.residuals import residualize
from qdep.studies.rolling import rolling
from qdep.studies.rolling_nonlinearity import RollingNonlinearityResult
from qdep.studies.rolling_significance import RollingResult, rolling_test
from qdep.studies.screen import ScreenResult, screen

__version__ = "0.2.0"

__all__ = [
    "CalendarWarning",
    "ChangeResult",
    "DifferenceResult",
    "IndependenceResult",
    "IntervalResult",
    "LagResult",
    "MagnitudeResult",
    "NonlinearityResult",
    "PairwiseResult",
    "PriceLevelWarning",
    "QdepWarning",
    "RollingNonlinearityResult",
    "RollingReport",
    "RollingResult",
    "ScreenResult",
    "ShortSampleWarning",
    "SplitWarning",
    "bkr_r",
    "change_test",
    "compare",
    "confidence_interval",
    "dcor",
    "dcor_squared",
    "dcov",
    "dcov_squared",
    "devolatilize",
    "double_center",
    "gaussian_dcor",
    "hoeffding_d",
    "independence_test",
    "inspect_prices",
    "kendall",
    "lag_profile",
    "load_markets",
    "magnitude_response",
    "mean_pairwise",
    "nonlinearity_test",
    "pairwise",
    "pairwise_test",
    "pairwise_windows",
    "partial_dcor",
    "pearson",
    "plot_matrix",
    "plot_rolling",
    "read_prices",
    "residualize",
    "returns",
    "rolling",
    "rolling_report",
    "rolling_test",
    "screen",
    "spearman",
    "tau_star",
    "u_center",
    "xi",
]
