import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import requests

import coppice
from coppice import _http, options

ENDLESS = {"label": "fare", "rounds": 10_000_000}


def test_a_table_becomes_a_served_model_with_a_progress_bar(trips, name, capsys):
    with coppice.Client(progress=True) as client:
        model = client.train(trips, name, label="fare", features=trips.columns[:3], rounds=30, promote="live")

        assert (model.name, model.version) == (name, 1)
        assert model.metrics["validation"]["rmse"] < 1
        assert client.alias(name, "live").describe()["version"] == 1
    assert "100%" in capsys.readouterr().err


def test_the_services_warnings_point_at_the_caller(client, dataset, name):
    with pytest.warns(coppice.CoppiceWarning, match="nthread") as caught:
        client.train(dataset, name, label="fare", params={"nthread": 2}, rounds=1)

    assert caught[0].filename == __file__


def test_a_failed_job_raises_its_error(client, trips, name):
    with pytest.raises(coppice.JobError) as error:
        client.train(trips, name, label="passengers", rounds=1)

    failed = client.job(error.value.job_id)
    assert error.value.code == "invalid_data"
    assert error.value.message == failed.describe()["error"]["detail"]
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)


def test_a_submitted_job_can_be_followed(client, dataset, name):
    job = client.submit("train", dataset=dataset, model=name, label="fare", rounds=3)

    assert [event["round"] for event in job.events() if "round" in event] == [0, 1, 2]
    assert job.wait()["rounds"] == 3
    assert "training" in job.logs()
    assert job.id in [item["id"] for item in client.jobs()]


def test_a_wait_that_times_out_leaves_the_job_running(client, dataset, name):
    job = client.submit("train", dataset=dataset, model=name, **ENDLESS)
    try:
        with pytest.raises(TimeoutError):
            job.wait(timeout=0)
        assert job.describe()["state"] in ("queued", "running")
    finally:
        job.cancel()

    with pytest.raises(coppice.JobError, match="cancelled"):
        job.wait()


def test_a_queued_job_changes_its_priority(client, dataset, name):
    first = client.submit("train", dataset=dataset, model=name, **ENDLESS)
    try:
        second = client.submit("profile", dataset=dataset, after=[first], priority=3)
        assert second.describe()["priority"] == 3
        assert second.set_priority(-7)["priority"] == -7
        with pytest.raises(coppice.CoppiceError, match="100"):
            second.set_priority(101)
    finally:
        first.cancel()


def test_a_dry_run_gives_the_features_and_queues_nothing(client, dataset, name):
    request = {"dataset": dataset, "model": name, "exclude": ["vendor"], "early_stopping_rounds": 5}

    with pytest.warns(coppice.CoppiceWarning, match="nthread"):
        planned = client.dry_run("train", label="fare", params={"nthread": 2}, **request)
    with pytest.raises(coppice.CoppiceError, match="Did you mean 'fare'"):
        client.dry_run("train", label="fair", **request)

    assert [feature["name"] for feature in planned["training"]["features"]] == ["passengers", "distance"]
    assert client.dry_run("transform", dataset=dataset, output=name)["checked"] is True
    assert not list(client.jobs(search=name))


def job_of(client, model):
    (job,) = (job for job in client.jobs() if job["request"].get("model") == model)
    return job


def test_ctrl_c_cancels_the_job_and_deletes_its_upload(client, name):
    program = f"""
import signal, coppice
signal.signal(signal.SIGINT, signal.default_int_handler)
coppice.Client(progress=True).train({{"x": list(range(50)), "fare": list(range(50))}}, "{name}", **{ENDLESS})
"""
    source = Path(coppice.__file__).parents[1]
    with subprocess.Popen([sys.executable, "-c", program], cwd=source, stderr=subprocess.PIPE) as process:
        shown = b""
        while b", training" not in shown:
            shown += (more := process.stderr.read1())
            assert more, shown
        process.send_signal(signal.SIGINT)
        shown += process.stderr.read()

    job = job_of(client, name)
    assert job["state"] == "cancelled"
    assert f"KeyboardInterrupt\nJob {job['id']} is cancelled.".encode() in shown
    assert job["request"]["dataset"] not in [item["name"] for item in client.datasets()]


def test_ctrl_c_while_the_submission_is_answered_cancels_the_job(client, dataset, name, monkeypatch):
    call = _http.Connection.call

    def interrupted_once(*arguments, **keywords):
        monkeypatch.undo()
        call(*arguments, **keywords)
        raise KeyboardInterrupt

    monkeypatch.setattr(_http.Connection, "call", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        client.train(dataset, name, **ENDLESS)

    assert job_of(client, name)["state"] == "cancelled"


def test_score_gives_a_dataset_or_a_table(client, dataset, model, trips, name):
    scored = client.score(dataset, model, name, keep=["fare"])

    assert scored.result["rows"]["written"] == len(trips)
    assert scored.to_arrow().column_names == ["fare", "prediction"]
    pd.testing.assert_frame_equal(client.score(trips, model), model.predict(trips))
    with pytest.raises(TypeError, match="pass output"):
        client.score(dataset, model)


def test_transform_gives_the_kind_of_table_that_it_got(client):
    steps = [{"groupBy": {"keys": ["shop"], "aggregates": {"sales": "count(*)"}}}, {"sort": ["shop"]}]

    result = client.transform(pl.DataFrame({"shop": ["b", "a", "b"]}), steps=steps)

    assert result.equals(pl.DataFrame({"shop": ["a", "b"], "sales": [1, 2]}))


def test_the_other_types_of_job(client, dataset, model, trips, name):
    train = {"label": "fare", "rounds": 5, "early_stopping_rounds": 2}

    tuned = client.tune(dataset, name, train, space={"max_depth": [1, 4]}, trials=2, compare_default=False)
    compared = client.evaluate(dataset, [model, tuned])
    swept = client.sweep(dataset, {"label": "fare", "rounds": 2}, [1], samples=2)

    assert tuned.result["leaderboard"][0]["params"]["max_depth"] == 4
    assert tuned.metrics == tuned.result["best"]["metrics"]
    assert compared["versions"][1]["differences"]["rmse"]["difference"] > 0
    assert len(swept["samples"]) == 2
    assert client.profile(dataset, columns=["passengers"])["columns"][0]["nulls"] == trips["passengers"].isna().sum()


@pytest.mark.parametrize(
    ("job", "positional"),
    [
        ("Train", {"dataset", "model"}),
        ("Tune", {"train"}),
        ("Sweep", {"train", "workerCounts"}),
        ("Score", {"dataset", "model", "output"}),
        ("Evaluate", {"dataset", "models"}),
        ("Transform", {"dataset", "output"}),
        ("Profile", {"dataset"}),
    ],
)
def test_the_typed_options_are_the_apis_fields(client, job, positional):
    schemas = requests.get(f"{client.url}/q/openapi.json", timeout=60).json()["components"]["schemas"]
    typed = _http.api_fields(getattr(options, f"{job}Options").__annotations__)

    assert typed.keys() | positional | {"type"} == schemas[f"{job}Request"]["properties"].keys()
