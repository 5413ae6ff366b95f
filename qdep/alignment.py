"""From what users pass to float64 arrays on one index. Every input rule lives here."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from qdep import checks
from qdep.wording import label_text

Data: TypeAlias = pd.Series | pd.DataFrame | ArrayLike
Array: TypeAlias = NDArray[Any]

MAX_ROWS = 100_000_000
_PANDAS = (pd.Series, pd.DataFrame)
_FLOAT64 = np.dtype(np.float64)
_NUMERIC_OBJECTS = {"floating", "integer", "mixed-integer-float", "boolean", "decimal", "empty"}
_DATE_OBJECTS = {"date", "datetime", "datetime64"}
_DIGIT_DATES = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(?P<day>[0-3]\d)?")
_TEXT_DATES = re.compile(r"\d{4}[-/]\d\d\b|\d\d?[-/.]\w+[-/.]\d\d|\w{3,9} \d\d?, \d{4}")


class Joined(NamedTuple):
    """Series of one length, with NaN where one has no value; plain arrays have no index."""

    arrays: list[Array]
    shared_index: pd.Index | None
    has_gaps: bool

    def labels(self) -> pd.Index:
        index = self.shared_index
        return pd.RangeIndex(len(self.arrays[0])) if index is None else index

    def complete(self, lag: int = 0) -> "Complete":
        """Pair the first series at t with the others at t + lag, then drop incomplete rows."""
        n = len(self.arrays[0])
        if not (lag or self.has_gaps):
            return Complete(self.arrays, slice(None), 0)
        first, *others = self.arrays
        rows = paired_rows(present(first), np.all([present(a) for a in others], axis=0), lag)
        arrays = [first[rows], *(array[rows + lag] for array in others)]
        return Complete(arrays, rows + max(lag, 0), max(n - abs(lag), 0) - len(rows))


class Complete(NamedTuple):
    """Complete rows; `rows` locates the later member of each on the joined index."""

    arrays: list[Array]
    rows: Array | slice
    dropped: int


def join(inputs: Mapping[str, Any], *, vectors: bool = False) -> Joined:
    """Join pandas inputs on their index, in date order; others pair by position."""
    arrays, indexes, has_gaps = [], {}, False
    for name, data in inputs.items():
        array, gaps = as_floats(name, data, vectors=vectors)
        arrays.append(array)
        has_gaps |= gaps
        if isinstance(data, _PANDAS):
            indexes[name] = data.index

    index, *others = indexes.values() or [None]
    if others and not all(map(_same_labels, [index] * len(others), others)):
        if len(indexes) < len(arrays):
            raise ValueError(
                f"{_listed(indexes)} have different indexes, so the other input cannot be paired "
                "with them by position; pass it as a pandas object too"
            )
        return _outer_join(arrays, {name: _checked(name, i) for name, i in indexes.items()})

    for array in arrays:
        if len(array) != len(arrays[0]):
            raise ValueError(
                f"{_listed(inputs)} pair by position and must be equally long, not of lengths "
                f"{_listed([len(array) for array in arrays])}"
            )
    if index is not None:
        index = _checked(next(iter(indexes)), index)
        if is_dated(index) and not index.is_monotonic_increasing:
            order = index.argsort()
            arrays, index = [array[order] for array in arrays], index[order]
    return Joined(arrays, index, has_gaps)


def table(name: str, data: Any, **others: Any) -> tuple[pd.Index, Joined]:
    """The labels of a table's columns, and those columns joined with `others`, which come last."""
    labels = _column_labels(name, data)
    joined = join({name: data, **others}, vectors=True)
    matrix, *rest = joined.arrays
    for other, array in zip(others, rest, strict=True):
        _require_one_column(other, array)
    columns = np.ascontiguousarray(matrix.reshape(len(matrix), len(labels)).T)
    return labels, joined._replace(arrays=[*columns, *rest])


def like(data: Any, values: Array, index: pd.Index, labels: pd.Index) -> Any:
    """Columns from `table` as a DataFrame, or as a Series if `data` was one series."""
    if np.ndim(data) == 1:
        return pd.Series(values[:, 0], index, name=getattr(data, "name", None))
    return pd.DataFrame(values, index, labels)


