"""Writes src/test/resources/arrow: one table as pyarrow, pandas and Polars write it, in each of its forms."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

FOLDER = Path(__file__).parent.parent / "resources" / "arrow"
TEXT = ["é,\n", None, "", "longer than twelve bytes"]
TIMES = [dt.datetime(2024, 2, 29, 23, 59, 58), None, dt.datetime(1969, 12, 31, 23, 59, 59), dt.datetime(1970, 1, 1)]
DECIMALS = [Decimal("12.30"), None, Decimal("-0.01"), Decimal("7.00")]


def every_type() -> pa.Table:
    """Four rows, of which the second is null. Columns that cannot be read lie between those that can."""
    columns = {"null": pa.nulls(4), "list": pa.array([["a"], None, [], [None]], pa.list_(pa.string_view()))}
    for bits in (8, 16, 32, 64):
        columns[f"int{bits}"] = pa.array([-(2 ** (bits - 1)), None, 2 ** (bits - 1) - 1, 0], f"int{bits}")
        columns[f"uint{bits}"] = pa.array([2**bits - 1, None, 1, 0], f"uint{bits}")
    for bits in (16, 32, 64):
        values = np.array([1.5, 0, -np.inf, np.nan], f"float{bits}")
        columns[f"float{bits}"] = pa.array(values, mask=np.array([False, True, False, False]))
    columns["union"] = pa.UnionArray.from_sparse(pa.array([0, 1, 0, 1], "int8"), [pa.array(TEXT), pa.nulls(4)])
    for bits in (32, 64, 128, 256):
        columns[f"decimal{bits}"] = pa.array(DECIMALS, getattr(pa, f"decimal{bits}")(9, 2))
    for unit in ("s", "ms", "us", "ns"):
        columns[f"timestamp_{unit}"] = pa.array(TIMES, pa.timestamp(unit))
    dates = [time and time.date() for time in TIMES]
    return pa.table(
        columns
        | {
            "zoned": pa.array([1_000_000_999, None, -1, 0], pa.timestamp("ns", "Asia/Tokyo")),
            "date32": pa.array(dates, pa.date32()),
            "date64": pa.array(dates, pa.date64()),
            "runs": pa.RunEndEncodedArray.from_arrays([2, 4], ["a", "b"]),
            "bool": pa.array([True, None, False, True]),
            "string": pa.array(TEXT),
            "bytes": pa.array([b"x" * 20, None, b"", b"\xff"], pa.binary_view()),
            "large_string": pa.array(TEXT, pa.large_string()),
            "map": pa.array([[("k", 1)], None, [], []], pa.map_(pa.string(), pa.int8())),
            "string_view": pa.array(TEXT, pa.string_view()),
            "categories": pa.array(TEXT).dictionary_encode(),
            "codes": pa.DictionaryArray.from_arrays(pa.array([1, 2, 0, 1], "uint8"), [10, 20, None]),
            "struct": pa.StructArray.from_arrays([pa.array([1, 2, None, 4])], ["n"], mask=pa.array(TEXT).is_null()),
        }
    )


def write(name: str, batches: list[pa.RecordBatch], **options: object) -> None:
    new = pa.ipc.new_file if name.endswith(".arrow") else pa.ipc.new_stream
    with new(FOLDER / name, batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            writer.write_batch(batch)


def main() -> None:
    whole = every_type().to_batches()[0]
    write("types.arrows", [whole])
    write("types-zstd.arrows", [whole.slice(0, 1), whole.slice(1, 0), whole.slice(1)], compression="zstd")
    write("types-lz4.arrow", [whole], compression="lz4")
    # Over 64 KB, so that LZ4's blocks refer to each other.
    write("long-lz4.arrows", [pa.record_batch({"a": np.arange(30_000) % 7, "b": pa.nulls(30_000)})], compression="lz4")
    growing = [["a", "b"], ["a", "b", "c"], ["z"]]
    batches = [pa.record_batch({"c": pa.DictionaryArray.from_arrays([len(each) - 1, 0], each)}) for each in growing]
    write("dictionaries.arrows", batches, emit_dictionary_deltas=True)
    write("batches.arrow", batches[:2], emit_dictionary_deltas=True)

    columns = {"text": TEXT, "category": TEXT, "number": [1, None, 3, 4], "time": TIMES, "nothing": [None] * 4}
    frame = pd.DataFrame(columns).astype({"category": "category", "number": "Int64"})
    write("pandas.arrows", pa.Table.from_pandas(frame).to_batches())
    polars = pl.DataFrame(columns).cast({"category": pl.Categorical, "number": pl.Int128})
    polars.write_ipc_stream(FOLDER / "polars.arrows", compression="lz4")
    polars.lazy().sink_ipc(FOLDER / "polars.arrow", compression="zstd")


if __name__ == "__main__":
    main()
