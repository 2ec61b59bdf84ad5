"""Tables of any kind to Arrow, and back. No frame library is imported unless the caller has used it."""

import io
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    from numpy.typing import NDArray

Table = TypeVar("Table")
"""A pandas or Polars frame, an Arrow table, a dictionary of columns, or a list of dictionaries."""

PART_BYTES = 8 << 20
"""About how much of a table goes in one record batch or one prediction request."""


def is_a(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def to_arrow(data: Any) -> pa.Table:
    """The columns to send. A pandas index is among them only if it has a name."""
    if is_a(data, "pandas", "DataFrame"):
        levels = [
            (name, data.index.get_level_values(level))
            for level, name in enumerate(data.index.names)
            if name is not None and name not in list(data.columns)
        ]
        return from_columns([*levels, *data.items()])
    return from_columns(columns_of(data))


def columns_of(data: Any) -> list[tuple[object, Any]]:
    if is_a(data, "pandas", "DataFrame") or isinstance(data, Mapping):
        return list(data.items())
    if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return [(name, [row.get(name) for row in data]) for name in names]
    if is_a(data, "polars", "DataFrame"):
        table = data.to_arrow()
    elif hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        table = pa.table(data)
    else:
        raise TypeError(
            f"Cannot use a {type(data).__name__} as a table. Pass a pandas or Polars DataFrame, an Arrow table,"
            " a dictionary of columns or a list of dictionaries."
        )
    return list(zip(table.column_names, table.columns, strict=True))


def from_columns(columns: list[tuple[object, Any]]) -> pa.Table:
    names: dict[str, str] = {}
    for label, _ in columns:
        name = "_".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)
        key = name.strip().lower()
        if key in names:
            raise ValueError(
                f"Cannot send both the columns {names[key]!r} and {name!r}: names are matched without regard to"
                " case and to the spaces around them. Rename one."
            )
        names[key] = name
    return pa.table({name: _column(name, values) for name, (_, values) in zip(names.values(), columns, strict=True)})


def _column(name: str, values: Any) -> pa.ChunkedArray:
    try:
        if is_a(getattr(values, "dtype", None), "pandas", "SparseDtype"):
            values = values.to_numpy()
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = pa.array(values, from_pandas=True)
        column = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
        if pa.types.is_dictionary(column.type):
            return pa.chunked_array([_category_names(chunk) for chunk in column.chunks], pa.large_string())
        # A slice of views would be written with the text of the whole column.
        return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column
    except (pa.ArrowException, OverflowError) as e:
        raise ValueError(f"Cannot send the column {name!r}: {e}. Give it one type, as with astype('string').") from e


def _category_names(column: pa.DictionaryArray) -> pa.Array:
    """A categorical column as text, since that is what a model takes for categories and not for quantities."""
    if isinstance(column.dictionary.type, pa.ExtensionType):  # The intervals of `pd.cut`, and periods
        names = pa.array([str(value) for value in column.dictionary.to_pandas()], pa.large_string())
    else:
        names = column.dictionary.cast(pa.large_string())
    return names.take(column.indices)


def like(original: Table, table: pa.Table) -> Table:
    """`table` as the kind of table that `original` is."""
    result: object = table
    if is_a(original, "pandas", "DataFrame"):
        result = to_pandas(table)
    elif is_a(original, "polars", "DataFrame"):
        result = to_polars(table)
    elif isinstance(original, Mapping):
        result = table.to_pydict()
    elif isinstance(original, list):
        result = table.to_pylist()
    elif is_a(original, "numpy", "ndarray"):
        matrix = to_numpy(table)
        result = matrix[:, 0] if table.num_columns == 1 else matrix
    return cast(Table, result)


def aligned_with(original: Table, table: pa.Table) -> Table:
    """As `like`, for a table that has a row for each of the original's. A pandas frame gets the original's index."""
    result: Any = like(original, table)
    if is_a(original, "pandas", "DataFrame"):
        result.index = cast(Any, original).index
    return cast(Table, result)


def to_pandas(table: pa.Table) -> "pd.DataFrame":
    """Integers and booleans with missing values get pandas' nullable types. Its default would round large ids."""
    import pandas as pd

    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return pd.DataFrame(
        {
            name: column.to_pandas(types_mapper=nullable.get if column.null_count else None)
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
    )


def to_polars(table: pa.Table) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(table)


def to_numpy(table: pa.Table) -> "NDArray[Any]":
    import numpy as np

    return np.column_stack([column.to_numpy() for column in table.columns])


def rows_per_part(table: pa.Table) -> int:
    return max(1, int(table.num_rows * PART_BYTES // max(table.nbytes, 1)))


class ArrowStream:
    """A table in the IPC stream format, encoded a batch at a time. It can be iterated again for a retry."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table

    def __iter__(self) -> Iterator[bytes]:
        sink = io.BytesIO()
        step = rows_per_part(self._table)
        with pa.ipc.new_stream(sink, self._table.schema) as writer:
            for start in range(0, self._table.num_rows, step):
                writer.write_table(self._table.slice(start, step).combine_chunks())
                yield sink.getvalue()
                sink.seek(0)
                sink.truncate()
        yield sink.getvalue()