def as_floats(name: str, data: Any, *, vectors: bool = False) -> tuple[Array, bool]:
    """A writable C-ordered float64 array, which kernels never write to, and whether it has NaN."""
    array = data if type(data) is np.ndarray and data.dtype is _FLOAT64 else _convert(name, data)
    if array.ndim != 1:
        if array.ndim != 2 or array.shape[1] == 0:
            raise ValueError(f"{name} must be a series or a table, not of shape {array.shape}")
        if array.shape[1] == 1:
            array = array[:, 0]
        elif not vectors:
            _require_one_column(name, array)
    if len(array) > MAX_ROWS:
        raise ValueError(f"{name} has {len(array):,} rows, over the limit of {MAX_ROWS:,}")
    if not array.flags.carray:  # read-only and strided arrays would each need their own kernels
        array = np.array(array, order="C")
    if np.count_nonzero(np.isfinite(array)) == array.size:
        return array, False
    if len(infinite := np.argwhere(np.isinf(array))):
        row, *column = infinite[0]
        where = label_text(data.index[row]) if isinstance(data, _PANDAS) else f"position {row}"
        if isinstance(data, pd.DataFrame):
            where += f" in column {data.columns[column[0] if column else 0]!r}"
        raise ValueError(f"{name} is infinite at {where}; set it to NaN to leave it out")
    return array, True


def present(array: Array) -> Array:
    missing = np.isnan(array)
    return np.logical_not(missing if array.ndim == 1 else missing.any(axis=1))


def paired_rows(x_present: Array, y_present: Array, lag: int) -> Array:
    """The rows t at which x[t] and y[t + lag] both exist."""
    first, count = max(-lag, 0), max(len(x_present) - abs(lag), 0)
    both = x_present[first : first + count] & y_present[first + lag : first + lag + count]
    return np.flatnonzero(both) + first


def require_pairs(count: int, least: int, purpose: str) -> None:
    if count < least:
        raise ValueError(
            f"{purpose} needs at least {least:,} complete pairs, but the data have {count:,}"
        )


def is_dated(index: pd.Index | None) -> bool:
    return isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)


def timestamps(index: pd.Index | None, purpose: str) -> pd.DatetimeIndex:
    if index is None or not is_dated(index):
        raise ValueError(f"{purpose} needs pandas data with an index of dates")
    return index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index


def name_of(data: Any, default: str) -> str:
    if isinstance(data, pd.DataFrame):
        return ", ".join(map(str, data.columns))
    name = getattr(data, "name", None)
    return default if name is None or name == "" else str(name)


def warn_if_prices(*series: Array) -> None:
    """Warn if a test pairs two series, or one with its own past, that both look like prices."""
    if sum(map(_looks_like_prices, series)) >= min(len(series), 2):
        checks.warn(
            "the series are positive and close to random walks, so they look like price levels, "
            "for which no null is valid; test qd.returns(prices) instead",
            checks.PriceLevelWarning,
        )


def _looks_like_prices(array: Array) -> bool:
    values = array[present(array)]
    if len(values) < 10 or values.min() <= 0:
        return False
    values = values / values.max(axis=0)
    # 1 - autocorrelation. For a random walk, n times this is below 30 in 999 samples of 1,000.
    roughness = np.mean(np.diff(values, axis=0) ** 2, axis=0) / 2
    return bool(np.all(roughness < values.var(axis=0) * min(0.25, 30 / len(values))))


def _convert(name: str, data: Any) -> Array:
    if isinstance(data, pd.DataFrame):
        if all(dtype == _FLOAT64 for dtype in data.dtypes):
            return data.to_numpy()
        array = np.empty(data.shape)
        for position, (label, column) in enumerate(data.items()):
            array[:, position] = _convert(f"column {label!r} of {name}", column)
        return array
    if isinstance(data, pd.Series) and data.dtype.kind in "biuf":
        if data.dtype == _FLOAT64:
            return data.to_numpy()
        return data.to_numpy(np.float64, na_value=np.nan)
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, _convert(name, data.data))
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} must be a series or a table with rows of one length") from error
    if array.ndim == 0:
        raise TypeError(f"{name} must be a series of numbers, not {type(data).__name__}")
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    missing = pd.isna(array)
    held = pd.api.types.infer_dtype(array[~missing])
    if array.dtype != object or held not in _NUMERIC_OBJECTS:
        raise TypeError(f"{name} must hold real numbers, not {held} values")
    return np.where(missing, np.nan, array).astype(np.float64)


