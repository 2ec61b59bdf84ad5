import multiprocessing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coppice
from coppice import _http, _tables


def as_json(client, model, rows, route="predict"):
    """The service's answer by its other format."""
    return client.request("POST", f"models/{model}/{route}", {"rows": _tables.to_arrow(rows).to_pylist()})


def test_the_answer_is_the_kind_of_table_that_was_sent(client, model, trips):
    expected = np.float32(as_json(client, model, trips)["predictions"]).tolist()
    arrow = pa.Table.from_pandas(trips, preserve_index=False)

    pd.testing.assert_frame_equal(model.predict(trips), pd.DataFrame({"prediction": expected}, trips.index))
    assert model.predict(pl.DataFrame(arrow)).equals(pl.DataFrame({"prediction": expected}))
    assert model.predict(arrow).equals(pa.table({"prediction": expected}))
    assert model.predict(arrow.to_pydict()) == {"prediction": expected}
    assert model.predict(arrow.to_pylist()[:1]) == [{"prediction": expected[0]}]
    assert model.predict(trips.drop(columns="fare").to_numpy()).tolist() == expected


def test_other_types_of_the_same_values_get_the_same_answers(model, trips):
    other = trips.astype({"vendor": "category", "passengers": "float32"}).set_index("distance")

    assert model.predict(other)["prediction"].tolist() == model.predict(trips)["prediction"].tolist()


def test_no_rows_get_no_answers(model, trips):
    assert model.predict(trips.head(0)).shape == (0, 1)


def test_a_categorical_column_of_numbers_is_categories_however_it_is_sent(client, name):
    shops = np.arange(90) % 3 * 10
    table = pd.DataFrame({"shop": pd.Categorical(shops), "y": 5.0 * (shops == 10)})

    model = client.train(table, name, label="y", rounds=30)

    assert model.describe()["features"][0]["categories"] == ["0", "10", "20"]
    for shop in [0, 10], [0.0, 10.0], ["0", "10"]:
        assert model.predict({"shop": shop})["prediction"] == pytest.approx([0, 5], abs=0.01)


def test_a_table_in_parts_is_answered_by_one_version(client, dataset, model, trips, name, monkeypatch):
    first = client.import_model(model.to_bytes(), name)
    second = client.train(dataset, name, label="fare", rounds=1)
    expected, calls, open_call = first.predict(trips), [], _http.Connection.open

    def move_the_alias_between_parts(connection, method, path, *arguments, **keywords):
        if path.endswith("/predict"):
            calls.append(path)
            if len(calls) == 2:
                second.promote()
        return open_call(connection, method, path, *arguments, **keywords)

    monkeypatch.setattr(_tables, "PART_BYTES", 2000)
    monkeypatch.setattr(_http.Connection, "open", move_the_alias_between_parts)

    pd.testing.assert_frame_equal(client.model(name).predict(trips), expected)
    assert len(calls) > 2
    assert client.model(name).version == 2


def test_an_absent_column_is_named(model, trips):
    with pytest.raises(coppice.CoppiceError, match=r"unknown_column: .*distance"):
        model.predict(trips.drop(columns="distance"))


def test_explanations_add_up_to_the_margin(model, trips):
    explained = model.explain(trips)

    assert explained.columns.tolist() == ["shap_vendor", "shap_passengers", "shap_distance", "bias"]
    np.testing.assert_allclose(explained.sum(axis=1), model.predict(trips, output="margin")["prediction"], rtol=1e-5)
    strongest = explained.iloc[:, :3].abs().idxmax(axis=1).str.removeprefix("shap_")
    assert model.explain(trips, top=1)["reason_1"].tolist() == strongest.tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"label": "vendor"},
        {"label": "dear", "steps": [{"derive": {"dear": "fare > 20"}}], "positive_class": "false", "threshold": 0.3},
    ],
)
def test_classify_gives_the_services_labels(client, dataset, trips, name, options):
    model = client.train(dataset, name, features=["distance"], rounds=3, **options)

    assert model.classify(trips)["label"].tolist() == as_json(client, model, trips)["labels"]


def test_a_regression_cannot_classify(model, trips):
    with pytest.raises(ValueError, match="has no classes"):
        model.classify(trips)


def test_a_model_is_exported_imported_rolled_out_and_deleted(client, model, trips, name, tmp_path):
    first = client.import_model(model.export(tmp_path / "model.zip"), name)
    second = client.import_model(model.to_bytes(), name)
    alias = client.alias(name)

    alias.move(first.version, canary={"version": second.version, "percent": 100})
    pd.testing.assert_frame_equal(client.model(name).predict(trips), model.predict(trips))
    assert [(entry["version"], entry["rows"]) for entry in alias.traffic()["versions"]] == [(1, 0), (2, len(trips))]
    second.promote()
    assert alias.rollback()["version"] == 1
    assert [move["cause"] for move in alias.history()] == ["rollback", "request", "request", "first"]
    assert [entry["alias"] for entry in first.aliases()] == ["default"]
    assert first.drift()["version"] == 1
    assert first.metrics == model.result["metrics"]

    second.delete()
    assert [entry["version"] for entry in first.versions()] == [1]
    client.model(name).delete()
    assert name not in [entry["model"] for entry in client.models()]


def test_logged_predictions_are_measured_against_late_labels(client, model, trips, name):
    served = client.import_model(model.to_bytes(), name)
    alias = client.alias(name)
    log = alias.log(id="trip", label="fare")
    numbered = trips.assign(trip=range(len(trips)))
    predictions = client.model(name).predict(numbered)["prediction"]

    assert alias.add_labels(numbered[["trip", "fare"]]) == len(trips)
    assert alias.flush_log()["labelledRows"] == len(trips)
    [day] = alias.metrics("day")
    assert day["versions"][0]["version"] == served.version
    assert day["versions"][0]["metrics"]["mae"] == pytest.approx((predictions - trips["fare"]).abs().mean(), rel=1e-5)
    assert log.to_pandas()["_prediction"].tolist() == predictions.tolist()
    alias.delete_log()


def test_the_librarys_own_file_is_exported(client, model, name):
    imported = client.import_model(model.to_bytes("xgboost"), name, missing=-999)

    assert imported.describe()["provenance"]["missing"] == -999
    assert imported.metrics == {}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_does_not_share_its_parents_connections(model):
    parents = model._connection._session()

    def check():
        assert model._connection._session() is not parents
        assert model.describe()["version"] == 1

    child = multiprocessing.get_context("fork").Process(target=check)
    child.start()
    child.join()

    assert child.exitcode == 0
