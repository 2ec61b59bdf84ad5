"""scikit-learn estimators that train and predict on a Coppice service.

A fitted estimator holds its model's bundle, and the service holds the model only during a call. So clones, searches
and worker processes leave nothing there, and a pickle works with any service. `publish` serves the model for good.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from coppice import _tables
from coppice._http import Json, api_fields
from coppice._temporary import deleted_after, temporary_name
from coppice.client import Client
from coppice.errors import CoppiceError
from coppice.jobs import wait_or_cancel
from coppice.models import Model

Floats: TypeAlias = NDArray[np.float64]

_PARAMS = ("objective", "learning_rate", "max_depth", "min_child_weight", "subsample", "colsample_bytree", "reg_lambda")


class _Estimator(BaseEstimator):
    def __init__(
        self,
        *,
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        max_depth: int | None = None,
        min_child_weight: float | None = None,
        subsample: float | None = None,
        colsample_bytree: float | None = None,
        reg_lambda: float | None = None,
        objective: str | None = None,
        early_stopping_rounds: int | None = None,
        algorithm: Literal["xgboost", "randomForest"] = "xgboost",
        random_state: int | np.random.RandomState | None = None,
        params: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        client: Client | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.reg_lambda = reg_lambda
        self.objective = objective
        self.early_stopping_rounds = early_stopping_rounds
        self.algorithm = algorithm
        self.random_state = random_state
        self.params = params
        self.options = options
        self.client = client

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the gain. It is 0 for one that only steps read."""
        check_is_fitted(self)
        gains = {entry["feature"]: entry["gain"] for entry in self.result_["importance"]}
        shares = np.array([gains.get(name, 0.0) for name in self._names], dtype=np.float64)
        return shares / (sum(gains.values()) or 1.0)

    def publish(self, name: str) -> Model:
        """Adds the fitted model to the service, as a version of `name`."""
        check_is_fitted(self)
        return (self.client or Client()).import_model(self._bundle, name)

    def _fit(self, X: Any, labels: list[Any], weights: ArrayLike | None, objective: str | None = None) -> None:
        table = self._table(X, reset=True)
        check_consistent_length(table, *labels, weights)
        fields: Json = {}
        side = [self._unused_name("label" if len(labels) == 1 else f"label_{i}") for i in range(len(labels))]
        for name, label in zip(side, labels, strict=True):
            table = table.append_column(name, pa.array(label))
        fields.update({"label": side[0]} if len(side) == 1 else {"labels": side})
        if weights is not None:
            fields["weight"] = self._unused_name("weight")
            table = table.append_column(fields["weight"], pa.array(_weights(weights)))
        with self._service() as client, _temporary_model(client) as model:
            dataset = client.dataset(temporary_name())
            with deleted_after(dataset):
                client.upload(table, dataset.name)
                job = client.submit("train", dataset=dataset, model=model, **fields | self._request(objective))
                with deleted_after(job):
                    result = wait_or_cancel(job)
            self._description, self._bundle = model.describe(), model.to_bytes()
        self.result_ = result

    def _request(self, objective: str | None) -> Json:
        params = {name: value for name in _PARAMS if (value := getattr(self, name)) is not None}
        params = {**({"objective": objective} if objective else {}), **params, **(self.params or {})}
        options = api_fields(self.options or {})
        request: Json = {"algorithm": self.algorithm, "earlyStoppingRounds": self.early_stopping_rounds}
        if self.algorithm == "xgboost":
            request["rounds"] = self.n_estimators
        elif self.n_estimators is not None:
            params["trees"] = self.n_estimators
        # A seed alone would count as a parameter, and so turn off the service's recipe.
        if params or self.n_estimators or self.early_stopping_rounds or self.algorithm != "xgboost":
            if self.random_state is not None:
                params.setdefault("seed", _seed(self.random_state))
            fits_held_out = options.keys() & {"calibrate", "intervals"} or isinstance(options.get("threshold"), Mapping)
            if not self.early_stopping_rounds and not fits_held_out:
                request["validation"] = {"fraction": 0}
        if not options.keys() & {"steps", "pipeline"}:
            side = [options.get(field) for field in ("offset", "group", "weight", "labelUpperBound")]
            request["features"] = [name for name in self._names if name not in side]
        return request | {"params": params} | options

    def _ask(self, call: Callable[[Model, pa.Table], pa.Table], X: Any) -> pa.Table:
        check_is_fitted(self)
        table = self._table(X, reset=False)
        with self._service() as client, _temporary_model(client) as model:
            return call(client.import_model(self._bundle, model.name), table)

    def _values(self, X: Any) -> Floats:
        """The model's outputs, without the ends of any intervals."""
        return _tables.to_numpy(self._ask(Model.predict, X))[:, : self._description["outputs"]]

    def _table(self, X: Any, *, reset: bool) -> pa.Table:
        """X's columns under the names that they had in `fit`. A frame keeps its types, and its index is no column."""
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            columns = _tables.columns_of(X)
        else:
            X = validate_data(self, X, reset=reset, accept_sparse=True, dtype=None, ensure_all_finite=False)
            # Dense, since XGBoost would take a sparse matrix's zeros as missing, where scikit-learn means 0.
            columns = list(enumerate((X.toarray() if hasattr(X, "toarray") else X).T))
        if reset:
            self._names = [name if isinstance(name, str) else f"x{i}" for i, (name, _) in enumerate(columns)]
        return _tables.from_columns([(name, values) for name, (_, values) in zip(self._names, columns, strict=True)])

    def _unused_name(self, name: str) -> str:
        taken = any(name == column.strip().lower() for column in self._names)
        return self._unused_name(f"{name}_") if taken else name

    @contextmanager
    def _service(self) -> Iterator[Client]:
        with nullcontext(self.client) if self.client else Client(progress=False) as client:
            yield client


