"""Datasets as pandas, Polars, pyarrow and deltalake write them, against those tools' own reading."""

import datetime as dt
import json
import struct
import urllib.error
import urllib.request
import uuid
import zlib
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, Field, QueryBuilder, write_deltalake

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def call(service, method, path, body=None):
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    kind = "application/json" if isinstance(body, dict) else "application/octet-stream"
    request = urllib.request.Request(f"{service.url}/api/v1/{path}", data, {"Content-Type": kind}, method=method)
    try:
        with urllib.request.urlopen(request) as answer:
            return json.load(answer)
    except urllib.error.HTTPError as error:
        raise AssertionError(error.read().decode()) from None


def fresh():
    return "d" + uuid.uuid4().hex


def register(service, path, **options):
    return call(service, "PUT", f"datasets/{fresh()}", {"uris": [path.as_uri()], **options})


def plain(value):
    if isinstance(value, dt.datetime):
        return value.astimezone(dt.UTC).replace(tzinfo=None) if value.tzinfo else value
    if isinstance(value, dt.date):
        return dt.datetime.combine(value, dt.time())
    if isinstance(value, Decimal):
        return float(value)
    return None if value != value else value


def assert_reads_as(service, dataset, table):
    """The preview, and what a job copies, must both hold the table's rows. Its column id gives their order."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    expected = [{name: plain(value) for name, value in row.items()} for row in table.to_pylist()]
    expected.sort(key=lambda row: row["id"])
    assert [column["name"] for column in dataset["columns"]] == table.column_names
    assert dataset["rows"] == len(expected)
    copy = fresh()
    job = call(
        service, "POST", "jobs?wait=120", {"type": "transform", "dataset": dataset["name"], "output": {"dataset": copy}}
    )
    assert job["state"] == "succeeded", job
    times = {column["name"] for column in dataset["columns"] if column["type"] == "timestamp"}
    for name in dataset["name"], copy:
        rows = call(service, "GET", f"datasets/{name}/rows?limit=100000")["rows"]
        for row in rows:
            row.update({key: dt.datetime.fromisoformat(row[key]) for key in times if row[key]})
        assert sorted(rows, key=lambda row: row["id"]) == expected


def sample(rows=300, first=0):
    rng = np.random.default_rng(first)
    ids = np.arange(first, first + rows)

    def holed(values, kind=None):
        return pa.array([None if rng.random() < 0.15 else value for value in values], kind)

    inner = holed({"city": f"é{i % 7}", "zone": int(i) if i % 5 else None} for i in ids)
    return pa.table(
        {
            "id": ids,
            "x": holed(rng.normal(size=rows).round(6)),
            "flag": holed(bool(i % 2) for i in ids),
            "kind": holed(f"kind {i % 3}" for i in ids),
            "at": holed(dt.datetime(1960, 1, 1) + dt.timedelta(days=int(i) * 9, milliseconds=int(i)) for i in ids),
            "trip": holed({"km": i / 4, "to": to} for i, to in zip(ids, inner.to_pylist(), strict=True)),
        }
    )


def write_stream(table, path, **options):
    with pa.ipc.new_stream(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=64)


def with_dictionary(table):
    return table.set_column(3, "kind", table["kind"].dictionary_encode())


def categorical(table):
    return pl.from_arrow(table).with_columns(pl.col("kind").cast(pl.Categorical))


def frame(table):
    return pd.DataFrame(table.to_pylist())


WRITERS = {
    "pyarrow.parquet": pq.write_table,
    "polars.parquet": lambda table, path: pl.from_arrow(table).write_parquet(path),
    "pandas.feather": lambda table, path: frame(table).astype({"kind": "category"}).to_feather(path),
    "zstd.feather": lambda table, path: pa.feather.write_feather(with_dictionary(table), path, "zstd", chunksize=50),
    "lz4.arrows": lambda table, path: write_stream(with_dictionary(table), path, compression="lz4"),
    "polars.arrow": lambda table, path: categorical(table).write_ipc(path, compression="lz4"),
    "polars.arrows": lambda table, path: categorical(table).write_ipc_stream(path),
    "polars.ndjson": lambda table, path: pl.from_arrow(table).write_ndjson(path),
    "pandas.jsonl.gz": lambda table, path: frame(table).to_json(path, orient="records", lines=True, date_format="iso"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_files_are_read_as_they_were_written(service, name):
    path = service.folder / (fresh() + name)
    WRITERS[name](sample(), path)

    assert_reads_as(service, register(service, path), sample())
    assert_reads_as(service, call(service, "PUT", f"datasets/{fresh()}/content", path.read_bytes()), sample())


@pytest.mark.parametrize("write", [pq.write_table, write_stream])
def test_stored_types_give_the_same_columns_in_parquet_and_arrow(service, write):
    table = pa.table(
        {
            "id": pa.array([1, 2], pa.uint8()),
            "money": pa.array([Decimal("1.10"), None], pa.decimal128(9, 2)),
            "single": pa.array([0.1, float("nan")], pa.float32()),
            "day": [dt.date(1969, 12, 31), None],
            "zoned": pa.array([0, 86_400_000], pa.timestamp("ms", "Asia/Tokyo")),
            "nothing": pa.nulls(2),
            "odd": [{"": 1, "a.b": " padded "}, None],
        }
    )
    path = service.folder / fresh()
    write(table, path)

    assert_reads_as(service, register(service, path), table)


def deltalake_reads(path, version=None):
    """Through DataFusion, since to_pyarrow_table refuses deletion vectors and column mapping."""
    return pa.table(QueryBuilder().register("t", DeltaTable(path, version)).execute("SELECT * FROM t").read_all())


def assert_version(service, path, version, twin=None):
    dataset = register(service, path, delta={"version": version})
    assert dataset["deltaVersion"] == version
    names = [field.name for field in DeltaTable(path, version).schema().fields]
    assert_reads_as(service, dataset, deltalake_reads(twin or path, version).select(names))


def test_every_version_of_a_delta_table(service):
    path = service.folder / fresh() / "my table"

    def rows(count, first):
        table = sample(count, first)
        ids = table["id"].to_pylist()
        table = table.append_column("code", pa.array([["007", "a/b=c %41", None][i % 3] for i in ids]))
        return table.append_column("day", pa.array([dt.date(2024, 2, 28 + i % 2) for i in ids]))

    write_deltalake(path, rows(200, 0), partition_by=["code", "day", "flag"])
    DeltaTable(path).delete("id % 3 = 0 AND id < 90")
    DeltaTable(path).alter.add_columns([Field("later", "long")])
    DeltaTable(path).create_checkpoint()
    more = rows(50, 200)
    write_deltalake(path, more.append_column("later", more["id"]), mode="append")
    DeltaTable(path).update({"x": "x + 1"}, predicate="id > 190")
    DeltaTable(path).optimize.compact()

    for commit in DeltaTable(path).history():
        assert_version(service, path, commit["version"])
        time = dt.datetime.fromtimestamp(commit["timestamp"] / 1000, dt.UTC)
        assert register(service, path, delta={"timestamp": time.isoformat()})["deltaVersion"] == commit["version"]


def commit(path, version, *actions):
    (path / "_delta_log").mkdir(parents=True, exist_ok=True)
    (path / "_delta_log" / f"{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


def protocol(feature):
    features = {"readerFeatures": [feature], "writerFeatures": [feature]}
    return {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}}


def metadata(fields, partitions=(), **configuration):
    return {
        "metaData": {
            "id": str(uuid.UUID(int=1)),
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "partitionColumns": partitions,
            "configuration": configuration,
        }
    }


def add(path, name, table, **more):
    pq.write_table(table, path / name, row_group_size=100)
    size = (path / name).stat().st_size
    known = {"size": size, "modificationTime": 1, "stats": json.dumps({"numRecords": len(table)})}
    return {"add": {"path": name, "partitionValues": {}, "dataChange": True, **known, **more}}


def z85(data):
    words = struct.iter_unpack(">I", data + bytes(-len(data) % 4))
    return "".join(Z85[word // 85**power % 85] for (word,) in words for power in range(4, -1, -1))


def bitmap(rows):
    """One bucket with one array container, in Roaring's portable form."""
    return struct.pack(f"<iqiiiHHi{len(rows)}H", 1681511377, 1, 0, 12346, 1, 0, len(rows) - 1, 16, *rows)


