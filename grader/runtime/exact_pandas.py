"""The part of `exact` that knows pandas. It is imported only once a pandas object turns up."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from grader.runtime.values import Malformed

MAX_ROWS = 10_000_000
DTYPES = re.compile(r"boolean|str(ing)?|(U?Int|Float)\d+|(period|interval)\[[\w ,\[\]-]+\]")


def write(value: Any, tree: Callable[[Any], Any]) -> list[Any] | None:
    """`value` as a tag and plain parts, or None if it is not one of pandas's kinds of data."""
    parts = _parts(value)
    return parts and ["pandas", parts[0], *map(tree, parts[1:])]


def _parts(value: Any) -> list[Any] | None:
    if type(value) is pd.DataFrame:
        columns = [_entries(value.iloc[:, n]) for n in range(value.shape[1])]
        return ["frame", value.index, value.columns, columns]
    if type(value) is pd.Series:
        return ["series", value.index, value.name, _entries(value)]
    if isinstance(value, pd.RangeIndex):
        return ["range", value.start, value.stop, value.step, value.name]
    if isinstance(value, pd.MultiIndex):
        return ["levels", [value.get_level_values(n) for n in range(value.nlevels)]]
    if isinstance(value, pd.Index):
        return ["index", _entries(value), value.name, getattr(value, "freqstr", None)]
    if isinstance(value, pd.Categorical):
        return ["categorical", np.array(value.codes), value.categories, bool(value.ordered)]
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _extension(value)
    if value is pd.NA or value is pd.NaT:
        return ["NA" if value is pd.NA else "NaT"]
    if isinstance(value, pd.Timestamp):
        return ["timestamp", value.to_datetime64(), value.tz and str(value.tz)]
    if isinstance(value, pd.Timedelta):
        return ["timedelta", value.to_timedelta64()]
    if isinstance(value, pd.Period):
        return ["period", value.ordinal, value.freqstr]
    if isinstance(value, pd.Interval):
        return ["interval", value.left, value.right, value.closed]
    return None


def _entries(labelled: Any) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _extension(array: Any) -> list[Any]:
    if isinstance(array.dtype, pd.DatetimeTZDtype):
        return ["zoned", array.tz_convert(None).to_numpy(), str(array.tz)]
    dtype = str(array.dtype)
    known = dtype if DTYPES.fullmatch(dtype) else "object"
    return ["extension", np.asarray(array, dtype=object), known]


def read(parts: list[Any], value: Callable[[Any], Any]) -> Any:
    match [parts[0], *map(value, parts[1:])]:
        case ["frame", pd.Index() as index, pd.Index() as labels, list(columns)]:
            numbered = {n: _series(column, None) for n, column in enumerate(columns)}
            frame = pd.DataFrame(numbered, index=None if columns else range(len(index)))
            return frame.set_axis(index).set_axis(labels, axis=1)
        case ["series", pd.Index() as index, name, entries]:
            return _series(entries, name).set_axis(index)
        case ["range", int(start), int(stop), int(step), name]:
            if len(range(start, stop, step)) <= MAX_ROWS:
                return pd.RangeIndex(start, stop, step, name=name)
        case ["levels", list(levels)]:
            return pd.MultiIndex.from_arrays(levels)
        case ["index", entries, name, frequency]:
            index = pd.Index(entries, dtype=entries.dtype, name=name, tupleize_cols=False)
            is_spaced = frequency and isinstance(index, pd.DatetimeIndex)
            return pd.DatetimeIndex(index, freq=frequency) if is_spaced else index
        case ["categorical", np.ndarray() as codes, pd.Index() as categories, bool(ordered)]:
            return pd.Categorical.from_codes(codes, categories, ordered)
        case ["zoned", np.ndarray() as moments, str(zone)]:
            return pd.DatetimeIndex(moments).tz_localize("UTC").tz_convert(_zone(zone)).array
        case ["extension", np.ndarray() as entries, dtype]:
            known: Any = dtype if DTYPES.fullmatch(dtype) else object
            return pd.array(entries, dtype=known)
        case ["NA"]:
            return pd.NA
        case ["NaT"]:
            return pd.NaT
        case ["timestamp", np.datetime64() as moment, zone]:
            stamp = pd.Timestamp(moment)
            return stamp.tz_localize("UTC").tz_convert(_zone(zone)) if zone else stamp
        case ["timedelta", np.timedelta64() as span]:
            return pd.Timedelta(span)
        case ["period", int(ordinal), str(frequency)]:
            return pd.Period(ordinal=ordinal, freq=frequency)
        case ["interval", left, right, closed]:
            return pd.Interval(left, right, closed)
    raise Malformed("an unknown pandas object")


def _series(entries: Any, name: Any) -> Any:
    return pd.Series(entries, dtype=entries.dtype, name=name)


def _zone(name: str) -> str:
    """pandas takes `dateutil/PATH` as a file to open, and a reply may name no file."""
    if name.startswith("dateutil/"):
        raise Malformed("an unknown time zone")
    return name
