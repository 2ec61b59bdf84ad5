"""Arrow predictions and downloads, as pyarrow, pandas and Polars write and read them."""

import gzip
import http.client
import io
import json
import urllib.error
import urllib.request
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

ARROW = "application/vnd.apache.arrow.stream"
ROWS = 3000


def call(service, method, path, body=None, **headers):
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    names = {name.replace("_", "-"): value for name, value in headers.items()}
    with urllib.request.urlopen(
        urllib.request.Request(f"{service.url}/api/v1/{path}", data, names, method=method)
    ) as answer:
        return answer.read()


def upload(service, table):
    name, file = f"arrow-{uuid.uuid4().hex}", io.BytesIO()
    pq.write_table(table, file, row_group_size=1000)
    call(service, "PUT", f"datasets/{name}/content", file.getvalue(), Content_Type="application/octet-stream")
    return name


def run(service, **request):
    job = json.loads(call(service, "POST", "jobs?wait=120", request, Content_Type="application/json"))
    assert job["state"] == "succeeded", job


def stream(table, **options):
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=700)
    return sink.getvalue()


def table_of(data):
    table = pa.ipc.open_stream(data).read_all()
    table.validate(full=True)
    return table


@pytest.fixture(scope="module")
def trips():
    random = np.random.default_rng(1)

    def some(values):
        return pa.array(values, mask=random.random(ROWS) < 0.1)

    km, seats, zone = random.integers(0, 400, ROWS) / 4, random.integers(0, 7, ROWS), random.integers(0, 4, ROWS)
    hour, card = random.integers(-50, 50, ROWS), random.random(ROWS) < 0.5
    return pa.table(
        {
            "key": random.integers(2**62, 2**63 - 1, ROWS),
            "km": some(km),
            "seats": some(seats),
            "zone": some(np.array(["a", 'é,"\n', "", " longer than twelve bytes"])[zone]),
            "at": some(hour.astype("datetime64[h]").astype("datetime64[us]")),
            "card": some(card),
            "fare": km + 5 * seats + 10 * zone + hour % 24 + 9 * card,
        }
    )


@pytest.fixture(scope="module")
def model(service, trips):
    name = upload(service, trips)
    steps, features = [{"derive": {"hour": "hour(at)"}}], ["km", "seats", "zone", "hour", "card"]
    run(service, type="train", dataset=name, model=name, label="fare", steps=steps, features=features, rounds=20)
    return name


@pytest.fixture(scope="module")
def expected(service, trips, model):
    """Each row alone would take the other evaluator, so the rows go in small requests."""
    rows = json.loads(json.dumps(trips.to_pylist(), default=str))
    answers = [call(service, "POST", f"models/{model}/predict", {"rows": rows[i : i + 30]}) for i in range(0, ROWS, 30)]
    return np.concatenate([json.loads(each)["predictions"] for each in answers]).astype(np.float32).tolist()


def predict(service, model, body, query="", **headers):
    return table_of(
        call(service, "POST", f"models/{model}/predict{query}", body, Content_Type=ARROW, Accept=ARROW, **headers)
    )


CASTS = [
    *[("seats", f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)],
    *[("km", kind) for kind in ("float16", "float32", "string", pa.decimal32(6, 2), pa.decimal128(30, 9))],
    *[("zone", kind) for kind in ("large_string", "string_view", pa.dictionary(pa.int8(), pa.string()))],
    *[("at", pa.timestamp(unit, zone)) for unit in ("s", "ms", "us", "ns") for zone in (None, "Asia/Kolkata")],
    ("seats", "float64"),
    ("card", "int8"),
    ("at", "string"),
]


@pytest.mark.parametrize(("column", "kind"), CASTS, ids=str)
def test_a_column_of_any_type_gets_the_answers_of_json(service, trips, model, expected, column, kind):
    cast = trips.set_column(trips.schema.get_field_index(column), column, trips[column].cast(kind))
    assert predict(service, model, stream(cast))["prediction"].to_pylist() == expected


