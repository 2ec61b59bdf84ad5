"""Reading the service's datasets."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

import pyarrow as pa

from coppice import _tables
from coppice._http import Connection, FilePath, Handle, Json, segment
from coppice.errors import warn
from coppice.lists import LineageOptions

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

_FORMATS = {".csv": "csv", ".parquet": "parquet", ".arrows": "arrow"}


class Dataset(Handle):
    """A dataset on the service. `result` is that of the job that wrote it, if that job gave this object."""

    def __init__(self, connection: Connection, name: str, result: Json | None = None) -> None:
        super().__init__(connection, name)
        self.name = name
        self.result = result or {}
        self._path = f"datasets/{segment(name)}"

    def describe(self) -> Json:
        """Its `rows`, `columns`, `files` and `warnings`."""
        return self._connection.call("GET", self._path)

    def preview(
        self, steps: Sequence[Mapping[str, object]] = (), *, pipeline: str | None = None, limit: int = 20
    ) -> Json:
        """What the steps make of a sample: the first `rows`, their `columns`, and the rows left by each of `steps`."""
        body = {"steps": list(steps), "pipeline": pipeline, "limit": limit}
        answer = self._connection.call("POST", f"{self._path}/preview", body)
        warn(answer["warnings"])
        return answer

    def to_arrow(self, limit: int | None = None) -> pa.Table:
        """All its rows, or the first `limit`."""
        with self._reader() as reader:
            if limit is None:
                return reader.read_all()
            batches, rows = [], 0
            while rows < limit and (batch := next(reader, None)) is not None:
                batches.append(batch)
                rows += batch.num_rows
            return pa.Table.from_batches(batches, reader.schema).slice(0, limit)

    def to_pandas(self, limit: int | None = None) -> "pd.DataFrame":
        return _tables.to_pandas(self.to_arrow(limit))

    def to_polars(self, limit: int | None = None) -> "pl.DataFrame":
        return _tables.to_polars(self.to_arrow(limit))

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        """Its rows as they arrive, for a dataset that does not fit in memory."""
        with self._reader() as reader:
            yield from reader

    def download(self, file: FilePath, format: Literal["csv", "parquet", "arrow"] | None = None) -> Path:
        """Writes it as one file. The format is by default that of the ending: `.csv`, `.parquet` or `.arrows`."""
        chosen = format or _FORMATS.get(Path(file).suffix.lower())
        if chosen is None:
            raise ValueError(f"Cannot tell a format from '{file}'. End it in {', '.join(_FORMATS)}, or pass format.")
        return self._connection.save(f"{self._path}/content", {"format": chosen}, file)

    def lineage(self, snapshot: int | None = None, **options: Unpack[LineageOptions]) -> Json:
        """The `jobs` and `artifacts` that were made of its snapshots, or of one, and those that made them."""
        return self._connection.call("GET", f"{self._path}/lineage", query={"snapshot": snapshot, **options})

    def delete(self) -> None:
        self._connection.call("DELETE", self._path)

    @contextmanager
    def _reader(self) -> Iterator[pa.RecordBatchReader]:
        with self._connection.open("GET", f"{self._path}/content", query={"format": "arrow"}) as response:
            response.raw.decode_content = True
            # Arrow asks whether its source is closed before it reads the end of the stream.
            response.raw.auto_close = False
            with closing(pa.ipc.open_stream(response.raw)) as reader:
                yield reader
