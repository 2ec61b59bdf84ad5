"""Moving and watching aliases."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from coppice import _tables
from coppice._http import Connection, Handle, Json, api_fields, segment
from coppice.datasets import Dataset
from coppice.errors import warn


class Alias(Handle):
    """A name, such as `default`, that points to a version of a model."""

    def __init__(self, connection: Connection, model: str, alias: str) -> None:
        super().__init__(connection, f"{model}@{alias}")
        self._path = f"models/{segment(model)}/aliases/{segment(alias)}"

    def describe(self) -> Json:
        """Its `version`, and any `canary` or `shadow`."""
        return self._connection.call("GET", self._path)

    def move(
        self,
        version: int,
        *,
        canary: Mapping[str, object] | None = None,
        shadow: Mapping[str, int] | None = None,
        allow_new_inputs: bool = False,
        allow_new_outputs: bool = False,
    ) -> Json:
        """Replaces its whole route. A canary is `{"version": 2, "percent": 10}`, and a shadow `{"version": 2}`.

        A canary may have a `rule`, such as `{"metric": "mae"}`, which promotes it or rolls it back.
        """
        route = {
            "version": version,
            "canary": canary,
            "shadow": shadow,
            "allow_new_inputs": allow_new_inputs,
            "allow_new_outputs": allow_new_outputs,
        }
        moved = self._connection.call("PUT", self._path, api_fields(route))
        warn(moved.get("warnings", []))
        return moved

    def rollback(self, from_move: int | None = None) -> Json:
        """Returns to the version before. With `from_move`, only if that is still the last move."""
        return self._connection.call("POST", f"{self._path}/rollback", query={"from": from_move})

    def history(self) -> Iterator[Json]:
        """Its moves, newest first."""
        return self._connection.items(f"{self._path}/history")

    def traffic(self, move: int | None = None) -> Json:
        """Each version's requests, errors and latency since the last move, or after the one given."""
        return self._connection.call("GET", f"{self._path}/traffic", query={"move": move})

    def log(
        self,
        *,
        percent: float | None = None,
        retention_days: float | None = None,
        id: str | None = None,
        label: str | None = None,
        dataset: str | None = None,
        explanations: bool | None = None,
    ) -> Dataset:
        """Starts logging its predictions, or changes the settings given. The dataset comes with the first rows."""
        settings = {
            "percent": percent,
            "retention_days": retention_days,
            "id": id,
            "label": label,
            "dataset": dataset,
            "explanations": explanations,
        }
        log = self._connection.call("PUT", f"{self._path}/log", api_fields(settings))
        warn(log.get("warnings", []))
        return Dataset(self._connection, log["dataset"])

    def describe_log(self) -> Json:
        """The log's settings, and how many rows it has, awaits and has dropped."""
        return self._connection.call("GET", f"{self._path}/log")

    def flush_log(self) -> Json:
        """Waits until the log's dataset and metrics are up to date, and describes it."""
        return self._connection.call("POST", f"{self._path}/log/flush")

    def delete_log(self) -> None:
        """Stops logging, and deletes the rows, labels and metrics."""
        self._connection.call("DELETE", f"{self._path}/log")

    def add_labels(self, labels: object, *, id: str | None = None, label: str | None = None) -> int:
        """Sends true outcomes as a table, the path of a file or a `Dataset`, and says how many there were.

        `id` and `label` name their columns, if those are not the log's.
        """
        path, query = f"{self._path}/labels", {"id": id, "label": label}
        if isinstance(labels, Dataset):
            taken = self._connection.call("POST", path, {"dataset": labels}, query=query)
        elif isinstance(labels, str | os.PathLike):
            with Path(labels).expanduser().open("rb") as file:
                taken = self._connection.send("POST", path, file, query)
        else:
            taken = self._connection.send("POST", path, _tables.ArrowStream(_tables.to_arrow(labels)), query)
        return int(taken["labels"])

    def metrics(self, by: Literal["move", "day", "hour"] = "move") -> Iterator[Json]:
        """Each version's metrics on the labelled rows of the log, by period, newest first."""
        return self._connection.items(f"{self._path}/metrics", {"by": by})

    def delete(self) -> None:
        self._connection.call("DELETE", self._path)