WRITERS = {
    "lz4": lambda table: stream(table, compression="lz4"),
    "zstd": lambda table: stream(table, compression="zstd"),
    "pandas": lambda table: stream(pa.Table.from_pandas(table.to_pandas().astype({"zone": "category"}))),
    "pandas-nullable": lambda table: stream(pa.Table.from_pandas(table.to_pandas().convert_dtypes())),
    "polars": lambda table: pl.from_arrow(table).write_ipc_stream(None, compression="lz4").getvalue(),
    "polars-file": lambda table: pl.from_arrow(table).cast({"zone": pl.Categorical}).write_ipc(None).getvalue(),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_each_writer_gets_those_answers_and_its_ids(service, trips, model, expected, writer):
    answer = predict(service, model, gzip.compress(WRITERS[writer](trips)), "?id=key", Content_Encoding="gzip")
    assert answer.to_pydict() == {"key": trips["key"].to_pylist(), "prediction": expected}
    assert answer.schema.metadata == {b"model": model.encode(), b"version": b"1"}


@pytest.mark.parametrize(
    "ids",
    [
        pa.array([2**64 - 1, None], "uint64"),
        pa.array([Decimal("-1234567890123456789012345.6700"), None], pa.decimal256(60, 4)),
        pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "Europe/Paris")),
        pa.array([19_000, None], pa.date32()),
        pa.array([0.1, None], "float32"),
        pa.array([" 007", ""]),
        pa.nulls(2),
    ],
    ids=lambda ids: str(ids.type),
)
def test_ids_come_back_as_they_were_sent(service, trips, model, ids):
    answer = predict(service, model, stream(trips.slice(5, 2).append_column("id", ids)), "?id=id")
    assert answer["id"].combine_chunks() == ids


def test_a_table_of_no_rows_gets_none(service, trips, model):
    assert predict(service, model, stream(trips.slice(0, 0)), "?id=key").to_pydict() == {"key": [], "prediction": []}


def test_answers_are_the_columns_of_a_score_job(service, trips, model):
    output = {"dataset": f"{model}-scored", "format": "csv"}
    run(service, type="score", dataset=model, model=model, explain=True, output=output)
    scored = table_of(call(service, "GET", f"datasets/{output['dataset']}/content?format=arrow"))
    explained = table_of(
        call(service, "POST", f"models/{model}/explain", stream(trips), Content_Type=ARROW, Accept=ARROW)
    )

    assert predict(service, model, stream(trips)).equals(scored.select(["prediction"]))
    assert explained.column_names == scored.column_names[1:]
    # A job rounds its contributions to the model's precision.
    np.testing.assert_array_equal(explained.to_pandas().astype("float32"), scored.to_pandas().iloc[:, 1:])


def test_a_few_bytes_that_unpack_to_gigabytes_are_refused(service, trips, model):
    huge = pa.DictionaryArray.from_arrays(np.zeros(ROWS, "int8"), ["x" * 2_000_000])
    body = stream(trips.set_column(3, "zone", huge), compression="zstd")
    assert len(body) < 200_000
    for data, headers in [(body, {}), (gzip.compress(bytes(200 << 20), 1), {"Content_Encoding": "gzip"})]:
        with pytest.raises(urllib.error.HTTPError) as refusal:
            predict(service, model, data, **headers)
        assert refusal.value.code == 413


def read_csv(data, schema=None):
    return pyarrow.csv.read_csv(
        io.BytesIO(data),
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=schema, strings_can_be_null=True, quoted_strings_can_be_null=False
        ),
    )


@pytest.mark.parametrize("rows", [ROWS, 0])
def test_a_download_is_the_table_that_was_uploaded(service, trips, rows):
    table = trips.slice(0, rows)
    path = f"datasets/{upload(service, table)}/content?format="
    csv, parquet, arrow = (call(service, "GET", path + form) for form in ("csv", "parquet", "arrow"))

    assert read_csv(csv, table.schema).equals(table)
    assert pq.read_table(io.BytesIO(parquet)).equals(table)
    assert table_of(arrow).equals(table)
    assert pl.read_parquet(parquet).equals(pl.from_arrow(table))
    assert pl.read_ipc_stream(arrow).equals(pl.from_arrow(table))


READERS = {
    "csv": [read_csv, lambda data: pd.read_csv(io.BytesIO(data)), pl.read_csv],
    "parquet": [lambda data: pq.read_table(io.BytesIO(data)), pl.read_parquet],
    "arrow": [table_of, pl.read_ipc_stream],
}


@pytest.mark.parametrize("form", READERS)
def test_no_reader_takes_a_broken_download(service, trips, form):
    name = f"broken-{uuid.uuid4().hex}"
    files = [service.folder / f"{name}-{part}.parquet" for part in range(2)]
    for file in files:
        pq.write_table(trips, file)
    call(service, "PUT", f"datasets/{name}", {"uris": [file.as_uri() for file in files]})
    files[1].unlink()

    with pytest.raises(http.client.IncompleteRead) as broken:
        call(service, "GET", f"datasets/{name}/content?format={form}")
    for read in READERS[form]:
        with pytest.raises((pa.ArrowException, OSError, pd.errors.ParserError, pl.exceptions.PolarsError)):
            read(broken.value.partial)