class CoppiceRegressor(RegressorMixin, _Estimator):
    """Boosted trees or a random forest, for one label or several.

    With no parameter set, the service chooses them from the table. With any, the rest have XGBoost's defaults.

    Args:
        n_estimators: The boosting rounds, or a forest's trees.
        early_stopping_rounds: Holds out a tenth of the rows to stop on. Without it every row trains.
        random_state: The seed of the sampling that other parameters ask for.
        params: More of XGBoost's parameters.
        options: More arguments of `Client.train`, such as `device`, `workers` and `steps`.
        client: By default one for `COPPICE_URL` and `COPPICE_API_KEY`. It needs the role `admin`, to delete models.

    Attributes:
        result_: The training job's result, with its metrics.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        values = check_array(_required(y), ensure_2d=False, dtype=np.float64, input_name="y")
        self._flat = values.ndim == 1
        # The service would take labels of nothing but 0 and 1 for classes.
        objective = "reg:squarederror" if np.isin(values, (0, 1)).all() else None
        self._fit(X, list(values.reshape(len(values), -1).T), sample_weight, objective)
        return self

    def predict(self, X: Any) -> Floats:
        values = self._values(X)
        return values[:, 0] if self._flat and values.shape[1] == 1 else values


class CoppiceClassifier(ClassifierMixin, _Estimator):
    """As `CoppiceRegressor`, for two classes or more.

    Attributes:
        classes_: The labels that `fit` saw, sorted and in their own type. `predict_proba` has a column for each.
        result_: The training job's result, with its metrics.
    """

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        labels = check_array(column_or_1d(_required(y), warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Cannot train a classifier on one class.")
        # The service classifies booleans, 0 and 1, and text. It would regress on other numbers.
        names = self.classes_.tolist()
        self._sent = names if names == [0, 1] and not isinstance(names[0], float) else [str(name) for name in names]
        self._fit(X, [pa.array(self._sent).take(codes)], sample_weight)
        return self

    def predict_proba(self, X: Any) -> Floats:
        values = self._values(X)
        if values.shape[1] == 1:
            first_is_positive = self._description["positiveClass"] == self._sent[0]
            return np.hstack([values, 1 - values] if first_is_positive else [1 - values, values])
        # The service sorts the classes as text.
        return values[:, [self._description["classes"].index(name) for name in self._sent]]

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class, or of two the positive one from the model's threshold on."""
        labels = self._ask(Model.classify, X)["label"]
        return np.asarray(self.classes_[pc.index_in(labels, pa.array(self._sent)).to_numpy()])


@contextmanager
def _temporary_model(client: Client) -> Iterator[Model]:
    """A name for a model that is deleted at the end. A caller who could not delete it is refused at the start."""
    model = client.model(temporary_name())
    try:
        model.delete()
    except CoppiceError as e:
        if e.code == "access_denied":
            reason = "An estimator deletes the models that it makes, which needs the role admin. Client.train does not."
            raise CoppiceError(e.code, reason, e.status) from None
        if e.code != "not_found":
            raise
    with deleted_after(model):
        yield model


def _required(y: ArrayLike | None) -> ArrayLike:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    return y


def _weights(given: ArrayLike) -> Floats:
    weights: Floats = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.ndim != 1 or (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight must be one number a row, with none negative and not all zero.")
    return weights


def _seed(random_state: int | np.random.RandomState) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return random_state