def test_deletion_vectors(service):
    """deltalake reads these, and does not write them."""
    path = service.folder / fresh()
    path.mkdir()
    inline, stored = bitmap([0, 99, 100, 299]), bitmap(range(50, 250))
    key = uuid.uuid4()
    framed = struct.pack(">bi", 1, len(stored)) + stored + struct.pack(">I", zlib.crc32(stored))
    (path / f"deletion_vector_{key}.bin").write_bytes(framed)
    vectors = [
        {"storageType": "i", "pathOrInlineDv": z85(inline), "sizeInBytes": len(inline), "cardinality": 4},
        {"storageType": "u", "pathOrInlineDv": z85(key.bytes), "offset": 1},
        {"storageType": "p", "pathOrInlineDv": (path / f"deletion_vector_{key}.bin").as_uri(), "offset": 1},
    ]
    fields = [{"name": "id", "type": "long", "nullable": True, "metadata": {}}]
    adds = [
        add(
            path,
            f"{i}.parquet",
            pa.table({"id": range(300 * i, 300 * i + 300)}),
            deletionVector={"sizeInBytes": len(stored), "cardinality": 200} | vector,
        )
        for i, vector in enumerate(vectors)
    ]
    commit(path, 0, protocol("deletionVectors"), metadata(fields), *adds)

    assert len(deltalake_reads(path)) == 900 - 404
    assert_version(service, path, 0)


def write_mapped(path, mode):
    """Three versions, in which columns are renamed, dropped and added."""
    path.mkdir()

    def logical(name, kind, number):
        mapping = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": f"col-{number}"}
        return {"name": name, "type": kind, "nullable": True, "metadata": mapping}

    def physical(number, kind):
        return pa.field(f"col-{number}", kind, metadata={"PARQUET:field_id": str(number)})

    def version(*fields):
        settings = {"delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "6"}
        return metadata([logical("id", "long", 1), *fields], **settings)

    stored = pa.schema(
        [physical(1, pa.int64()), physical(2, pa.string()), physical(3, pa.struct([physical(4, pa.float64())]))]
    )
    table = pa.table([[1, 2], ["a", "b"], [{"col-4": 0.5}, None]], schema=stored)

    def nested(name, field):
        return logical(name, {"type": "struct", "fields": [logical(field, "double", 4)]}, 3)

    first = version(logical("old", "string", 2), nested("s", "a"))
    commit(path, 0, protocol("columnMapping"), first, add(path, "a.parquet", table))
    commit(path, 1, version(logical("new name", "string", 2), nested("t", "b")))
    commit(path, 2, version(nested("t", "b"), logical("new name", "long", 5)))
    return path


def test_column_mapping(service):
    """deltalake writes neither mode, and reads only that by name, which must give the same rows as that by id."""
    by_name, by_id = (write_mapped(service.folder / fresh(), mode) for mode in ("name", "id"))

    for number in range(3):
        assert_version(service, by_name, number)
        assert_version(service, by_id, number, twin=by_name)
