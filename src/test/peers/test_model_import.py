"""Models of ONNX, CatBoost, LightGBM and MLflow in the real service, against those tools' own answers."""

import json
import shutil
import urllib.error
import urllib.request
import uuid
from pathlib import Path

import catboost
import lightgbm
import mlflow
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import xgboost
from mlflow.models import infer_signature
from skl2onnx import to_onnx
from sklearn import ensemble

import coppice
from foreign_models import CATBOOST, FAMILIES, FULL, NAMED, NUMBERS, ROWS, TRAIN, TWO, Y, onnx_case

NAMES = dict(zip(NUMBERS, ["net income", "Age", "größe", "rooms"], strict=True))


class RefusedError(Exception):
    pass


def call(service, path, body=None, kind="application/octet-stream"):
    request = urllib.request.Request(service.url + path, body, {"Content-Type": kind})
    try:
        with urllib.request.urlopen(request) as response:
            content = response.read()
            return json.loads(content) if "json" in response.headers["Content-Type"] else content
    except urllib.error.HTTPError as error:
        raise RefusedError(json.load(error)["detail"]) from None


def send(service, body, kind="application/octet-stream"):
    name = "m" + uuid.uuid4().hex[:12]
    call(service, f"/api/v1/models/{name}/versions", body, kind)
    return name


def ask(service, model, rows, route="predict"):
    return call(service, f"/api/v1/models/{model}/{route}", rows.to_csv(index=False).encode(), "text/csv")


def assert_close(actual, expected, tolerance, name=""):
    np.testing.assert_allclose(np.ravel(actual), np.ravel(expected), rtol=tolerance, atol=tolerance, err_msg=name)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_model_answers_as_its_tool_does_or_is_refused(service, family):
    for case in family():
        if case.refusal:
            with pytest.raises(RefusedError) as refusal:
                send(service, case.file)
            assert case.refusal in str(refusal.value)
            continue
        model = send(service, case.file)
        rows = case.probes(count=400, edges=50)
        tolerance = 1e-6 if case.extension == "onnx" else 1e-12
        answer = ask(service, model, rows)
        assert_close(answer["predictions"], case.answers["expected"](rows), tolerance, case.name)
        if "labels" in case.answers:
            assert list(map(str, answer["labels"])) == [
                str(label).removesuffix(".0") for label in np.ravel(case.answers["labels"](rows))
            ], case.name
        if "contribs" in case.answers:
            explained = ask(service, model, rows, "explain")
            assert_close(explained["contributions"], case.answers["contribs"](rows), 1e-9, case.name)
        if list(rows) == NUMBERS:
            numbers = np.where(rows.isna(), None, rows).ravel().tolist()
            tensor = {"name": "input__0", "datatype": "FP64", "shape": rows.shape, "data": numbers}
            request = json.dumps({"inputs": [tensor]}).encode()
            inferred = call(service, f"/v2/models/{model}/infer", request, "application/json")
            assert_close(inferred["outputs"][0]["data"], answer["predictions"], 1e-12, case.name)
        library = {"onnx": "onnx", "txt": "lightgbm"}.get(case.extension, "catboost")
        assert call(service, f"/api/v1/models/{model}/export?format={library}") == case.file, case.name


