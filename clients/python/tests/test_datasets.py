import pandas as pd
import pytest

import coppice


def test_a_file_is_uploaded_with_its_options(client, name, tmp_path):
    file = tmp_path / "sales.csv"
    file.write_text("zip;amount\n10001;-\n20002;x\n30003;7\n")

    dataset = client.upload(file, name, types={"zip": "string"}, csv={"nullValues": ["-", "x"], "header": True})

    assert dataset.to_arrow().to_pydict() == {"zip": ["10001", "20002", "30003"], "amount": [None, None, 7]}
    assert name in [item["name"] for item in client.datasets()]


def test_a_preview_shows_the_rows_after_the_steps(dataset, trips):
    preview = dataset.preview([{"filter": "fare > 10"}, {"select": ["fare"]}], limit=2)

    dear = trips["fare"][trips["fare"] > 10].tolist()
    assert preview["rows"] == [{"fare": fare} for fare in dear[:2]]
    assert preview["steps"][0]["estimatedRows"] == len(dear)


def test_a_download_has_the_format_of_its_ending(dataset, trips, tmp_path):
    csv = pd.read_csv(dataset.download(tmp_path / "trips.csv"), float_precision="round_trip")

    assert csv["fare"].tolist() == trips["fare"].tolist()
    assert dataset.download(tmp_path / "trips.parquet").read_bytes()[-4:] == b"PAR1"
    with pytest.raises(ValueError, match="Cannot tell a format"):
        dataset.download(tmp_path / "trips.xlsx")


def test_an_error_has_the_services_code_and_message(client, name):
    client.upload({"x": [1]}, name).delete()

    with pytest.raises(coppice.CoppiceError) as error:
        client.dataset(name).to_pandas()

    assert (error.value.code, error.value.status) == ("not_found", 404)
    assert name in error.value.message


def test_a_name_cannot_reach_another_route(client, model):
    with pytest.raises(ValueError, match="as a name"):
        client.alias(model.name, "..").delete()
    with pytest.raises(coppice.CoppiceError):
        client.dataset(f"../models/{model.name}").delete()

    assert model.describe()["version"] == 1
