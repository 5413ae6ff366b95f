"""From pandas, polars, xarray and plain containers to float64 arrays and labels."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from qdep.alignment.order import is_dated, reads_as_times
from qdep.wording import label_text, listing

Data: TypeAlias = pd.Series | pd.DataFrame | ArrayLike
Array: TypeAlias = NDArray[Any]

MAX_ROWS = 100_000_000
PANDAS = (pd.Series, pd.DataFrame)
_PLAIN = (list, tuple, np.ndarray)
_SMALL_TABLE = 10_000
_FLOAT64 = np.dtype(np.float64)
_NUMERIC_OBJECTS = {"floating", "integer", "mixed-integer-float", "boolean", "decimal", "empty"}
_NAMES_OF_TIME = {"dates", "datetime", "time", "timestamp"}


def with_time_index(name: str, data: Any) -> Any:
    """Data that carry their dates, as a pandas object indexed by them; other data unchanged."""
    if isinstance(data, _PLAIN):
        return data
    if isinstance(data, pd.DataFrame):
        return data if is_dated(data.index) else _indexed_by_dates(name, data)
    library = _library(data)
    if library == "polars" and type(data).__name__ == "DataFrame":
        frame = pd.DataFrame({column.name: _from_polars(column) for column in data})
        indexed = _indexed_by_dates(name, frame)
        # NumPy would turn a column of times that is no index into numbers; pandas keeps it apart.
        return indexed if indexed is not frame or _polars_times(data) else data
    return _from_xarray(name, data) if library == "xarray" else data


def listed_series(data: Any) -> list[Any] | None:
    """The members of a list or dict of series, which are columns, where a list of lists is rows."""
    if isinstance(data, dict):
        return list(data.values()) or None
    if isinstance(data, (list, tuple)) and data and getattr(data[0], "shape", ()):
        return list(data) if _library(data[0]) else None
    return None


def column_labels(name: str, data: Any) -> pd.Index:
    if isinstance(data, dict):
        return pd.Index(list(data))
    if members := listed_series(data):
        names = pd.Index([name_of(member, "") for member in members])
        return names if names.is_unique and "" not in names else pd.RangeIndex(len(names))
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


def name_of(data: Any, default: str) -> str:
    if hasattr(type(data), "columns"):
        return ", ".join(map(str, with_time_index(default, data).columns))
    name = getattr(data, "name", None)
    return default if name is None or name == "" else str(name)


def like(data: Any, values: Array, index: pd.Index, labels: pd.Index) -> Any:
    """Columns from `table` as a DataFrame, or as a Series if `data` was one series.

    The result takes over `values`, without a copy.
    """
    if len(labels) == 1 and not listed_series(data) and np.ndim(with_time_index("", data)) == 1:
        return pd.Series(values[:, 0], index, name=getattr(data, "name", None), copy=False)
    return pd.DataFrame(values, index, labels, copy=False)


def as_floats(
    name: str, data: Any, *, vectors: bool = False, for_kernels: bool = True
) -> tuple[Array, bool]:
    """A float64 array, which must never be written to, and whether it has NaN.

    For kernels it is C-ordered and flagged writable, as each other layout would be compiled anew.
    """
    array = data if type(data) is np.ndarray and data.dtype is _FLOAT64 else _convert(name, data)
    if array.ndim != 1:
        if array.ndim != 2 or array.shape[1] == 0:
            raise ValueError(f"{name} must be a series or a table, not of shape {array.shape}")
        if array.shape[1] == 1:
            array = array[:, 0]
        elif not vectors:
            require_one_column(name, array)
    if len(array) > MAX_ROWS:
        raise ValueError(f"{name} has {len(array):,} rows, over the limit of {MAX_ROWS:,}")
    if for_kernels and not array.flags.carray:
        array = np.array(array, order="C")
    if np.count_nonzero(np.isfinite(array)) == array.size:
        return array, False
    if (infinite := np.isinf(array)).any():
        row, *column = np.argwhere(infinite)[0]
        where = label_text(data.index[row]) if isinstance(data, PANDAS) else f"position {row}"
        if isinstance(data, pd.DataFrame):
            where += f" in column {data.columns[column[0] if column else 0]!r}"
        raise ValueError(f"{name} is infinite at {where}; set it to NaN to leave it out")
    return array, True


def present(array: Array) -> Array:
    missing = np.isnan(array)
    return np.logical_not(missing if array.ndim == 1 else missing.any(axis=1))


def require_one_column(name: str, array: Array) -> None:
    if array.ndim > 1:
        raise ValueError(
            f"{name} must be one series here, not {array.shape[1]} columns; only distance "
            "correlation takes vectors: alone, and in rolling, confidence_interval and "
            "independence_test"
        )


def require_no_date_column(name: str, data: Any) -> None:
    """For scikit-learn's estimators, in which every column counts and dates would be numbers."""
    if isinstance(data, pd.DataFrame):
        dates = data.select_dtypes(["datetime", "datetimetz"]).columns.tolist()
    elif _library(data) == "polars" and hasattr(data, "schema"):
        dates = _polars_times(data)
    else:
        return
    if dates:
        raise ValueError(
            f"{name} has a column of dates ({listing(map(repr, dates))}), but here every column "
            "is data; drop it, or make it the index of a pandas table"
        )


