"""Analysis of results that were made elsewhere."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from robust_doe import _native
from robust_doe._options import sections, to_json
from robust_doe._result import Result
from robust_doe._rows import Rows


def analyze(
    data: Any,
    response: str | Sequence[str] | None = None,
    *,
    outer: str | Sequence[str] = (),
    block: str | Sequence[str] = (),
    factors: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    keep_case: bool = False,
    ignore_case: bool = False,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    **options: Any,
) -> Result:
    """Analyses a pandas or polars data frame, a dict of columns, a list of rows, a table's file or a study's.

    `response` names the column of results, and `outer` those of the seed and other noise. The factors are
    all other columns, unless `factors` or `ignore` say otherwise. The other arguments are the flags of
    `doe analyze`, and `options` the keys of [goal] and [analysis].
    """
    roles = {"outer": outer, "block": block, "factors": factors, "ignore": ignore}
    named = {role: [names] if isinstance(names, str) else list(names) for role, names in roles.items()}
    columns = response if response is None or isinstance(response, str) else ",".join(response)
    spelling = {"keep_case": keep_case, "ignore_case": ignore_case}
    chosen = to_json({"response": columns} | named | spelling | sections(options, ("goal", "analysis")))
    if isinstance(data, str | PathLike) and Path(data).suffix == ".toml":
        if response or options or any(named.values()):
            raise TypeError("a study's file says how it is analysed, so it takes no other argument")
        return Result(_native.analyze_study(data))
    if isinstance(data, str | PathLike):
        return Result(_native.analyze_file(data, to_json({"sheet": sheet, "decimal": decimal}), chosen))
    if isinstance(data, Sequence):
        data = (data if isinstance(data, Rows) else Rows._of(data)).columns
    if not hasattr(data, "get_columns") and not hasattr(data, "items"):
        raise TypeError(
            f"a table is a data frame, a dict of columns, a list of rows or a path, not {type(data).__name__}"
        )
    pairs = ((column.name, column) for column in data) if hasattr(data, "get_columns") else data.items()
    return Result(_native.analyze_columns([(str(name), _cells(column)) for name, column in pairs], chosen))


def _cells(column: Any) -> object:
    """A column without an object per cell where that can be done: as an array of numbers, or as levels and codes."""
    if hasattr(column, "drop_nulls"):
        return _of_polars(column)
    if hasattr(column, "factorize"):
        return _of_pandas(column)
    if not hasattr(column, "dtype"):
        return [_plain(cell) for cell in column]
    if column.dtype.kind in "if" and not hasattr(column, "mask"):
        kind = "int64" if column.dtype.kind == "i" else "float32" if column.itemsize == 4 else "float64"
        return column.astype(kind, copy=False)
    return [_plain(cell) for cell in column.tolist()]


def _of_pandas(column: Any) -> object:
    if column.dtype.kind == "f":
        return _cells(column.to_numpy(na_value=float("nan")))
    if column.dtype.kind == "i" and not column.hasnans:
        return column.to_numpy(dtype="int64")
    try:
        codes, levels = column.factorize()
    except TypeError:  # Lists and dicts cannot be hashed.
        return column.tolist()
    return [_plain(level) for level in levels.tolist()], codes.astype("int64", copy=False)


def _of_polars(column: Any) -> object:
    import polars

    if column.dtype.is_float() or (column.dtype.is_signed_integer() and not column.null_count()):
        return _cells(column.to_numpy())
    if column.dtype.is_decimal():
        return column.cast(float).to_numpy()
    if column.dtype not in (polars.String, polars.Categorical, polars.Enum):
        return column.to_list()
    levels = column.unique().drop_nulls().cast(str)
    return levels.to_list(), column.cast(polars.Enum(levels)).to_physical().cast(int).fill_null(-1).to_numpy()


def _plain(cell: Any) -> object:
    """One of NumPy's numbers as Python's. That goes through text, so that a 32-bit 0.1 is 0.1."""
    if getattr(cell, "shape", None) != ():
        return cell
    return float(str(cell)) if cell.dtype.kind == "f" else cell.item()
