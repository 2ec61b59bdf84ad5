from datetime import datetime, timedelta


def test_a_version_is_traced_found_and_given_a_baseline(client, dataset, model, name):
    numeric = client.train(dataset, name[::-1], label="fare", features=["distance"], rounds=3)
    copy = client.import_model(numeric.to_bytes("xgboost"), name)
    result = client.baseline(dataset, copy, tags={"run": name})
    (job,) = client.jobs(
        state=["succeeded", "failed"], model=copy, tags={"run": None}, since=datetime.now() - timedelta(hours=1)
    )

    assert result["sampledRows"] == 400
    assert copy.drift()["baseline"] == {"job": job["id"], "dataset": dataset.name}
    assert [found["type"] for found in model.lineage(direction="upstream")["jobs"]] == ["train"]
    assert job["id"] in [found["id"] for found in dataset.lineage(depth=1)["jobs"]]
    assert len(client.job(job["id"]).lineage(depth=0)["artifacts"]) == 2
    assert [found["model"] for found in client.models(search=name)] == [name]
    assert not list(copy.versions(aliased=False))
    copy.delete_baseline()
    assert [change["action"] for change in client.changes(name=name, action="baseline", sort="at")] == [
        "baseline.saved",
        "baseline.deleted",
    ]


def test_a_dry_run_of_retention_removes_nothing(client, model, name):
    versions = [client.import_model(model.to_bytes(), name) for _ in range(3)]

    report = client.try_retention({"versions": {"olderThanDays": 0, "models": [name]}})

    assert report["versions"] == [versions[1].reference]
    assert len(list(client.model(name).versions())) == 3
