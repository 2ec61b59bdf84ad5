"""The keyword arguments of each type of job.

They are the API's fields in snake case. Their values are sent as they stand, so a nested dictionary has the API's keys.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from coppice.jobs import Job
from coppice.models import Model

Fields: TypeAlias = Mapping[str, Any]
Device: TypeAlias = Literal["auto", "cuda", "cpu"]


class JobOptions(TypedDict, total=False):
    timeout_seconds: int
    tags: Mapping[str, str]
    priority: int
    after: Sequence[Job | str]


class WorkerOptions(JobOptions, total=False):
    device: Device
    workers: int


class TrainOptions(WorkerOptions, total=False):
    label: str
    labels: Sequence[str]
    label_upper_bound: str
    weight: str
    offset: str
    group: str
    pipeline: str
    steps: Sequence[Fields]
    save_pipeline: str
    features: Sequence[str]
    exclude: Sequence[str]
    categorical: Sequence[str]
    algorithm: Literal["xgboost", "randomForest", "kmeans"]
    params: Fields
    rounds: int
    early_stopping_rounds: int
    budget_seconds: int
    continue_from: Model | str
    validation: Fields
    test: Fields
    positive_class: str
    threshold: float | Fields
    class_weights: Literal["balanced"] | Mapping[str, float]
    calibrate: bool
    intervals: Fields
    on_missing_label: Literal["fail", "drop"]
    promote: str | Fields
    """An alias, or the API's object."""


class TuneOptions(JobOptions, total=False):
    space: Fields
    trials: int
    seed: int
    metric: str
    reduction: int
    budget_seconds: int
    compare_default: bool
    workers: int


class SweepOptions(JobOptions, total=False):
    scaling: Literal["strong", "weak"]
    samples: int


class ScoreOptions(WorkerOptions, total=False):
    keep: Sequence[str]
    label: str
    explain: bool | Fields


class EvaluateOptions(WorkerOptions, total=False):
    label: str
    metrics: Sequence[str]
    segments: Sequence[str]
    partial_dependence: Fields
    shap: Fields


class TransformOptions(WorkerOptions, total=False):
    pipeline: str
    steps: Sequence[Fields]
    save_pipeline: str


class ProfileOptions(WorkerOptions, total=False):
    steps: Sequence[Fields]
    columns: Sequence[str]
    quantiles: Sequence[float]
    bins: int
    top: int
