import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from coppice import CoppiceClassifier, CoppiceRegressor

pytestmark = pytest.mark.filterwarnings("ignore::coppice.CoppiceWarning")


@pytest.fixture(scope="module")
def X(trips):
    return trips.drop(columns="fare")


@pytest.fixture(scope="module")
def fitted(X, trips):
    return CoppiceRegressor(n_estimators=20, random_state=1).fit(X, trips["fare"])


def test_cross_validation_in_other_processes(client, X, trips):
    estimator = CoppiceRegressor(n_estimators=20, client=client)

    assert cross_val_score(estimator, X, trips["fare"], cv=2, n_jobs=2, error_score="raise").min() > 0.97


def test_a_search_over_a_pipeline_with_sparse_features(X, trips):
    encode = make_column_transformer((OneHotEncoder(), ["vendor"]), ("passthrough", ["distance"]), sparse_threshold=1)
    pipeline = make_pipeline(encode, CoppiceClassifier(n_estimators=1))
    search = GridSearchCV(pipeline, {"coppiceclassifier__max_depth": [1, 4]}, scoring="roc_auc", cv=2, refit=False)

    search.fit(X, trips["fare"] > 22)

    assert search.best_params_ == {"coppiceclassifier__max_depth": 4}
    assert search.best_score_ > 0.97


def test_every_row_and_column_trains_and_no_job_is_left(client, fitted, X):
    assert fitted.result_["rows"]["train"] == len(X)
    assert fitted.feature_names_in_.tolist() == fitted.result_["features"] == ["vendor", "passengers", "distance"]
    assert fitted.feature_importances_.argsort().tolist() == [1, 0, 2]
    assert fitted.feature_importances_.sum() == pytest.approx(1)
    assert fitted.result_["model"] not in [job["request"].get("model") for job in client.jobs()]


def test_a_pickle_a_published_model_and_a_polars_frame_give_the_same_answers(fitted, X, name):
    expected = fitted.predict(X)

    assert expected.shape == (len(X),)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(X), expected)
    np.testing.assert_array_equal(fitted.predict(pl.from_pandas(X)), expected)
    np.testing.assert_array_equal(fitted.publish(name).predict(X)["prediction"], expected)


def test_a_clone_is_not_fitted_and_other_columns_are_refused(fitted, X):
    with pytest.raises(NotFittedError):
        clone(fitted).predict(X)
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(X[["distance", "vendor", "passengers"]])


@pytest.mark.parametrize(
    "classes", [[False, True], [0, 1], [0.0, 1.0], [-1, 1], [2, 10, 100], ["no", "yes"], ["", " a", "B"]], ids=str
)
def test_classes_keep_their_type_and_their_order(classes):
    codes = np.arange(90) % len(classes)
    X, y = codes.reshape(-1, 1).astype(float), np.array(classes)[codes]

    classifier = CoppiceClassifier(n_estimators=3).fit(X, y)
    predicted = classifier.predict(X)

    assert classifier.classes_.tolist() == classes
    assert predicted.dtype == y.dtype
    np.testing.assert_array_equal(predicted, y)
    np.testing.assert_array_equal(classifier.predict_proba(X).argmax(axis=1), codes)


def test_the_positive_class_and_the_threshold_are_the_models():
    X, y = np.zeros((100, 1)), np.array(["rare"] * 30 + ["usual"] * 70)

    classifier = CoppiceClassifier(n_estimators=5, options={"positive_class": "rare", "threshold": 0.2}).fit(X, y)

    np.testing.assert_allclose(classifier.predict_proba(X[:1]), [[0.3, 0.7]], atol=1e-3)
    assert classifier.predict(X[:1]).tolist() == ["rare"]


def test_weights_count_and_labels_of_zero_and_one_are_regressed_on():
    X, y = pd.DataFrame({"label": np.zeros(100), "Weight": 0.0}), np.arange(100) % 2

    regressor = CoppiceRegressor(n_estimators=5).fit(X, y, sample_weight=1 + 3 * y)

    assert regressor.result_["params"]["objective"] == "reg:squarederror"
    assert regressor.predict(X[:1]) == pytest.approx([0.8], abs=1e-3)


def test_predictions_have_the_shape_of_the_labels():
    X = np.arange(200.0).reshape(-1, 1)

    forest = CoppiceRegressor(algorithm="randomForest", n_estimators=8).fit(X, X)
    several = CoppiceRegressor(n_estimators=20).fit(X, np.hstack([X, -X]))

    np.testing.assert_allclose(forest.predict([[50]]), [[50]], atol=4)
    np.testing.assert_allclose(several.predict([[50]]), [[50, -50]], atol=4)


def test_with_no_parameters_the_service_chooses_them(X, trips):
    classifier = CoppiceClassifier(random_state=0).fit(X, pd.qcut(trips["fare"], 3, labels=[3, 5, 8]))

    assert classifier.result_["recipe"]["folds"] == 5
    assert classifier.classes_.tolist() == [3, 5, 8]
