import json
import urllib.request


def test_the_service_reads_its_folder(service):
    file = service.folder / "harness.csv"
    file.write_text("x\n1\n2\n")
    body = json.dumps({"uris": [file.as_uri()]}).encode()
    request = urllib.request.Request(f"{service.url}/api/v1/datasets/harness", body, method="PUT")
    with urllib.request.urlopen(request) as answer:
        assert json.load(answer)["rows"] == 2
