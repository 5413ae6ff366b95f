import inspect
import warnings

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import qdep as qd
from benchmarks.calibration.nonlinearity import PAIRS
from tests.support import ROOT, close, daily, every_measure

QUICK = {"n_resamples": 99, "rng": 0}
X, NOISE, MARKET = map(daily, np.random.default_rng(0).standard_normal((3, 800)))
Y = NOISE + X * (np.arange(800) >= 400)


def run(x=X, y=Y, **options):
    return qd.rolling_report(x, y, **{"window": 100} | QUICK | options)


def sentences(report):
    return report._sections()[1:4]


def test_it_takes_the_options_of_rolling_test():
    own, other = (inspect.signature(f).parameters for f in (qd.rolling_report, qd.rolling_test))
    assert own == other


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"window": "140D", "step": 7, "lag": 1},
        {"window": "expanding", "min_periods": 10, "step": 3, "measure": "spearman"},
        {"null": "block_permutation", "block_size": 20, "alpha": 0.1, "control": MARKET},
    ],
)
def test_the_table_starts_with_that_of_rolling_test(options):
    report = run(**options)
    alone = qd.rolling_test(X, Y, **{"window": 100} | QUICK | options)
    pd.testing.assert_frame_equal(report.to_frame().iloc[:, :5], alone.to_frame(), check_exact=True)
    pd.testing.assert_frame_equal(report.stretches(), alone.stretches())
    assert report.pvalue == report.independence.pvalue == alone.pvalue
    report.plot(Figure()).figure.draw_without_rendering()


def test_each_part_is_what_its_own_function_gives():
    report, band = run(), qd.rolling(X, Y, window=100, interval=0.95)
    frame, change = report.to_frame(), qd.change_test(X, Y, **QUICK)
    missed = qd.nonlinearity_test(X, Y, window=100, **QUICK).to_frame()
    pd.testing.assert_frame_equal(report.change.to_frame(), change.to_frame())
    pd.testing.assert_frame_equal(report.nonlinearity.to_frame(), missed)
    assert frame[["low", "high"]].to_numpy() == close(band[["dcor_low", "dcor_high"]].to_numpy())
    assert frame["nonlinearity"].dropna().equals(missed["statistic"])
    (first,) = change.breaks
    assert frame["regime"].equals(pd.Series(frame.index >= first, frame.index, int))
    assert frame["regime_statistic"].unique().tolist() == change.to_frame()["statistic"].tolist()


def test_without_a_seed_one_is_drawn_for_all_parts():
    first = run(rng=None)
    pd.testing.assert_frame_equal(first.to_frame(), run(rng=first.rng).to_frame())


def test_the_three_sentences_after_a_change_of_slope():
    report = run()
    level, change, missed = sentences(report)
    assert f"strongly dependent since about {report.change.breaks[0].date()}" in level
    assert f"dCor is {report.change.to_frame()['statistic'].iloc[-1]:.2f} (95% interval" in level
    assert "changed once" in change
    assert missed.startswith("No window shows more")


def test_the_three_sentences_for_independent_series():
    level, change, missed = sentences(run(X, NOISE))
    assert "no clear dependence" in level
    assert change.startswith("No change")
    assert missed.startswith("No window shows more")


def test_the_yen_and_the_australian_dollar():
    returns = qd.returns(qd.read_prices(ROOT / "data/ecb_euro_rates.csv")[["JPY", "AUD"]])
    report = run(returns["JPY"], returns["AUD"], window=250, step=25, n_resamples=199)
    frame, regimes = report.to_frame(), report.change.to_frame()
    assert regimes["pearson"][frame.loc["2008", "regime"].iloc[0]] < -0.3
    assert regimes["pearson"][frame.loc["2004", "regime"].iloc[0]] > 0.3
    above = frame["nonlinearity"] > frame["nonlinearity_path_threshold"]
    assert {2008, 2020, 2024} <= set(frame.index[above].year)
    assert above.mean() < 0.2


@pytest.mark.parametrize(
    ("n", "window", "missing", "reason"),
    [
        (100, 50, ["change"], "120 pairs, and there are 100"),
        (300, 10, ["nonlinearity"], "windows of at least 20"),
        (25, 10, ["change", "nonlinearity"], "windows of at least 20"),
    ],
)
def test_a_short_sample_gives_the_other_parts(n, window, missing, reason):
    report = run(X[:n], (X + NOISE)[:n], window=window)
    assert [part for part in ("change", "nonlinearity") if getattr(report, part) is None] == missing
    assert reason in " ".join(sentences(report))
    assert report.to_frame().columns.equals(run().to_frame().columns)
    assert len(report.plot(Figure()).figure.axes) == (1 if "nonlinearity" in missing else 2)


def test_a_constant_series_is_named():
    report = run(X, (0 * X).rename("peg"))
    assert report.change is report.nonlinearity is None
    assert "peg is constant" in sentences(report)[1]
    report.plot(Figure())


def test_a_few_days_of_bars_warn_once_and_still_test_the_shape():
    x, y = PAIRS["Line on intraday bars"](np.random.default_rng(0), 26 * 15)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        report = run(x, y + 2 * abs(x))
    assert [one.category for one in caught] == [qd.ShortSampleWarning]
    assert report.nonlinearity.pvalue <= 0.05
    assert "too few distinct resamples for that test" in " ".join(report.summary().split())
    report.plot(Figure()).figure.draw_without_rendering()


@every_measure
def test_every_measure(measure):
    report = run(X[400:600], Y[400:600], measure=measure, step=20, n_resamples=19)
    assert "dependent" in sentences(report)[0]
    assert report.change.measure == measure


def test_the_figure_shades_each_stretch_of_nonlinearity():
    y = X + NOISE + 2 * abs(X) * (np.arange(800) // 100 == 5)
    report = run(X.rename(r"$SPX \nope$"), y)
    figure = report.plot(Figure()).figure
    figure.draw_without_rendering()
    (shading,) = figure.axes[1].collections
    assert len(shading.get_paths()) == len(report.nonlinearity.stretches()) > 0
    ax = Figure().subplots()
    assert report.plot(ax) is ax
