"""A distance for skfolio's hierarchical portfolios, from any symmetric measure."""

from typing import Any, Self

import numpy as np

from qdep.alignment import Data, require_no_date_column
from qdep.docstrings import with_shared_options
from qdep.kernels.jit import Floats
from qdep.libraries import importing
from qdep.measures.measure import Measure
from qdep.measures.table import find
from qdep.studies.matrices import pairwise
from qdep.wording import listing

try:
    with importing():
        from skfolio.distance import BaseDistance
        from sklearn.utils.validation import validate_data
except ImportError as error:
    raise ImportError(
        "qdep.skfolio needs skfolio, with scikit-learn 1.6 or later; install qdep's extra "
        '"skfolio", or run: pip install skfolio "scikit-learn>=1.6"'
    ) from error

__all__ = ["DependenceDistance"]


@with_shared_options
class DependenceDistance(BaseDistance):
    """The distance between assets by their dependence, for skfolio's ``distance_estimator``.

    Parameters
    ----------
    measure : str
        Any measure that `qdep.pairwise` takes, except "xi", which is not symmetric.
    signed : bool, optional
        Whether assets that move against each other are far apart. By default, whether the
        measure has a sign: False for dCor, and True for Pearson, Spearman and Kendall. A measure
        without a sign takes that of Spearman's correlation.
    {workers}

    Attributes
    ----------
    codependence_ : ndarray of shape (n_assets, n_assets)
        The dependence c of each pair: from 0 to 1, or from -1 to 1 if signed.
    distance_ : ndarray of shape (n_assets, n_assets)
        sqrt(1 - c), or sqrt((1 - c) / 2) if signed. Both run from 0 to 1.
    n_features_in_ : int
        The number of assets.
    feature_names_in_ : ndarray of str
        Their names, if all are strings.

    See Also
    --------
    qdep.pairwise : The matrix of dependence.
    qdep.plot_matrix : Draw it with its clusters.

    Notes
    -----
    dCor has no sign, so it clusters an asset with its hedge. Pass ``signed=True`` when the assets
    include hedges, such as bonds beside shares, inverse funds or volatility. Leave it out to
    group assets by the risk that they share, in either direction or in none: a pair whose
    dependence has no direction gets its sign by chance.

    The defaults give the distances of skfolio's ``DistanceCorrelation``. Tau-star, Hoeffding's D
    and BKR R are divided by the geometric mean of the two assets' values with themselves, which
    puts them on the scale of the others. A negative value of a measure without a sign counts as
    0, and so does a constant asset's dependence on the rest.

    Examples
    --------
    >>> from qdep.skfolio import DependenceDistance
    >>> r = qd.returns(qd.load_markets()[["sp500", "nasdaq", "vix"]].dropna()).loc["2015"]
    >>> DependenceDistance().fit(r).distance_[0].round(2)
    array([0.  , 0.25, 0.36])
    >>> DependenceDistance(signed=True).fit(r).distance_[0].round(2)
    array([0.  , 0.18, 0.97])
    >>> from skfolio.optimization import HierarchicalRiskParity
    >>> model = HierarchicalRiskParity(distance_estimator=DependenceDistance(signed=True))
    """

    def __init__(
        self, measure: str = "dcor", *, signed: bool | None = None, workers: int | None = None
    ) -> None:
        self.measure = measure
        self.signed = signed
        self.workers = workers

    def fit(self, X: Data, y: None = None) -> Self:
        """Measure the distances.

        Parameters
        ----------
        X : DataFrame or 2-D array_like
            Returns, with a column an asset. Each pair uses its own complete rows.
        y : None
            Ignored.

        Returns
        -------
        DependenceDistance
            This estimator.

        See Also
        --------
        qdep.pairwise : The matrix that the distances come from.

        Examples
        --------
        >>> from qdep.skfolio import DependenceDistance
        >>> DependenceDistance().fit([[-1, 1], [0, 0], [1, 1]]).codependence_.round(2)
        array([[1.  , 0.56],
               [0.56, 1.  ]])
        """
        measure = find(self.measure)
        if not measure.symmetric:
            raise ValueError(
                f"a distance needs a symmetric measure, and {measure.name} of (x, y) is not that "
                'of (y, x); use another, such as "dcor" or "tau_star"'
            )
        if self.signed not in (None, True, False):
            raise TypeError(f"signed must be True, False or None, not {self.signed!r}")
        require_no_date_column("X", X)
        returns = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        self._require_shared_rows(returns, measure)

        dependence = self._matrix(returns, measure.name)
        own = np.sqrt(np.where(dependence.diagonal() > 0, dependence.diagonal(), 1))
        dependence = np.clip(dependence / np.outer(own, own), -1 if measure.signed else 0, 1)
        signed = measure.signed if self.signed is None else self.signed
        if signed and not measure.signed:
            dependence[self._matrix(returns, "spearman") < 0] *= -1
        np.fill_diagonal(dependence, 1)

        self.codependence_ = dependence if signed else np.abs(dependence)
        self.distance_ = np.sqrt((1 - self.codependence_) / (2 if signed else 1))
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _matrix(self, returns: Floats, measure: str) -> Floats:
        matrix = pairwise(returns, measure=measure, workers=self.workers, progress=False)
        return np.nan_to_num(matrix.to_numpy())

    def _require_shared_rows(self, returns: Floats, measure: Measure) -> None:
        """Clustering cannot take NaN, and any number in its place would be made up."""
        if not np.isnan(returns).any() and len(returns) >= measure.min_nobs:
            return
        present = (~np.isnan(returns)).astype(float)
        short = np.argwhere(np.triu(present.T @ present < measure.min_nobs))
        if len(short):
            names = getattr(self, "feature_names_in_", range(returns.shape[1]))
            pairs = [f"{names[i]}" if i == j else f"{names[i]} with {names[j]}" for i, j in short]
            raise ValueError(
                f"{measure.name} needs at least {measure.min_nobs} complete rows for each pair of "
                f"assets, but of the {len(returns):,} sample(s) there are fewer for "
                f"{listing(pairs)}"
            )
