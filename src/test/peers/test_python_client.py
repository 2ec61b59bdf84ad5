"""The Python client's tests that need a service of their own, or too long for CI."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.utils.estimator_checks import check_estimator

import coppice

CLIENT = Path(__file__).resolve().parents[3] / "clients/python"


def table(rows):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.random(rows), "kind": random.choice(["a", "b", "c"], rows)})
    return frame.assign(y=frame["x"] + (frame["kind"] == "b"))


def test_its_own_tests_pass_with_the_older_pandas_and_pyarrow(service):
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=CLIENT, env=os.environ | {"COPPICE_URL": service.url}, check=True
    )


@pytest.mark.filterwarnings("ignore::coppice.CoppiceWarning")
@pytest.mark.parametrize("kind", [coppice.CoppiceRegressor, coppice.CoppiceClassifier])
def test_an_estimator_passes_scikit_learns_checks(service, kind):
    estimator = kind(n_estimators=10, client=coppice.Client(service.url))

    # These two compare with a tolerance of 1e-7, and a probability may differ in its last single-precision bit.
    rounded = {f"check_sample_weight_equivalence_on_{data}_data": "single precision" for data in ("dense", "sparse")}
    checks = check_estimator(
        estimator, expected_failed_checks=rounded if is_classifier(estimator) else None, on_fail=None, on_skip=None
    )

    assert {check["check_name"]: check["exception"] for check in checks if check["status"] == "failed"} == {}
    assert sum(check["status"] == "passed" for check in checks) > 50


def test_tables_past_the_services_limits_go_in_parts_and_wait_their_turn(start_service):
    limits = {
        "COPPICE_SERVING_MAX_BODY_SIZE": "256K",
        "COPPICE_SERVING_BODY_MEMORY": "256K",
        "COPPICE_LIMITS_ROWS": "5000",
    }
    client, rows = coppice.Client(start_service(limits).url), table(400_000)
    model = client.train(rows.head(2000), "parts", label="y", rounds=10)
    expected = client.score(rows, model)

    with ThreadPoolExecutor(2) as threads:
        for answer in threads.map(model.predict, [rows, rows.head(50_000)]):
            pd.testing.assert_frame_equal(answer, expected.head(len(answer)))
    explained = model.explain(rows.head(20_000))
    np.testing.assert_allclose(
        explained.filter(regex="shap|bias").sum(axis=1), expected["prediction"][:20_000], atol=1e-5
    )


@pytest.mark.filterwarnings("error:The temporary:coppice.CoppiceWarning")
def test_each_role_does_what_it_may(start_service):
    keys = {role: f"{role}-0123456789abcdef0123456789" for role in ("predict", "write", "admin")}
    url = start_service({"COPPICE_API_KEYS": ",".join(f"{role}:{key}" for role, key in keys.items())}).url
    predictor, writer, admin = (coppice.Client(url, key) for key in keys.values())
    rows = table(200)

    model = writer.train(rows, "roles", label="kind", rounds=3)
    pd.testing.assert_frame_equal(predictor.model("roles").predict(rows), model.predict(rows))
    pd.testing.assert_frame_equal(predictor.model("roles").explain(rows), model.explain(rows))
    with pytest.raises(coppice.CoppiceError, match="access_denied"):
        predictor.train(rows, "roles", label="y")
    with pytest.raises(coppice.CoppiceError, match="unauthenticated"):
        coppice.Client(url, "wrong").upload(table(2_000_000), "large")
    with pytest.raises(coppice.CoppiceError, match="needs the role admin"):
        coppice.CoppiceRegressor(client=writer).fit(rows[["x"]], rows["y"])
    coppice.CoppiceRegressor(n_estimators=2, client=admin).fit(rows[["x"]], rows["y"]).predict(rows[["x"]])

    assert [item["model"] for item in admin.models()] == ["roles"]
    assert list(admin.datasets()) == []


def test_files_and_models_go_by_uri(service):
    client, rows = coppice.Client(service.url), table(200)
    rows.to_parquet(service.folder / "by-uri.parquet")
    bundle = (service.folder / "by-uri.zip").as_uri()

    dataset = client.register((service.folder / "by-uri.parquet").as_uri(), "by-uri")
    model = client.train(dataset, "by-uri", label="y", rounds=3)
    model.export_to_uri(bundle, overwrite=True)

    pd.testing.assert_frame_equal(client.import_model(bundle, "by-uri-copy").predict(rows), model.predict(rows))
    assert [entry.name for entry in onnx.load_from_string(model.to_bytes("onnx", pipeline=False)).graph.input] == [
        "features"
    ]
