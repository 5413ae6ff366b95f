"""Feature selection by dependence, for scikit-learn.

As everywhere in scikit-learn, row t of X pairs with row t of y. To select features that foretell
a later return, shift y back before you pass it.
"""

from typing import Any, Self

import numpy as np
import pandas as pd

from qdep import checks
from qdep.alignment import Array, Data, reads_as_times, require_no_date_column
from qdep.docstrings import with_shared_options
from qdep.engine.family import MIN_PAIRS
from qdep.engine.resample import observe
from qdep.engine.statistics import Pair, Variable
from qdep.jobs import Runner
from qdep.kernels.jit import Floats
from qdep.libraries import importing
from qdep.measures.table import find
from qdep.studies.screen import screen
from qdep.wording import counted, listing

try:
    with importing():
        from sklearn.base import BaseEstimator
        from sklearn.feature_selection import SelectorMixin
        from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data
except ImportError as error:
    raise ImportError(
        "qdep.sklearn needs scikit-learn 1.6 or later; install qdep's extra "
        '"sklearn", or run: pip install "scikit-learn>=1.6"'
    ) from error

__all__ = ["DependenceSelector", "dependence_scores"]

_NUMBERS_WITH_GAPS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
_PVALUES = {"any": "pvalue_adjusted", "direction": "pvalue_direction", "size": "pvalue_size"}


@with_shared_options
def dependence_scores(
    X: Data, y: Data, *, measure: str = "dcor", workers: int | None = None
) -> Floats:
    """Score each feature by its dependence with the target, for ``SelectKBest`` and the like.

    Parameters
    ----------
    X : DataFrame or 2-D array_like
        A column a feature. Each is scored on the rows for which it has a value.
    y : Series or array_like
        Numbers, or the labels of two classes. Rows pair by position, with no lag.
    {measure} {workers}

    Returns
    -------
    ndarray
        ``measure(feature, y)`` for each feature; its absolute value for a measure with a sign.

    See Also
    --------
    DependenceSelector : Keep only the features that pass a test.

    Notes
    -----
    A score is no test. A slow feature scores higher by chance than a fast one, and most features
    that score well against returns only measure volatility. For another measure, pass
    ``functools.partial(dependence_scores, measure="tau_star")``.

    Examples
    --------
    >>> from sklearn.feature_selection import SelectKBest
    >>> from qdep.sklearn import dependence_scores
    >>> X = np.random.default_rng(0).standard_normal((300, 3))
    >>> SelectKBest(dependence_scores, k=1).fit(X, X[:, 1] ** 2).get_support()
    array([False,  True, False])
    """
    chosen, runner = find(measure), Runner(workers, progress=False)
    require_no_date_column("X", X)
    features, target = check_X_y(X, y, ensure_min_samples=chosen.min_nobs, **_NUMBERS_WITH_GAPS)
    goal = Variable(_as_numbers(target))
    pairs = [Pair(measure, Variable(x), goal, 0) for x in np.array(features.T, order="C")]
    return chosen.evidence(observe(pairs, runner))


