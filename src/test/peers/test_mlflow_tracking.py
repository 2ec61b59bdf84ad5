"""Jobs as runs on a real MLflow tracking server."""

import io
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager

import mlflow
import numpy as np
import pandas as pd
import requests

from conftest import free_ports


def wait_for(find, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "It did not happen in time"
        time.sleep(0.25)
    return found


def is_up(url):
    try:
        return requests.get(f"{url}/health", timeout=5).ok
    except OSError:
        return False


@contextmanager
def tracking_server(folder, port):
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", f"sqlite:///{folder}/mlflow.db"]
    env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = subprocess.Popen(command, cwd=folder, env=env, start_new_session=True)
    try:
        url = f"http://127.0.0.1:{port}"
        wait_for(lambda: is_up(url))
        yield mlflow.MlflowClient(url)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def test_jobs_become_runs_even_if_the_server_was_down(start_service, tmp_path, monkeypatch):
    [port] = free_ports(1)
    service = start_service(
        {"COPPICE_MLFLOW_URI": f"http://127.0.0.1:{port}", "COPPICE_MLFLOW_EXPERIMENT": "R&D fares"}
    )
    api = f"{service.url}/api/v1"
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=500), "z": random.normal(size=500)})
    frame["y"] = frame.x * 2 + random.normal(size=500)
    requests.put(f"{api}/datasets/rows/content", frame.to_csv(index=False)).raise_for_status()
    train = {"dataset": "rows", "model": "fare", "label": "y", "rounds": 12, "params": {"max_depth": 3}}

    def submit(request, wait=120):
        answer = requests.post(f"{api}/jobs?wait={wait}", json=request)
        assert answer.ok, answer.text
        return answer.json()

    trained = submit(train | {"type": "train", "tags": {"team/a=b": "größe"}})
    assert trained["state"] == "succeeded"

    with tracking_server(tmp_path, port) as client:

        def runs(job):
            experiment = client.get_experiment_by_name("R&D fares")
            return experiment and client.search_runs([experiment.experiment_id], f"tags.`coppice.job` = '{job['id']}'")

        def run(job, status):
            found = wait_for(
                lambda: [
                    each for each in runs(job) or [] if each.info.status == status and "coppice.type" in each.data.tags
                ]
            )
            assert len(found) == 1
            return found[0]

        first = run(trained, "FINISHED")
        assert first.info.run_name == f"train fare, job {trained['id']}"
        assert first.data.params.items() >= {"dataset": "rows", "label": "y", "max_depth": "3", "rounds": "12"}.items()
        assert first.data.tags.items() >= {"coppice.model": "fare", "coppice.version": "1", "team_a_b": "größe"}.items()
        assert first.data.metrics["validation.rmse"] == trained["result"]["metrics"]["validation"]["rmse"]
        lines = requests.get(f"{api}/jobs/{trained['id']}/events").text.splitlines()
        events = [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]
        curve = {event["round"]: event["metrics"]["rmse"] for event in events if "round" in event}
        history = client.get_metric_history(first.info.run_id, "curve.rmse")
        assert sorted((point.step, point.value) for point in history) == sorted(curve.items())
        assert len(curve) == 12

        folder = requests.get(f"{api}/models/fare@1/export?format=mlflow").content
        zipfile.ZipFile(io.BytesIO(folder)).extractall(tmp_path / "fare")
        monkeypatch.setenv("MLFLOW_TRACKING_URI", client.tracking_uri)
        client.log_artifacts(first.info.run_id, tmp_path / "fare", "model")
        client.create_registered_model("fare")
        client.create_model_version("fare", f"{first.info.artifact_uri}/model", first.info.run_id)
        expected = requests.post(f"{api}/models/fare/predict", json={"rows": [{"x": 1, "z": 0}]}).json()["predictions"]
        registered = mlflow.pyfunc.load_model("models:/fare/1")
        np.testing.assert_allclose(registered.predict(pd.DataFrame({"x": [1], "z": [0]})).prediction, expected, 1e-6)

        endless = submit(train | {"type": "train", "rounds": 10_000_000, "params": {"eta": 1e-6}}, wait=0)
        wait_for(lambda: "curve.rmse" in run(endless, "RUNNING").data.metrics)
        requests.post(f"{api}/jobs/{endless['id']}/cancel").raise_for_status()
        assert float(run(endless, "KILLED").data.params["eta"]) == 1e-6

        failed = submit(train | {"type": "train", "steps": [{"filter": "x > 99"}]})
        assert failed["error"]["detail"] in run(failed, "FAILED").data.tags["coppice.error"]

        tuned = submit({"type": "tune", "train": train, "space": {"eta": [0.1, 0.2, 0.3]}, "trials": 3})
        parent = run(tuned, "FINISHED")
        trials = [each for each in runs(tuned) if each.data.tags.get("mlflow.parentRunId") == parent.info.run_id]
        assert parent.data.tags["coppice.version"] == "2"
        assert {float(each.data.params["eta"]): each.data.metrics["validation.rmse"] for each in trials} == {
            each["params"]["eta"]: each["metrics"]["rmse"] for each in tuned["result"]["leaderboard"]
        }

        compared = submit({"type": "evaluate", "dataset": "rows", "models": ["fare@1", "fare@2"]})
        second = compared["result"]["versions"][1]["metrics"]["rmse"]
        assert run(compared, "FINISHED").data.metrics["fare.v2.rmse"] == second
        scored = submit({"type": "score", "dataset": "rows", "model": "fare@1", "output": {"dataset": "scored"}})
        assert run(scored, "FINISHED").data.metrics["rmse"] == scored["result"]["metrics"]["rmse"]
