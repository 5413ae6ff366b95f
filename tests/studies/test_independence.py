import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import qdep as qd
from tests.support import FUNCTIONS, close, daily, every_measure, every_null, noise


@every_measure
@pytest.mark.parametrize("decimals", [0, 12])
def test_a_short_sample_uses_every_shift_once(measure, decimals):
    x, y = noise(40, decimals=decimals)
    values = np.array([FUNCTIONS[measure](x, np.roll(y, k)) for k in range(40)])
    result = qd.independence_test(x, y, measure=measure)
    assert result.statistic == close(values[0])
    if measure in ("pearson", "spearman", "kendall"):
        values = abs(values)
    assert sorted(result.null_distribution) == close(sorted(values[1:]))
    assert result.pvalue == close(np.mean(values >= values[0] - 1e-12))
    assert (result.n_resamples, result.min_pvalue) == (39, 1 / 40)


@every_null
def test_compare_shares_its_resamples_with_each_single_test(null):
    x, y = noise(300, decimals=1)
    options = {"null": null, "n_resamples": 39, "rng": 5}
    table = qd.compare(x, y, **options)
    assert list(table.index) == list(FUNCTIONS)
    for measure, row in table.iterrows():
        result = qd.independence_test(x, y, measure=measure, **options)
        assert (row.statistic, row.pvalue) == (result.statistic, result.pvalue)
    assert (qd.compare(x, y - 3 * x, **options)["pvalue"] <= 0.05).all()


@every_null
def test_a_seed_gives_one_result_for_any_workers(null):
    x, y = noise(3000)
    options = {"null": null, "n_resamples": 199}
    first = qd.independence_test(x, y, workers=1, **options)
    again = qd.independence_test(x, y, workers=3, rng=first.rng, **options)
    other = qd.independence_test(x, y, **options)
    assert np.array_equal(first.null_distribution, again.null_distribution)
    assert not np.array_equal(first.null_distribution, other.null_distribution)


def test_a_generator_is_used_as_in_scipy_and_recorded():
    x, y = noise(100)
    generator = np.random.default_rng(3)
    first, second = (qd.independence_test(x, y, null="iid", rng=generator) for _ in range(2))
    assert first.pvalue != second.pvalue
    for rng in (3, first.rng, first.rng):
        assert qd.independence_test(x, y, null="iid", rng=rng).pvalue == first.pvalue


@every_null
def test_constants_have_p_of_one_or_nan(null):
    table = qd.compare(np.full(30, 1.1), noise(30)[0], null=null)
    assert list(table["pvalue"]) == close([1, 1, 1, 1, np.nan, 1, 1, np.nan, np.nan, np.nan])
    assert qd.independence_test(noise(30)[0], np.full(30, 1.1), null=null).pvalue == 1


def test_vectors_are_shifted_by_whole_rows():
    x, y = noise(25, 2).T, noise(25, 3, seed=1).T
    expected = [qd.dcor(x, np.roll(y, k, axis=0)) for k in range(1, 25)]
    assert sorted(qd.independence_test(x, y).null_distribution) == close(sorted(expected))
    assert qd.independence_test(x, x**2, null="stationary", rng=0).pvalue < 0.05


def test_the_result_is_frozen_and_says_what_was_done():
    x, y = daily(noise(200)[0], "<b>a</b>"), daily(noise(200)[1], "oil")
    result = qd.independence_test(x, y, null="stationary", block_size=12, n_resamples=99, rng=7)
    words = " ".join(result.summary().split())
    for part in ("V-statistic", "independent", "stationary bootstrap of oil", "block size 12"):
        assert part in words
    assert "rng=7. The smallest possible p-value is 0.01" in words
    assert "<b>a" not in result._repr_html_()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result) == result.summary()
    assert result.to_frame().loc["dcor", "pvalue"] == result.pvalue
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.pvalue = 0


def test_a_test_that_cannot_reject_warns_with_the_remedy():
    with pytest.warns(qd.ShortSampleWarning, match="12 pairs are too few: use more data"):
        qd.independence_test(*noise(12))
    with pytest.warns(qd.ShortSampleWarning, match="raise n_resamples to at least 99"):
        qd.independence_test(*noise(500), n_resamples=50, alpha=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "mic"}, "measure must be one of 'dcor'"),
        ({"null": "auto"}, "null must be one of 'shift'"),
        ({"block_size": 5}, 'block_size would be ignored by null="shift"'),
        ({"null": "iid", "block_size": 5}, "would be ignored"),
        ({"null": "moving_block", "block_size": 100}, "at most 50 here, not 100"),
        ({"null": "stationary", "block_size": 0}, "at least 1"),
        ({"n_resamples": 0}, "n_resamples must be at least 1"),
        ({"n_resamples": 10**9}, "n_resamples must be at most"),
        ({"alpha": 5}, "strictly between 0 and 1"),
        ({"lag": 0.5}, "lag must be an integer"),
        ({"lag": 100}, "have 0"),
        ({"rng": "seed"}, "rng must be"),
        ({"period": "M"}, "period must be one of"),
        ({"period": "D"}, "index of dates"),
        ({"period": 100}, "within one period"),
        ({"null": "asymptotic"}, "measure must be one of 'xi'"),
        ({"null": "asymptotic", "measure": "xi", "rng": 0}, "rng would be ignored"),
        ({"null": "asymptotic", "measure": "xi", "n_resamples": 9}, "n_resamples would be ignored"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        qd.independence_test(*noise(100), **options)


def test_the_rng_that_compare_records_repeats_it_and_can_be_saved(tmp_path):
    x, y = noise(200)
    first = qd.compare(x, y, measures="xi", n_resamples=99, rng=np.random.default_rng(1))
    first.to_parquet(tmp_path / "table.parquet")
    for rng in (first.attrs["rng"], pd.read_parquet(tmp_path / "table.parquet").attrs["rng"]) * 2:
        pd.testing.assert_frame_equal(
            qd.compare(x, y, measures="xi", n_resamples=99, rng=rng), first
        )
