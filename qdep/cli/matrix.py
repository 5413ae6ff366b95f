"""The command on all pairs: one matrix, a test of each pair, or their mean through time."""

from functools import partial

import pandas as pd

import qdep
from qdep.alignment import padding_note
from qdep.cli.inputs import Given, refuse_ignored
from qdep.cli.report import Report
from qdep.cli.study import Study
from qdep.measures.measure import Measure
from qdep.measures.table import MEASURES
from qdep.wording import counted, label_text, listing, option

_OF_THE_TEST = ("adjust", "null", "n_resamples", "block_size", "period", "alpha", "rng")
_MOST_SERIES_SHOWN = 12


class Matrix(Study):
    def report(self, returns: pd.DataFrame, settings: Given) -> Report:
        if "window" not in settings:
            refuse_ignored(settings, ("step", "min_periods"), f"without {option('window')}")
        if settings.pop("test", False):
            refuse_ignored(settings, ("window",), f"with {option('test')}")
            return self.call(returns, **settings)
        refuse_ignored(settings, _OF_THE_TEST, f"without {option('test')}")
        measure = MEASURES[settings.pop("measure", self.defaults["measure"])]
        report = (_through_time if "window" in settings else _whole)(returns, measure, settings)
        if caution := padding_note(returns.index, returns.to_numpy()):
            return report._replace(summary=f"{caution}\n{report.summary}")
        return report


def _whole(returns: pd.DataFrame, measure: Measure, settings: Given) -> Report:
    table = qdep.pairwise(returns, measure=measure.name, **settings)
    summary = (
        f"Each row against each column{_controlling(settings)}: {measure.estimator}.\n"
        f"{_as_text(table)}\nAdd --test for p-values."
    )
    plot = partial(qdep.plot_matrix, table, label=measure.label)
    return Report(summary, table.rename_axis("x"), {"measure": measure.name}, plot)


def _through_time(returns: pd.DataFrame, measure: Measure, settings: Given) -> Report:
    means = qdep.mean_pairwise(returns, measures=[measure.name, "pearson"], **settings)
    path = means[measure.name].dropna()
    if path.empty:
        raise ValueError(f"no pair of series has a full {option('window', settings['window'])}")
    # Steps are counted back from the last row, so one this long gives only the last window.
    last_only: Given = settings | {"step": len(returns)}
    ((date, latest),) = qdep.pairwise_windows(returns, measure=measure.name, **last_only)
    title = f"Mean {measure.label} over the pairs of {returns.shape[1]:,} series"
    title += _controlling(settings)
    lines = [
        f"{title}: {path.iloc[-1]:.3f} in the window ending {label_text(path.index[-1])}.",
        f"Over {counted(len(path), 'window')} ({option('window', settings['window'])}), it was "
        f"lowest at {path.min():.3f} on {label_text(path.idxmin())}, and highest at "
        f"{path.max():.3f} on {label_text(path.idxmax())}.",
        f"Estimator: {measure.estimator}.",
    ]
    if len(latest) <= _MOST_SERIES_SHOWN:
        lines += [f"Each row against each column, on {label_text(date)}:", _as_text(latest)]
    facts = {"measure": measure.name, "latest": latest.rename_axis("x")}
    return Report("\n".join(lines), means, facts, partial(qdep.plot_rolling, means, title=title))


def _controlling(settings: Given) -> str:
    parts = settings.get("control", [])
    names = ["each one's past" if isinstance(part, str) else part.name for part in parts]
    return f", controlling for {listing(names)}" if names else ""


def _as_text(table: pd.DataFrame) -> str:
    return table.to_string(float_format="{:.3g}".format)
