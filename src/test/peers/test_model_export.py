"""Exported models, run by the tools that they are for, against /predict."""

import io
import json
import uuid
import zipfile
from pathlib import Path

import lightgbm
import mlflow
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import requests
import xgboost
from google.protobuf import text_format
from mlflow.pyfunc import scoring_server
from tritonclient.grpc import model_config_pb2

FEATURES = ["x", "count", "colour", "flag", "shop", "hour", "km", "short"]
STEPS = [
    {"derive": {"hour": "hour(at)", "km": "haversine_km(40.7, -74, lat, -73.9)"}},
    {"derive": {"short": "colour ILIKE '_'"}},
    {"categorify": {"columns": ["shop"], "as": "category"}},
    {"fillMissing": {"columns": ["count"], "strategy": "mean"}},
    {"normalize": {"columns": ["km"]}},
]
JOBS = {
    "regression": {"label": "amount"},
    "binary": {"label": "bought", "threshold": 0.3, "calibrate": True, "validation": {"fraction": 0.4}},
    "multiclass": {"label": "tier"},
    "poisson": {"label": "visits", "params": {"objective": "count:poisson"}},
    "dart": {"label": "amount", "params": {"booster": "dart", "rate_drop": 0.3}},
    "forest": {"label": "bought", "algorithm": "randomForest", "rounds": None, "params": {"trees": 9}},
    "offset": {"label": "visits", "offset": "exposure", "params": {"objective": "count:poisson"}},
    "intervals": {"label": "amount", "intervals": {"coverage": 0.8}, "validation": {"fraction": 0.4}},
    "labels": {"labels": ["amount", "visits"]},
    "quantiles": {"label": "amount", "params": {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}},
    "kmeans": {"algorithm": "kmeans", "rounds": None, "features": ["x", "km"], "params": {"k": 4}, "steps": STEPS[:1]},
}
NOT_FOR_FIL = {
    "offset": "cannot add an offset",
    "intervals": "gives no prediction intervals",
    "labels": "has several outputs only for a softmax",
    "quantiles": "has several outputs only for a softmax",
    "kmeans": "serves only trees",
}


