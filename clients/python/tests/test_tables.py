"""What goes up to the service comes down again with its values."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from coppice import _tables

NOON = dt.datetime(2024, 7, 1, 12)


def test_pandas_types_keep_their_values(client, name):
    frame = pd.DataFrame(
        {
            "big": pd.array([2**53 + 1, None], dtype="Int64"),
            "small": np.array([7, 255], dtype=np.uint8),
            "single": np.array([0.5, np.nan], dtype=np.float32),
            "flag": pd.array([True, None], dtype="boolean"),
            "text": pd.array(["00501", None], dtype="string"),
            "objects": pd.array([" é😀 ", np.nan], dtype=object),
            "backed": pd.array(["NA", ""], dtype=pd.ArrowDtype(pa.string())),
            "category": pd.Categorical(["b", None], categories=["z", "b"]),
            "codes": pd.Categorical([10, 2]),
            "band": pd.cut([1, 7], [0, 5, 10]),
            "naive": pd.to_datetime([NOON, None]).as_unit("ns"),
            "zoned": pd.to_datetime([NOON, None]).tz_localize("America/New_York"),
            "day": [NOON.date(), None],
            "money": [Decimal("1.25"), None],
            "sparse": pd.arrays.SparseArray([0, 3]),
            "nothing": [None, None],
            2024: [1, 2],
        }
    )

    assert client.upload(frame, name).to_arrow().to_pydict() == {
        "big": [2**53 + 1, None],
        "small": [7, 255],
        "single": [0.5, None],
        "flag": [True, None],
        "text": ["00501", None],
        "objects": [" é😀 ", None],
        "backed": ["NA", ""],
        "category": ["b", None],
        "codes": ["10", "2"],
        "band": ["(0, 5]", "(5, 10]"],
        "naive": [NOON, None],
        "zoned": [NOON.replace(hour=16), None],
        "day": [NOON.replace(hour=0), None],
        "money": [1.25, None],
        "sparse": [0, 3],
        "nothing": [None, None],
        "2024": [1, 2],
    }
    back = client.dataset(name).to_pandas()
    assert back["big"][0] == 2**53 + 1
    assert back.dtypes[["big", "small", "flag"]].astype(str).tolist() == ["Int64", "int64", "boolean"]


def test_polars_types_keep_their_values(client, name):
    frame = pl.DataFrame(
        {
            "text": ["a text of more than twelve bytes", None],
            "category": pl.Series(["b", "a"], dtype=pl.Categorical),
            "enum": pl.Series(["low", None], dtype=pl.Enum(["high", "low"])),
            "zoned": pl.Series([NOON, None]).dt.replace_time_zone("Europe/Berlin"),
            "count": pl.Series([1, None], dtype=pl.UInt32),
        }
    )

    assert client.upload(frame, name).to_polars().to_dict(as_series=False) == {
        "text": ["a text of more than twelve bytes", None],
        "category": ["b", "a"],
        "enum": ["low", None],
        "zoned": [NOON.replace(hour=10), None],
        "count": [1, None],
    }


def test_only_a_named_index_becomes_a_column():
    frame = pd.DataFrame({"id": [5, 6], "x": [1, 2]}, index=[9, 3])

    assert _tables.to_arrow(frame).to_pydict() == {"id": [5, 6], "x": [1, 2]}
    assert _tables.to_arrow(frame.set_index("id")).to_pydict() == {"id": [5, 6], "x": [1, 2]}
    assert _tables.to_arrow(frame.set_index("id", drop=False)).to_pydict() == {"id": [5, 6], "x": [1, 2]}
    assert _tables.to_arrow(frame.groupby("id").agg({"x": ["min", "max"]})).column_names == ["id", "x_min", "x_max"]


def test_rows_need_not_all_have_the_same_keys():
    assert _tables.to_arrow([{"a": 1}, {"b": "x"}]).to_pydict() == {"a": [1, None], "b": [None, "x"]}


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), ValueError, "both the columns '1' and '1'"),
        (pl.DataFrame({"a": [1], "A ": [2]}), ValueError, "both the columns 'a' and 'A '"),
        (pd.DataFrame({"zip": [501, "K1A"]}), ValueError, "the column 'zip'"),
        (pd.Series([1]), TypeError, "a Series as a table"),
        (pl.LazyFrame({"a": [1]}), TypeError, "a LazyFrame as a table"),
    ],
)
def test_what_cannot_be_sent_is_named(client, name, data, error, message):
    with pytest.raises(error, match=message):
        client.upload(data, name)


def test_a_table_of_many_batches_keeps_its_order(client, name, monkeypatch):
    monkeypatch.setattr(_tables, "PART_BYTES", 50_000)
    parts = [
        pa.table({"n": range(start, start + 10_000), "c": pa.array([f"c{start}"] * 10_000).dictionary_encode()})
        for start in range(0, 30_000, 10_000)
    ]
    table = pa.concat_tables(parts)

    dataset = client.upload(table, name)

    assert pa.Table.from_batches(list(dataset.batches())).to_pydict() == table.to_pydict()
    assert dataset.to_arrow(limit=3)["n"].to_pylist() == [0, 1, 2]