def _library(data: Any) -> str | None:
    """Where a container comes from, found without importing libraries that are optional."""
    if isinstance(data, PANDAS):
        return "pandas"
    library = type(data).__module__.partition(".")[0]
    return library if library in ("polars", "xarray") else None


def _indexed_by_dates(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    if frame.shape[1] < 2:
        return frame
    dated = []
    for position, (label, dtype) in enumerate(zip(frame.columns, frame.dtypes.values, strict=True)):
        # A column of numbers is data, unless its name too says that it is time.
        word = str(label).lower()
        eligible = dtype.kind not in "biuf" or word in _NAMES_OF_TIME or word.endswith("date")
        if word == "date" or (eligible and reads_as_times(pd.Index(frame.iloc[:, position]))):
            dated.append(label)
    if not dated or reads_as_times(frame.index):
        return frame
    if len(dated) > 1:
        raise ValueError(
            f"{name} has several columns of dates ({listing(map(repr, dated))}); keep only the one "
            "that dates its rows"
        )
    return frame.set_index(dated[0])


def _polars_times(frame: Any) -> list[str]:
    return [label for label, dtype in frame.schema.items() if dtype.is_temporal()]


def _from_polars(column: Any) -> Any:
    values = column.to_numpy()  # unlike to_pandas, this needs no pyarrow
    zone = getattr(column.dtype, "time_zone", None)
    return pd.DatetimeIndex(values, tz="UTC").tz_convert(zone) if zone else values


def _from_xarray(name: str, data: Any) -> Any:
    if not hasattr(data, "coords") or len(data.dims) not in (1, 2):
        return data
    dated = [
        coordinate
        for coordinate in data.coords.values()
        if coordinate.ndim == 1 and reads_as_times(coordinate.to_index())
    ]
    if len(dated) > 1:
        dated = [coordinate for coordinate in dated if coordinate.name in data.dims]
    rows = dated[0] if dated else data[next(iter(data.dims))]
    if hasattr(data, "data_vars"):
        if len(data.dims) > 1:
            raise ValueError(f"{name} is a Dataset of two dimensions; pass one of its variables")
        return pd.DataFrame({key: data[key].values for key in data}, rows.to_index())
    if rows.name not in data.coords:
        return data
    return data.transpose(rows.dims[0], ...).to_pandas().set_axis(rows.to_index())


def _convert(name: str, data: Any) -> Array:
    if isinstance(data, pd.Series) and (dtype := data.dtype).kind in "biuf":
        return data.values if dtype == _FLOAT64 else data.to_numpy(np.float64, na_value=np.nan)
    if isinstance(data, pd.DataFrame):
        # Converting a small table is quicker than asking for its dtypes.
        if data.size <= _SMALL_TABLE and (array := data.to_numpy()).dtype == _FLOAT64:
            return array
        if all(each == _FLOAT64 for each in data.dtypes):
            return data.to_numpy()
        array = np.empty(data.shape)
        for position, (label, column) in enumerate(data.items()):
            array[:, position] = _convert(f"column {label!r} of {name}", column)
        return array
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
