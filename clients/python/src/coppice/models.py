"""Predicting with, promoting and exporting models."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias, Unpack

import pyarrow as pa
import pyarrow.compute as pc

from coppice import _tables
from coppice._http import Connection, FilePath, Handle, Json, api_fields, segment
from coppice._scoring import score_in_parts
from coppice._tables import Table
from coppice.aliases import Alias
from coppice.lists import LineageOptions, VersionFilters, list_query

ExportFormat: TypeAlias = Literal["bundle", "xgboost", "lightgbm", "catboost", "onnx", "triton", "mlflow"]


class Model(Handle):
    """A version, as in `fare@3`, or an alias. `result` is that of its job, if that job gave this object.

    Rows are a table with the model's raw columns, or a NumPy matrix with those in the order of its `inputs`. The answer
    is of the same kind, and has a pandas frame's index.
    """

    def __init__(self, connection: Connection, reference: str, result: Json | None = None) -> None:
        super().__init__(connection, reference)
        self.reference = reference
        self.name = reference.partition("@")[0]
        self.result = result or {}
        self._path = f"models/{segment(reference)}"

    @property
    def version(self) -> int:
        """Its number, or that of the version that the alias points to now."""
        number = self.reference.partition("@")[2]
        return int(number if number.isdecimal() else self.describe()["version"])

    @property
    def metrics(self) -> Json:
        """What training measured, by the rows measured, as in `metrics["validation"]["rmse"]`. An import has none."""
        return dict(self.describe()["provenance"].get("training", {}).get("metrics", {}))

    def describe(self) -> Json:
        """Its `inputs`, `steps`, `features`, `classes` and `provenance`."""
        return self._connection.call("GET", self._path)

    def predict(
        self, rows: Table, *, output: Literal["value", "margin"] = "value", routing_key: str | None = None
    ) -> Table:
        """The columns that a `score` job writes: `prediction`, or `prediction_0`, `prediction_1` and so on.

        Those of a classifier are probabilities. Calls with one `routing_key` go to one side of a canary.
        """
        query = {"output": None if output == "value" else output}
        return _tables.aligned_with(rows, self._score("predict", rows, query, routing_key)[0])

    def classify(self, rows: Table, *, routing_key: str | None = None) -> Table:
        """As `predict`, and first each row's class as `label`. It needs the role `read`, to learn the classes."""
        probabilities, version = self._score("predict", rows, {}, routing_key)
        labels = _labels(probabilities, Model(self._connection, version).describe())
        return _tables.aligned_with(rows, probabilities.add_column(0, "label", labels))

    def explain(self, rows: Table, *, top: int | None = None, routing_key: str | None = None) -> Table:
        """SHAP values as `shap_FEATURE` and `bias`, or the `top` strongest as `reason_1`, `reason_1_shap` and so on."""
        return _tables.aligned_with(rows, self._score("explain", rows, {"top": top}, routing_key)[0])

    def promote(
        self, alias: str = "default", *, allow_new_inputs: bool = False, allow_new_outputs: bool = False
    ) -> Alias:
        """Moves an alias to this version."""
        moved = Alias(self._connection, self.name, alias)
        moved.move(self.version, allow_new_inputs=allow_new_inputs, allow_new_outputs=allow_new_outputs)
        return moved

    def versions(self, **filters: Unpack[VersionFilters]) -> Iterator[Json]:
        return self._connection.items(f"models/{segment(self.name)}/versions", list_query(filters))

    def aliases(self) -> Iterator[Json]:
        return self._connection.items(f"models/{segment(self.name)}/aliases")

    def drift(self, window: Literal["hour", "day", "week"] | None = None) -> Json:
        """Its recent traffic beside its training rows."""
        return self._connection.call("GET", f"{self._path}/drift", query={"window": window})

    def delete_baseline(self) -> None:
        """Takes back the baseline that `Client.baseline` gave it."""
        self._connection.call("DELETE", f"{self._path}/baseline")

    def lineage(self, **options: Unpack[LineageOptions]) -> Json:
        """The `jobs` and `artifacts` that it was made of, and those that were made of it."""
        return self._connection.call("GET", f"{self._path}/lineage", query=options)

    def export(self, file: FilePath, format: ExportFormat = "bundle", *, pipeline: bool | None = None) -> Path:
        """Writes it to a file on this machine. `Client.import_model` reads a bundle, with its steps.

        With `pipeline=False`, the formats `onnx`, `triton` and `mlflow` take features and not raw columns.
        """
        return self._connection.save(f"{self._path}/export", {"format": format, "pipeline": pipeline}, file)

    def to_bytes(self, format: ExportFormat = "bundle", *, pipeline: bool | None = None) -> bytes:
        """What `export` would write."""
        with self._connection.open(
            "GET", f"{self._path}/export", query={"format": format, "pipeline": pipeline}
        ) as response:
            return response.content

    def export_to_uri(self, uri: str, format: ExportFormat = "bundle", **fields: object) -> Json:
        """Has the service write it to storage. `fields` are the API's: `connection`, `overwrite` and `pipeline`."""
        return self._connection.call(
            "POST", f"{self._path}/export", api_fields({"uri": uri, "format": format, **fields})
        )

    def delete(self) -> None:
        """Deletes this version. For a bare name, as in `client.model("fare")`, it deletes all of the model."""
        self._connection.call("DELETE", self._path)

    def _score(
        self, route: str, rows: Any, query: Mapping[str, object], routing_key: str | None
    ) -> tuple[pa.Table, str]:
        if _tables.is_a(rows, "numpy", "ndarray"):
            names = [column["name"] for column in self.describe()["inputs"]]
            if rows.ndim != 2 or rows.shape[1] != len(names):
                raise ValueError(f"Cannot use an array of shape {rows.shape}: {self} takes the columns {names}.")
            rows = dict(zip(names, rows.T, strict=True))
        return score_in_parts(self._connection, self.reference, route, _tables.to_arrow(rows), query, routing_key)


def _labels(probabilities: pa.Table, model: Json) -> pa.ChunkedArray:
    """The labels that the service's JSON answers have: by the threshold for two classes, else the first likeliest."""
    if "classes" not in model:
        raise ValueError(f"Cannot classify with {model['model']}@{model['version']}: it has no classes. Use predict.")
    classes = model["classes"]
    if "positiveClass" in model:
        positive = classes.index(model["positiveClass"])
        chosen = pc.if_else(pc.greater_equal(probabilities[0], model["threshold"]), positive, 1 - positive)
    else:
        greatest, chosen = pc.max_element_wise(*probabilities.columns), pa.scalar(None, pa.int64())
        for index in reversed(range(len(classes))):
            chosen = pc.if_else(pc.equal(probabilities[index], greatest), index, chosen)
    return pc.take(pa.array(classes), chosen)