def table(rows, seed):
    """Few distinct values, so that many lie on thresholds. Every input has missing ones."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": random.integers(-20, 20, rows) / 10,
            "count": pd.array(random.integers(0, 9, rows), "Int64"),
            "colour": random.choice(["red", "grün", "blue", *"😀abcdefghijklmnopqrstuvwxyz"], rows).astype(object),
            "flag": pd.array(random.random(rows) < 0.5, "boolean"),
            "shop": pd.array(random.integers(0, 40, rows) + 2**53, "Int64"),
            "at": pd.Timestamp("2024-02-28") + pd.to_timedelta(random.integers(0, 10**6, rows), "s"),
            "lat": 40 + random.integers(0, 50, rows) / 50,
        }
    )
    signal = frame.x + frame["count"] / 4 + frame.flag + frame.shop % 3 + frame.lat * 2 - 81 + frame["at"].dt.hour / 12
    signal = (signal + frame.colour.map(lambda name: ord(name[0]) % 3) + random.normal(size=rows)).to_numpy(float)
    frame = frame.mask(random.random(frame.shape) < 0.1)
    return frame.assign(
        exposure=random.normal(size=rows) / 4,
        amount=signal,
        bought=np.where(signal > 4.5, "yes", "no"),
        tier=np.digitize(signal, [3, 5]) * 10,
        visits=random.poisson(np.exp(signal / 5)),
    )


@pytest.fixture(scope="module")
def rows():
    frame = table(400, 2)
    frame.loc[:3, "colour"] = ["unseen", " red\t", "", "gru\u0308n"]
    frame.loc[4, "shop"] = 5
    frame.index = frame.index[::-1] + 7
    return frame


@pytest.fixture(scope="module")
def api(service):
    return f"{service.url}/api/v1"


def ok(answer):
    assert answer.ok, answer.text
    return answer


@pytest.fixture(scope="module")
def train(api):
    dataset = f"export-{uuid.uuid4().hex[:8]}"
    ok(requests.put(f"{api}/datasets/{dataset}/content", table(3000, 1).to_parquet()))
    trained = set()

    def model(kind, fields=None):
        name = f"{dataset}-{kind}"
        if name not in trained:
            job = {"type": "train", "dataset": dataset, "model": name, "steps": STEPS, "features": FEATURES}
            job |= {"rounds": 15} | (fields or JOBS[kind])
            job = {key: value for key, value in job.items() if value is not None}
            ended = ok(requests.post(f"{api}/jobs?wait=120", json=job)).json()
            assert ended["state"] == "succeeded", ended
            trained.add(name)
        return f"{api}/models/{name}"

    return model


def predict(model, frame, **query):
    body = frame.to_json(orient="records", date_format="iso", double_precision=15)
    return ok(requests.post(f"{model}/predict", f'{{"rows": {body}}}', params=query)).json()


def export(model, kind, **query):
    return ok(requests.get(f"{model}/export", params={"format": kind} | query)).content


def unzip(content, folder):
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    return folder


def run_onnx(content, frame):
    onnx.checker.check_model(onnx.load_from_string(content), full_check=True)
    session = onnxruntime.InferenceSession(content)
    feed = {}
    for each in session.get_inputs():
        column = frame[each.name]
        if each.type == "tensor(string)":
            feed[each.name] = column.astype(object).fillna("\uffff").to_numpy()
        elif each.type == "tensor(double)":
            feed[each.name] = column.astype("Float64").to_numpy(np.float64, na_value=np.nan)
        elif column.dtype.kind == "M":
            feed[each.name] = column.to_numpy("datetime64[us]").view(np.int64)
        else:
            feed[each.name] = column.to_numpy(np.int64, na_value=-(2**63))
    return dict(zip([each.name for each in session.get_outputs()], session.run(None, feed), strict=True))


def assert_same(actual, expected):
    expected = np.array(expected, float)
    assert np.shape(actual) == expected.shape
    assert len(np.unique(expected)) > 1
    np.testing.assert_allclose(actual, expected, rtol=2e-6, atol=2e-6)


@pytest.mark.parametrize("kind", JOBS)
def test_onnx_runtime_gives_the_answers_of_predict(train, rows, kind):
    model = train(kind)
    expected = predict(model, rows)

    answers = run_onnx(export(model, "onnx"), rows)

    assert_same(answers["predictions"], expected["predictions"])
    assert_same(answers["margins"], predict(model, rows, output="margin")["predictions"])
    assert list(answers.get("labels", [])) == expected.get("labels", [])
    assert ("intervals" in answers) == (kind == "intervals")
    if kind == "intervals":
        assert_same(answers["intervals"], expected["intervals"])


@pytest.mark.parametrize("kind", JOBS)
def test_mlflow_gives_the_answers_of_predict(train, rows, kind, tmp_path):
    model = train(kind)
    expected = predict(model, rows)

    loaded = mlflow.pyfunc.load_model(str(unzip(export(model, "mlflow"), tmp_path)))
    answers = loaded.predict(rows)

    assert list(answers) == loaded.metadata.get_output_schema().input_names()
    assert list(answers.pop("label") if "label" in answers else []) == expected.get("labels", [])
    if kind == "intervals":
        assert_same(np.column_stack([answers.pop(f"prediction_{end}") for end in ("lower", "upper")]), expected[kind])
    assert_same(answers.to_numpy().squeeze(), expected["predictions"])


def test_mlflow_takes_the_types_that_pandas_and_its_own_server_make(train, rows, tmp_path):
    model = train("regression")
    loaded = mlflow.pyfunc.load_model(str(unzip(export(model, "mlflow"), tmp_path)))
    expected = predict(model, rows)["predictions"]

    retyped = rows.astype({"colour": "category", "count": float, "flag": object})
    assert_same(loaded.predict(retyped).prediction, expected)
    assert len(loaded.predict(rows.head(0))) == 0
    with pytest.raises(ValueError, match="Cannot read the column 'x' as double"):
        loaded.predict(rows.assign(x="many"))
    with pytest.raises(ValueError, match="lost digits"):
        loaded.predict(rows.astype({"shop": float}))

    plain = rows[rows.shop.notna()]
    body = f'{{"dataframe_records": {plain.to_json(orient="records", date_format="iso")}}}'
    served = scoring_server.invocations(body, "application/json", loaded, loaded.metadata.get_input_schema())
    answers = [row["prediction"] for row in json.loads(served.response)["predictions"]]
    assert_same(answers, predict(model, plain)["predictions"])


def test_an_mlflow_folder_holds_the_bundle_and_no_pickle(train, tmp_path):
    model = train("binary")
    folder = unzip(export(model, "mlflow"), tmp_path)

    assert (folder / "bundle.zip").read_bytes() == export(model, "bundle")
    assert {file.suffix for file in folder.rglob("*.*")} == {".zip", ".onnx", ".json", ".py", ".txt", ".yaml"}
    assert mlflow.onnx.load_model(str(folder)).SerializeToString() == export(model, "onnx")


def test_a_step_that_onnx_lacks_is_named_and_the_trees_alone_can_be_had(train, rows, tmp_path):
    steps = [{"derive": {"letters": "length(colour)"}}]
    model = train("letters", {"label": "amount", "steps": steps, "features": ["x", "letters"]})
    for kind in ("onnx", "triton", "mlflow"):
        refused = requests.get(f"{model}/export", params={"format": kind})
        assert refused.status_code == 400
        assert "'letters', steps[0].derive counts the characters" in refused.json()["detail"]

    features = pd.DataFrame({"x": rows.x, "letters": rows.colour.str.len()})
    expected = predict(model, rows)["predictions"]
    session = onnxruntime.InferenceSession(export(model, "onnx", pipeline="false"))
    assert_same(session.run(["predictions"], {"features": features.to_numpy(np.float32)})[0], expected)
    loaded = mlflow.pyfunc.load_model(str(unzip(export(model, "mlflow", pipeline="false"), tmp_path / "mlflow")))
    assert_same(loaded.predict(features).prediction, expected)
    [config] = configs(unzip(export(model, "triton", pipeline="false"), tmp_path / "triton")).values()
    assert config.backend == "fil"


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_an_imported_model_gives_its_own_librarys_answers(api, library, tmp_path):
    frame = table(2000, 3)
    inputs = pd.DataFrame(
        {
            "x": frame.x,
            "colour": frame.colour.replace({"grün": "green", "😀": "smile"}).astype("category"),
            "code": pd.Categorical(frame["count"].fillna(0).astype(int) * 5),
            "zip": pd.Categorical((frame.shop % 3).map("0{}".format, na_action="ignore")),
        }
    )
    file = tmp_path / "model.json"
    if library == "xgboost":
        fitted = xgboost.XGBRegressor(n_estimators=20, enable_categorical=True).fit(inputs, frame.amount)
        fitted.save_model(file)
    else:
        fitted = lightgbm.LGBMRegressor(n_estimators=20, verbose=-1).fit(inputs, frame.amount)
        fitted.booster_.save_model(file)
    model = f"{api}/models/export-{uuid.uuid4().hex[:8]}"
    ok(requests.post(f"{model}/versions", file.read_bytes(), headers={"Content-Type": "application/octet-stream"}))

    expected = fitted.predict(inputs)
    assert_same(predict(model, inputs)["predictions"], expected)
    assert_same(run_onnx(export(model, "onnx"), inputs)["predictions"], expected)
    loaded = mlflow.pyfunc.load_model(str(unzip(export(model, "mlflow"), tmp_path / "mlflow")))
    assert_same(loaded.predict(inputs).prediction, expected)
    triton = requests.get(f"{model}/export?format=triton")
    assert triton.ok if library == "xgboost" else "computes in float32" in triton.json()["detail"]


def configs(repository):
    return {
        file.parent.name: text_format.Parse(file.read_text(), model_config_pb2.ModelConfig())
        for file in repository.glob("*/config.pbtxt")
    }


@pytest.mark.parametrize("kind", NOT_FOR_FIL)
def test_what_fil_would_not_reproduce_is_refused(train, kind):
    refused = requests.get(f"{train(kind)}/export?format=triton")

    assert refused.status_code == 400
    assert NOT_FOR_FIL[kind] in refused.json()["detail"]


@pytest.mark.parametrize("kind", sorted(JOBS.keys() - NOT_FOR_FIL.keys()))
def test_the_steps_of_a_triton_ensemble_fit_together(train, rows, kind, tmp_path):
    model = train(kind)
    name = model.rsplit("/", 1)[1]

    found = configs(unzip(export(model, "triton"), tmp_path))

    ensemble = found.pop(name)
    assert (tmp_path / name / "1").is_dir()
    assert [found[step.model_name].backend for step in ensemble.ensemble_scheduling.step] == ["onnxruntime", "fil"]
    tensors = {each.name: (each.data_type, list(each.dims)) for each in ensemble.input}
    for step in ensemble.ensemble_scheduling.step:
        config = found[step.model_name]
        assert {each.name: (each.data_type, list(each.dims)) for each in config.input} == {
            own: tensors[source] for own, source in step.input_map.items()
        }
        tensors |= {step.output_map[each.name]: (each.data_type, list(each.dims)) for each in config.output}
    [output] = ensemble.output
    width = np.size(predict(model, rows.head(1))["predictions"])
    assert tensors[output.name] == (output.data_type, list(output.dims)) == (model_config_pb2.TYPE_FP32, [width])
    session = onnxruntime.InferenceSession(tmp_path / f"{name}_features/1/model.onnx")
    types = {"TYPE_FP64": "tensor(double)", "TYPE_INT64": "tensor(int64)", "TYPE_STRING": "tensor(string)"}
    assert {each.name: each.type for each in session.get_inputs()} == {
        each.name: types[model_config_pb2.DataType.Name(each.data_type)] for each in ensemble.input
    }


@pytest.mark.parametrize("kind", sorted(JOBS.keys() - NOT_FOR_FIL.keys()))
def test_treelite_gives_the_answers_of_predict_from_a_triton_repository(train, rows, kind, tmp_path):
    """The FIL back end reads every model with Treelite, and on the CPU predicts with it too."""
    treelite = pytest.importorskip("treelite")
    model = train(kind)
    unzip(export(model, "triton"), tmp_path)

    features = run_onnx(next(tmp_path.glob("*_features/1/model.onnx")).read_bytes(), rows)["features"]
    trees = treelite.frontend.load_xgboost_model(next(tmp_path.glob("*_trees/1/xgboost.json")))

    assert_same(treelite.gtil.predict(trees, features).squeeze(), predict(model, rows)["predictions"])


def test_treelite_gives_xgboosts_answers_for_each_objective_that_is_exported(api, tmp_path):
    treelite = pytest.importorskip("treelite")
    references = zipfile.Path(Path(__file__).parents[1] / "resources/forest/reference-models.zip")
    checked = 0
    for folder in references.iterdir():
        if not (folder / "model.json").exists():
            continue
        model = f"{api}/models/export-{uuid.uuid4().hex[:8]}"
        file = (folder / "model.json").read_bytes()
        ok(requests.post(f"{model}/versions?rounds=all", file, headers={"Content-Type": "application/octet-stream"}))
        answer = requests.get(f"{model}/export?format=triton")
        if not answer.ok:
            assert "has several outputs only" in answer.json()["detail"]
            continue
        repository = unzip(answer.content, tmp_path / folder.name)
        inputs = pd.read_csv(io.BytesIO((folder / "input.csv").read_bytes()), float_precision="round_trip")
        features = run_onnx(next(repository.glob("*_features/1/model.onnx")).read_bytes(), inputs)["features"]
        trees = treelite.frontend.load_xgboost_model(next(repository.glob("*_trees/1/xgboost.json")))
        values = treelite.gtil.predict(trees, features)[:, 0]
        [config] = [each for each in configs(repository).values() if each.backend == "fil"]
        if [config.parameters[key].string_value for key in ("is_classifier", "predict_proba")] == ["true", "false"]:
            values = values.argmax(axis=1, keepdims=True)
        expected = pd.read_csv(io.BytesIO((folder / "expected.csv").read_bytes()))
        np.testing.assert_allclose(values, expected, rtol=1e-5, atol=1e-5, err_msg=folder.name)
        checked += 1
    assert checked > 20


@pytest.mark.parametrize("kind", ["onnx", "triton", "mlflow"])
def test_an_export_can_be_written_to_a_uri(service, train, kind):
    model = train("regression")
    file = service.folder / f"{uuid.uuid4()}.{kind}"

    written = ok(requests.post(f"{model}/export", json={"uri": file.as_uri(), "format": kind})).json()

    def parts(content):
        if kind == "onnx":
            return content
        archive = zipfile.ZipFile(io.BytesIO(content))
        return {name: archive.read(name) for name in archive.namelist()}

    assert written["bytes"] == file.stat().st_size
    assert parts(file.read_bytes()) == parts(export(model, kind))
