"""MLflow's loader for a model from Coppice. It feeds the columns of a DataFrame to the model's ONNX file."""

import json
from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd

MISSING_TEXT = "\uffff"
MISSING_INTEGER = -(2**63)
TRUTH = dict.fromkeys(["true", "t", "yes", "1"], 1.0) | dict.fromkeys(["false", "f", "no", "0"], 0.0)


def is_missing(value: Any) -> bool:
    return not value.strip(" \t") if isinstance(value, str) else bool(pd.isna(value))


def number(value: Any) -> float:
    return np.nan if is_missing(value) else float(value)


def integer(value: Any) -> int:
    if is_missing(value):
        return MISSING_INTEGER
    exact = Decimal(value) if isinstance(value, str) else value
    if isinstance(value, float) and abs(value) >= 2**53:
        raise ValueError(f"{value} is a float that may have lost digits; use the type Int64")
    if int(exact) != exact:
        raise ValueError(f"{value} is not a whole number")
    return int(exact)


def text(value: Any) -> str:
    """Numbers and booleans are spelt as Coppice names their categories."""
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return MISSING_TEXT
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if not isinstance(value, Real):
        raise ValueError(f"{value!r} is not text")
    return str(value).removesuffix(".0") if value else "0"


def boolean(value: Any) -> float:
    return np.nan if is_missing(value) else TRUTH[text(value).strip(" \t").lower()]


def timestamp(value: Any) -> int:
    """Microseconds since 1970, in UTC if it has a zone."""
    if is_missing(value):
        return MISSING_INTEGER
    if isinstance(value, Real):
        raise ValueError(f"{value} is a number, which does not say its unit")
    moment = pd.to_datetime(value, format="ISO8601") if isinstance(value, str) else pd.Timestamp(value)
    return int(moment.to_datetime64().astype("datetime64[us]").astype(np.int64))


READERS: dict[str, tuple[Callable[[Any], Any], Any]] = {
    "double": (number, np.float64),
    "integer": (integer, np.int64),
    "string": (text, object),
    "boolean": (boolean, np.float64),
    "timestamp": (timestamp, np.int64),
}


def read_column(rows: pd.DataFrame, name: str, kind: str) -> Any:
    column = rows[name]
    if kind == "double" and column.dtype.kind in "fiub":
        return column.to_numpy(np.float64, na_value=np.nan)
    read, dtype = READERS[kind]
    try:
        return np.array([read(value) for value in column.tolist()], dtype)
    except (ArithmeticError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"Cannot read the column '{name}' as {kind}: {error}") from error


class CoppiceModel:
    def __init__(self, folder: Path) -> None:
        self.layout = json.loads((folder / "layout.json").read_text(encoding="utf-8"))
        self.session = onnxruntime.InferenceSession(str(folder / "model.onnx"), providers=["CPUExecutionProvider"])

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        feed = {each["name"]: read_column(rows, each["name"], each["type"]) for each in self.layout["inputs"]}
        if not self.layout["pipeline"]:
            [features] = self.session.get_inputs()
            dtype = np.float32 if features.type == "tensor(float)" else np.float64
            feed = {features.name: np.column_stack(list(feed.values())).astype(dtype)}
        columns = [
            column.astype(np.float64) if column.dtype == np.float32 else column
            for output in self.session.run(self.layout["outputs"], feed)
            for column in np.atleast_2d(output.T)
        ]
        return pd.DataFrame(dict(zip(self.layout["answers"], columns, strict=True)))


def _load_pyfunc(path: str) -> CoppiceModel:
    return CoppiceModel(Path(path))
