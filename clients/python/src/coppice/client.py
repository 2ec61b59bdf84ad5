"""The entry point."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self, Unpack, overload

from coppice import _tables
from coppice._http import Connection, FilePath, Json, api_fields, segment
from coppice._tables import Table
from coppice._temporary import deleted_after, temporary_name
from coppice.aliases import Alias
from coppice.datasets import Dataset
from coppice.errors import warn
from coppice.jobs import Job, submit_job, wait_or_cancel
from coppice.lists import ChangeFilters, DatasetFilters, JobFilters, ModelFilters, ScheduleFilters, list_query
from coppice.models import Model
from coppice.options import (
    EvaluateOptions,
    Fields,
    ProfileOptions,
    ScoreOptions,
    SweepOptions,
    TrainOptions,
    TransformOptions,
    TuneOptions,
    WorkerOptions,
)
from coppice.schedules import Schedule


class Client:
    """A Coppice service. A client can be shared between threads, and pickled.

    A job's `data` is a `Dataset`, a dataset's name, or a table. A table is uploaded for the job, and deleted after it.
    The methods that are named after jobs wait for them, and Ctrl-C then cancels the job.

    Args:
        url: By default `COPPICE_URL`, or else `http://127.0.0.1:8080`.
        api_key: A key or a token, by default `COPPICE_API_KEY`. One that is given here is part of a pickle.
        progress: Whether jobs show a progress bar. By default they do in a terminal and in a notebook.
        timeout: The seconds for which the service may be silent in a call.
        retries: How often a call is sent again when the service says that it is overloaded.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        progress: bool | None = None,
        timeout: float | None = 600,
        retries: int = 30,
    ) -> None:
        self.url = (url or os.environ.get("COPPICE_URL") or "http://127.0.0.1:8080").strip().rstrip("/")
        if not self.url.startswith(("http://", "https://")):
            raise ValueError(f"Cannot use '{self.url}' as the service's URL: it must start with http:// or https://.")
        self._connection = Connection(self.url, api_key, timeout, retries)
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._progress = watched if progress is None else progress

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes its idle connections."""
        self._connection.close()

    def request(self, method: str, path: str, body: object = None, **query: object) -> Json:
        """Calls any JSON route under `/api/v1`, as in `request("GET", "cluster")`."""
        return self._connection.call(method, path.lstrip("/"), body, query=query)

    # Datasets

    def upload(
        self, data: object, name: str, *, types: Mapping[str, str] | None = None, csv: Fields | None = None
    ) -> Dataset:
        """Stores a table, or the file at a path, as a dataset. It replaces an earlier upload of that name."""
        path = f"datasets/{segment(name)}/content"
        query = {**(csv or {}), **{f"types.{column}": kind for column, kind in (types or {}).items()}}
        if isinstance(data, str | os.PathLike):
            with Path(data).expanduser().open("rb") as file:
                stored = self._connection.send("PUT", path, file, query)
        else:
            stored = self._connection.send("PUT", path, _tables.ArrowStream(_tables.to_arrow(data)), query)
        warn(stored.get("warnings", []))
        return self.dataset(name)

    def register(self, uris: str | Sequence[str], name: str, **fields: Any) -> Dataset:
        """Makes a dataset of files where they lie. `fields` are the API's, such as `rename`, `types` and `csv`."""
        request = api_fields({"uris": [uris] if isinstance(uris, str) else uris, **fields})
        warn(self._connection.call("PUT", f"datasets/{segment(name)}", request).get("warnings", []))
        return self.dataset(name)

    def dataset(self, name: str) -> Dataset:
        return Dataset(self._connection, name)

    def datasets(self, **filters: Unpack[DatasetFilters]) -> Iterator[Json]:
        return self._connection.items("datasets", list_query(filters))

    # Models

    def model(self, reference: str) -> Model:
        """`fare@3`, `fare@latest`, `fare@ALIAS`, or `fare` for the alias `default`. Each call resolves it anew."""
        return Model(self._connection, reference)

    def models(self, **filters: Unpack[ModelFilters]) -> Iterator[Json]:
        return self._connection.items("models", list_query(filters))

    def alias(self, model: str, alias: str = "default") -> Alias:
        return Alias(self._connection, model, alias)

    def import_model(self, source: FilePath | bytes, name: str, **query: object) -> Model:
        """Adds a version from a file, its bytes, or a URI that the service can read.

        `query` holds the route's parameters, such as `missing` and `offset`, and for a URI its `connection`.
        """
        path = f"models/{segment(name)}/versions"
        if isinstance(source, bytes):
            version = self._connection.send("POST", path, source, query)
        elif isinstance(source, str) and "://" in source:
            place = {"uri": source, "connection": query.pop("connection", None), "account": query.pop("account", None)}
            version = self._connection.call("POST", path, api_fields(place), query=query)
        else:
            with Path(source).expanduser().open("rb") as file:
                version = self._connection.send("POST", path, file, query)
        return self.model(f"{name}@{version['version']}")

    # Jobs

    def train(self, data: object, model: str, **options: Unpack[TrainOptions]) -> Model:
        """Adds a version to a model, and gives that version."""
        with self._dataset_of(data) as dataset:
            return self._trained(self.run("train", dataset=dataset, model=model, **options))

    def tune(self, data: object, model: str, train: TrainOptions, **options: Unpack[TuneOptions]) -> Model:
        """Searches for parameters, and gives the best trial's version. `train` holds the options of `train()`."""
        with self._dataset_of(data) as dataset:
            return self._trained(self.run("tune", train={"dataset": dataset, "model": model, **train}, **options))

    def sweep(
        self, data: object, train: TrainOptions, worker_counts: Sequence[int], **options: Unpack[SweepOptions]
    ) -> Json:
        """Times a training at several numbers of workers. It makes no model."""
        with self._dataset_of(data) as dataset:
            request = {"dataset": dataset, "model": "sweep", **train}
            return self.run("sweep", train=request, worker_counts=worker_counts, **options)

    def evaluate(self, data: object, models: Sequence[Model | str], **options: Unpack[EvaluateOptions]) -> Json:
        """Measures versions on the same rows, and compares the others with the first."""
        with self._dataset_of(data) as dataset:
            return self.run("evaluate", dataset=dataset, models=models, **options)

    def baseline(self, data: object, model: Model | str, **options: Unpack[WorkerOptions]) -> Json:
        """Makes these rows the ones that a version's traffic is compared with for drift."""
        with self._dataset_of(data) as dataset:
            return self.run("baseline", dataset=dataset, model=model, **options)

    def profile(self, data: object, **options: Unpack[ProfileOptions]) -> Json:
        """The statistics of each column."""
        with self._dataset_of(data) as dataset:
            return self.run("profile", dataset=dataset, **options)

    @overload
    def score(
        self, data: object, model: Model | str, output: str | Fields, **options: Unpack[ScoreOptions]
    ) -> Dataset: ...
    @overload
    def score(self, data: Table, model: Model | str, output: None = None, **options: Unpack[ScoreOptions]) -> Table: ...
    def score(self, data: Any, model: Model | str, output: Any = None, **options: Unpack[ScoreOptions]) -> Any:
        """Predicts on the workers. It gives the dataset that `output` names, or for a table without one a table."""
        return self._write("score", data, output, {"model": model, **options})

    @overload
    def transform(self, data: object, output: str | Fields, **options: Unpack[TransformOptions]) -> Dataset: ...
    @overload
    def transform(self, data: Table, output: None = None, **options: Unpack[TransformOptions]) -> Table: ...
    def transform(self, data: Any, output: Any = None, **options: Unpack[TransformOptions]) -> Any:
        """Runs steps over the rows. It gives the dataset that `output` names, or for a table without one a table."""
        return self._write("transform", data, output, options)

    def submit(self, type: str, **fields: Any) -> Job:
        """Queues a job of any type, and does not wait. `fields` are the API's, in its spelling or in snake case."""
        return submit_job(self._connection, _request({"type": type, **fields}), progress=self._progress)

    def run(self, type: str, **fields: Any) -> Json:
        """Submits a job, and waits for its result. Ctrl-C cancels it."""
        return wait_or_cancel(self.submit(type, **fields))

    def dry_run(self, type: str, **fields: Any) -> Json:
        """Raises what `submit` would, and queues nothing. For a training, `training` has the features it would use."""
        answer = self._connection.call("POST", "jobs/dry-run", _request({"type": type, **fields}))
        warn((answer.get("training") or {}).get("warnings", []))
        return answer

    def job(self, job_id: str | int) -> Job:
        return Job(self._connection, str(job_id), progress=self._progress)

    def jobs(self, **filters: Unpack[JobFilters]) -> Iterator[Json]:
        """Newest first, as in `jobs(state="failed", model="fare", tags={"team": "pricing"})`."""
        return self._connection.items("jobs", list_query(filters))

    # Schedules

    def set_schedule(self, name: str, cron: str, type: str, *, time_zone: str = "UTC", **fields: Any) -> Schedule:
        """Has the service `submit(type, **fields)` at each time of `cron`. It replaces any schedule of that name."""
        request = {"cron": cron, "timeZone": time_zone, "job": _request({"type": type, **fields})}
        self._connection.call("PUT", f"schedules/{segment(name)}", request)
        return self.schedule(name)

    def schedule(self, name: str) -> Schedule:
        return Schedule(self._connection, name)

    def schedules(self, **filters: Unpack[ScheduleFilters]) -> Iterator[Json]:
        return self._connection.items("schedules", list_query(filters))

    # Changes and retention

    def changes(self, **filters: Unpack[ChangeFilters]) -> Iterator[Json]:
        """Who changed what, newest first."""
        return self._connection.items("changes", list_query(filters))

    def retention(self) -> Json:
        """The rule that removes old versions and jobs, which is empty until it is set."""
        return self._connection.call("GET", "retention")

    def try_retention(self, rule: Fields) -> Json:
        """What a rule would remove, and what it would keep because that is in use. It changes nothing."""
        return self._connection.call("POST", "retention/dry-run", rule)

    def set_retention(self, rule: Fields) -> Json:
        """Has the service apply a rule from now on. `{}` turns it off."""
        return self._connection.call("PUT", "retention", rule)

    def run_retention(self) -> Json:
        """Applies the rule that has been set, at once."""
        return self._connection.call("POST", "retention/run")

    @contextmanager
    def _dataset_of(self, data: object) -> Iterator[Dataset | str]:
        if isinstance(data, Dataset | str):
            yield data
        else:
            table, name = _tables.to_arrow(data), temporary_name()
            with deleted_after(self.dataset(name)):
                yield self.upload(table, name)

    def _trained(self, result: Json) -> Model:
        return Model(self._connection, f"{result['model']}@{result['version']}", result)

    def _write(self, type: Literal["score", "transform"], data: object, output: object, fields: Fields) -> object:
        if output is not None:
            with self._dataset_of(data) as dataset:
                result = self.run(type, dataset=dataset, output=output, **fields)
            return Dataset(self._connection, result["dataset"], result)
        if isinstance(data, Dataset | str):
            raise TypeError(f"To {type} a dataset, pass output: the name of the dataset to write.")
        written = self.dataset(temporary_name())
        with self._dataset_of(data) as dataset, deleted_after(written):
            self.run(type, dataset=dataset, output=written.name, **fields)
            table = written.to_arrow()
        return _tables.aligned_with(data, table) if type == "score" else _tables.like(data, table)


def _request(fields: Fields) -> Json:
    """A job's request in the API's form, with the shorthands for `promote` and `output` written out."""
    request = api_fields(fields)
    if "train" in request:
        request["train"] = _request(request["train"])
    for field, key in ("promote", "alias"), ("output", "dataset"):
        if isinstance(request.get(field), str | Dataset):
            request[field] = {key: request[field]}
    return request