@with_shared_options
class DependenceSelector(SelectorMixin, BaseEstimator):
    """Keep the features that `qdep.screen` finds related to the target.

    Parameters
    ----------
    related_to : {"any", "direction", "size"}
        Keep the features related to the target in any way, to its direction, or to its size.
        Against returns, "any" keeps mostly measures of volatility; to forecast the returns
        themselves, use "direction". The last two need a target that takes both signs.
    control : str, int, Series, DataFrame, array_like or list of these, optional
        What to take out of the features and the target before the test. A name or a position is
        a column of X, which is then kept without a test. "past" is the target's earlier rows.
        A Series or DataFrame is read on the index of X, so it may span all the folds.
    min_features : int
        Keep at least this many of the tested features, making up the number with the smallest
        p-values. Pass 1 if the next step of a pipeline cannot do without features.
    {measure} {alpha} {adjust}
    null : str
        How the target is rearranged, as in `qdep.screen`.
    {n_resamples} {block_size} {period}
    random_state : int, RandomState, Generator or None
        The source of randomness. It is fixed by default, so that a fit can be repeated.
    {workers}

    Attributes
    ----------
    support_ : ndarray of bool
        For each column of X, whether it is kept.
    scores_ : ndarray
        Each feature's dependence with the target, or NaN if it was not tested.
    pvalues_ : ndarray
        The p-values for `related_to`, adjusted for the number of features.
    result_ : ScreenResult or None
        The whole screen, with its `summary()`. None if there were too few rows to test.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of str
        Their names, if all are strings.

    See Also
    --------
    qdep.screen : The test itself.
    dependence_scores : Rank features without a test.

    Notes
    -----
    Rows pair by position, with no lag. The test allows for serial dependence, so the rows must be
    in time order unless X has an index of dates: cross-validate with ``TimeSeriesSplit``. When
    nothing is related to the target, no feature is kept.

    Examples
    --------
    >>> from qdep.sklearn import DependenceSelector
    >>> a, b, c, noise = np.random.default_rng(0).standard_normal((4, 1000))
    >>> X = pd.DataFrame({"signal": a, "risk": b, "nothing": c})
    >>> y = 0.3 * a + np.exp(b / 2) * noise
    >>> DependenceSelector().fit(X, y).get_feature_names_out()
    array(['signal', 'risk'], dtype=object)
    >>> DependenceSelector(related_to="direction").fit(X, y).get_feature_names_out()
    array(['signal'], dtype=object)
    """

    def __init__(
        self,
        *,
        related_to: str = "any",
        control: Any = None,
        min_features: int = 0,
        measure: str = "tau_star",
        alpha: float = 0.05,
        adjust: str = "max",
        null: str = "auto",
        n_resamples: int = 999,
        block_size: int | None = None,
        period: int | str | None = None,
        random_state: Any = 0,
        workers: int | None = None,
    ) -> None:
        self.related_to = related_to
        self.control = control
        self.min_features = min_features
        self.measure = measure
        self.alpha = alpha
        self.adjust = adjust
        self.null = null
        self.n_resamples = n_resamples
        self.block_size = block_size
        self.period = period
        self.random_state = random_state
        self.workers = workers

    def fit(self, X: Data, y: Data) -> Self:
        """Test each feature against the target.

        Parameters
        ----------
        X : DataFrame or 2-D array_like
            A column a feature. Each is tested on the rows for which it has a value.
        y : Series or array_like
            Numbers, or the labels of two classes.

        Returns
        -------
        DependenceSelector
            This estimator.

        See Also
        --------
        qdep.screen : The test that is run.

        Examples
        --------
        >>> from qdep.sklearn import DependenceSelector
        >>> X = np.random.default_rng(0).standard_normal((200, 2))
        >>> DependenceSelector().fit(X, X[:, 1] ** 2).support_
        array([False,  True])
        """
        column = _PVALUES[checks.choice("related_to", self.related_to, _PVALUES)]
        least = checks.integer("min_features", self.min_features, least=0)
        require_no_date_column("X", X)
        values, labels = validate_data(self, X, y, **_NUMBERS_WITH_GAPS)
        names = getattr(self, "feature_names_in_", None)
        features = pd.DataFrame(values, X.index if isinstance(X, pd.DataFrame) else None, names)
        is_control, controls = _read_controls(self.control, features, isinstance(X, pd.DataFrame))
        if is_control.all():
            raise ValueError("every column of X is a control, which leaves no feature to test")

        self.result_ = None
        self.scores_, self.pvalues_ = np.full((2, self.n_features_in_), np.nan)
        if len(features) < MIN_PAIRS:
            checks.warn(
                f"no feature was tested: that takes {MIN_PAIRS} rows, and X has "
                f"{counted(len(features), 'row')}",
                checks.ShortSampleWarning,
            )
        else:
            target = pd.Series(_as_numbers(labels), name=getattr(y, "name", None))
            self.result_ = self._screen(features.loc[:, ~is_control], target, controls)
            table = self.result_.to_frame()
            if column not in table:
                raise ValueError(
                    f"related_to={self.related_to!r} needs a target that takes both signs, such as "
                    'returns; for classes or a volatility, use related_to="any"'
                )
            self.scores_[~is_control] = find(self.measure).evidence(table["statistic"].to_numpy())
            self.pvalues_[~is_control] = table[column]

        ranking = np.lexsort((-self.scores_, self.pvalues_))
        self.support_ = is_control | (self.pvalues_ <= self.alpha)
        self.support_[ranking[~is_control[ranking]][:least]] = True
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _get_support_mask(self) -> Array:
        check_is_fitted(self, "support_")
        return self.support_

    def _screen(self, features: pd.DataFrame, target: pd.Series, controls: list[Any]) -> Any:
        # Dates put shuffled rows back in order, and show the pattern of an intraday sample.
        dated = reads_as_times(features.index) and features.index.is_unique
        index = features.index if dated else pd.RangeIndex(len(features))
        rng = self.random_state
        return screen(
            features.set_axis(index),
            target.set_axis(index),
            lag=0,
            control=[c if isinstance(c, str) else c.set_axis(index) for c in controls] or None,
            measure=self.measure,
            adjust=self.adjust,
            null=self.null,
            n_resamples=self.n_resamples,
            block_size=self.block_size,
            period=self.period,
            alpha=self.alpha,
            rng=rng.randint(2**31 - 1) if isinstance(rng, np.random.RandomState) else rng,
            workers=self.workers,
            progress=False,
        )


def _as_numbers(target: Array) -> Floats:
    try:
        return target.astype(np.float64)
    except ValueError:
        classes, codes = np.unique(target, return_inverse=True)
    if len(classes) > 2:
        raise ValueError(
            f"y must hold numbers or two classes, not {listing(classes)}; give the classes "
            "numbers in their natural order"
        )
    return codes.astype(np.float64)


def _read_controls(control: Any, features: pd.DataFrame, labelled: bool) -> tuple[Array, list[Any]]:
    """Which columns are controls, and each control: "past", or data with a row for each of X's."""
    is_control, controls = np.zeros(features.shape[1], bool), []
    parts = [] if control is None else control if isinstance(control, list | tuple) else [control]
    for part in parts:
        if isinstance(part, str) and part == "past":
            controls.append(part)
        elif np.ndim(part) == 0:
            position = _position(part, features.columns)
            is_control[position] = True
            controls.append(features.iloc[:, position])
        elif labelled and isinstance(part, pd.Series | pd.DataFrame):
            if not features.index.isin(part.index).any():
                raise ValueError("the control and X have no label of their indexes in common")
            controls.append(
                part if part.index.equals(features.index) else part.reindex(features.index)
            )
        elif len(part) == len(features):
            controls.append(pd.DataFrame(part))
        else:
            raise ValueError(
                f"the control has {len(part):,} rows and X has {len(features):,}; so that it is "
                "split with the folds, make it a column of X and pass its name or position"
            )
    return is_control, controls


def _position(control: Any, columns: pd.Index) -> int:
    if not isinstance(control, str):
        return checks.integer("a control's position", control, least=0, most=len(columns) - 1)
    if control not in columns:
        raise ValueError(
            f'control must be "past", data, or a column of X, and {control!r} is not among '
            f"{listing(columns)}"
        )
    return columns.get_loc(control)