def _require_one_column(name: str, array: Array) -> None:
    if array.ndim > 1:
        raise ValueError(
            f"{name} must be one series here, not {array.shape[1]} columns; only distance "
            "correlation takes vectors, alone, in rolling and in independence_test"
        )


def _column_labels(name: str, data: Any) -> pd.Index:
    shape = np.shape(data)
    if len(shape) == 1:
        return pd.Index([name_of(data, name)])
    if len(shape) != 2:
        raise TypeError(f"{name} must be a DataFrame or a 2-D array, not {type(data).__name__}")
    labels = data.columns if hasattr(data, "columns") else pd.RangeIndex(shape[1])
    labels = labels if isinstance(labels, pd.Index) else pd.Index(labels)
    if labels.has_duplicates:
        raise ValueError(f"{name} has two columns named {labels[labels.duplicated()][0]!r}")
    return labels


def _same_labels(one: pd.Index, other: pd.Index) -> bool:
    return one.equals(other) and one.dtype == other.dtype


def _checked(name: str, index: pd.Index) -> pd.Index:
    """The index with anything that spells dates read as dates, which must be known and unique."""
    if not is_dated(index):
        if (dates := _as_dates(name, index)) is None:
            return index
        index = dates
    if index.hasnans:
        raise ValueError(f"the index of {name} has a missing date (NaT)")
    _require_unique(name, index)
    return index


def _as_dates(name: str, index: pd.Index) -> pd.DatetimeIndex | None:
    """Dates left as text or numbers would not be sorted, so time might run backward."""
    kind = index.inferred_type if len(index) else "empty"
    if kind == "integer" and (digits := _DIGIT_DATES.fullmatch(str(index[0]))):
        spelling = "%Y%m%d" if digits["day"] else "%Y%m"
        dates = pd.to_datetime(index.astype(str), format=spelling, errors="coerce")
        return None if dates.hasnans else dates  # then they are row numbers
    if kind in _DATE_OBJECTS or (kind == "string" and _TEXT_DATES.match(str(index[0]))):
        try:
            return pd.DatetimeIndex(pd.to_datetime(index, format="ISO8601"), name=index.name)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"the index of {name} looks like dates ({index[0]!r}) but not ISO dates of one "
                "kind; convert it with pandas.to_datetime"
            ) from error
    return None


def _require_unique(name: str, index: pd.Index) -> None:
    if not index.is_unique:
        kind = "date" if is_dated(index) else "label"
        raise ValueError(
            f"the index of {name} has the duplicate {kind} "
            f"{label_text(index[index.duplicated()][0])}; keep one row for each {kind}"
        )


def _outer_join(arrays: list[Array], indexes: dict[str, pd.Index]) -> Joined:
    names, (first, *others) = _listed(indexes), indexes.values()
    if len({type(index) if is_dated(index) else None for index in indexes.values()}) > 1:
        kinds = _listed([type(index).__name__ for index in indexes.values()])
        raise ValueError(f"{names} cannot be joined: their indexes are a {kinds}")
    zones = [getattr(index, "tz", None) for index in indexes.values()]
    if any(zones) and not all(zones):
        raise ValueError(
            f"{names} mix time-zone-aware and naive stamps; use tz_localize to make them alike"
        )
    for name, index in indexes.items():
        _require_unique(name, index)

    union = shared = first
    for index in others:
        index = index.tz_convert(zones[0]) if zones[0] else index
        union, shared = union.union(index, sort=False), shared.intersection(index)
    if shared.empty:
        raise ValueError(f"{names} do not overlap: their indexes have no label in common")
    # Other labels keep the order that their rows came in.
    if is_dated(union) or all(index.is_monotonic_increasing for index in indexes.values()):
        union = union.sort_values()
    elif all(index.is_monotonic_decreasing for index in indexes.values()):
        union = union.sort_values(ascending=False)
    elif len(longest := max(indexes.values(), key=len)) == len(union):
        union = longest

    joined = [np.full((len(union), *array.shape[1:]), np.nan) for array in arrays]
    for target, array, index in zip(joined, arrays, indexes.values(), strict=True):
        target[union.get_indexer(index)] = array
    return Joined(joined, union, True)


def _listed(items: Any) -> str:
    *leading, last = map(str, items)
    return f"{', '.join(leading)} and {last}" if leading else last