@pytest.mark.parametrize(
    "estimator",
    [
        ensemble.RandomForestClassifier(random_state=0),
        ensemble.ExtraTreesClassifier(random_state=0),
        ensemble.HistGradientBoostingClassifier(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_default_estimator_answers_as_scikit_learn_does(service, estimator):
    estimator.fit(TRAIN.to_numpy("float32"), NAMED)
    file = to_onnx(estimator, FULL.to_numpy("float32"), options={"zipmap": False}).SerializeToString()
    model = send(service, file)
    rows = pd.DataFrame(np.random.default_rng(3).normal(size=(1000, 4)), columns=NUMBERS, dtype="float32")
    rows.loc[::5, "f0"] = np.nan
    answer = ask(service, model, rows)
    assert answer["classes"] == list(estimator.classes_)
    values = np.array(answer["predictions"])
    assert_close(values, onnxruntime.InferenceSession(file).run(["probabilities"], {"X": rows.to_numpy()}), 1e-5)
    # skl2onnx keeps the side that a missing value takes for the histogram estimators alone.
    kept = rows["f0"].notna().to_numpy() | isinstance(estimator, ensemble.HistGradientBoostingClassifier)
    assert_close(values[kept], estimator.predict_proba(rows.to_numpy()[kept]), 1e-5)


def test_a_default_catboost_model(service, tmp_path):
    trained = catboost.CatBoostClassifier(verbose=0, thread_count=1, allow_writing_files=False).fit(TRAIN, NAMED)
    trained.save_model(tmp_path / "model")
    answer = ask(service, send(service, (tmp_path / "model").read_bytes()), ROWS)
    assert_close(answer["predictions"], trained.predict_proba(ROWS), 1e-12)


def folder_of(service, flavour, model, **options):
    path = service.folder / uuid.uuid4().hex
    signature = infer_signature(TRAIN.rename(columns=NAMES))
    getattr(mlflow, flavour).save_model(model, path, signature=signature, pip_requirements=[], **options)
    return path


def zipped(folder):
    return Path(shutil.make_archive(folder, "zip", folder.parent, folder.name)).read_bytes()


def trained_for(flavour):
    """A model, and its own prediction. Only LightGBM's has seen the names of the columns."""
    matrix = TRAIN.to_numpy()
    if flavour == "xgboost":
        model = xgboost.XGBRegressor(n_estimators=5, n_jobs=1).fit(matrix, Y)
    elif flavour == "lightgbm":
        model = (
            lightgbm.LGBMRegressor(n_estimators=5, n_jobs=1, verbose=-1).fit(TRAIN.rename(columns=NAMES), Y).booster_
        )
    elif flavour == "catboost":
        model = catboost.CatBoostRegressor(**CATBOOST).fit(matrix, Y)
    else:
        model = to_onnx(ensemble.RandomForestRegressor(5, random_state=0).fit(matrix, Y), matrix.astype("float32"))
        return model, onnx_case(flavour, model).answers["expected"](ROWS)
    return model, model.predict(ROWS.to_numpy())


@pytest.mark.parametrize("flavour", ["xgboost", "lightgbm", "catboost", "onnx"])
def test_an_mlflow_folder_takes_the_columns_of_its_signature(service, flavour):
    trained, expected = trained_for(flavour)
    folder = folder_of(service, flavour, trained)
    by_uri = send(service, json.dumps({"uri": folder.as_uri()}).encode(), "application/json")
    for model in (by_uri, send(service, zipped(folder))):
        assert [column["name"] for column in call(service, f"/api/v1/models/{model}")["inputs"]] == [*NAMES.values()]
        answer = ask(service, model, ROWS.rename(columns=NAMES).iloc[:, ::-1])
        assert_close(answer["predictions"], expected, 1e-6)


def test_a_pickle_in_an_mlflow_folder_is_refused(service):
    forest = ensemble.RandomForestClassifier(2).fit(TRAIN, TWO)
    with pytest.raises(RefusedError, match=r"'sklearn', a pickle.*skl2onnx"):
        send(service, zipped(folder_of(service, "sklearn", forest)))
    wrapper = lightgbm.LGBMClassifier(n_estimators=2, verbose=-1).fit(TRAIN, TWO)
    with pytest.raises(RefusedError, match=r"'model.pkl', a pickle.*booster_"):
        send(service, zipped(folder_of(service, "lightgbm", wrapper)))


def test_a_folder_that_coppice_exported_comes_back_with_its_pipeline(service):
    name = "m" + uuid.uuid4().hex[:12]
    coppice.Client(service.url).upload(TRAIN.assign(y=NAMED), name)
    steps = [{"derive": {"both": "f0 * f2"}}]
    request = {"type": "train", "dataset": name, "model": name, "label": "y", "rounds": 5, "steps": steps}
    job = call(service, "/api/v1/jobs", json.dumps(request).encode(), "application/json")
    assert call(service, f"/api/v1/jobs/{job['id']}?wait=120")["state"] == "succeeded"

    again = send(service, call(service, f"/api/v1/models/{name}/export?format=mlflow"))
    assert call(service, f"/api/v1/models/{again}")["steps"] == steps
    assert ask(service, again, ROWS) == ask(service, name, ROWS) | {"model": again}
