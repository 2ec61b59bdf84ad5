"""NVIDIA's client, unchanged, against the answers of /predict."""

import json
import queue
import subprocess
import sys
import urllib.request
from pathlib import Path

import grpc
import numpy as np
import pytest
import tritonclient.grpc as triton
from google.protobuf import descriptor_pb2, descriptor_pool
from tritonclient.grpc import service_pb2, service_pb2_grpc
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

MODEL = "triton-prices"
RANDOM = np.random.default_rng(1)
SIZE = RANDOM.uniform(0, 10, 2000)
COLOUR = RANDOM.choice(["red", "grün", "青"], 2000).astype(object)
SHOP = RANDOM.integers(-3, 4, 2000)
PRICE = SIZE * 2 + (COLOUR == "青") * 5 + SHOP
SIZE[::7] = np.nan
COLOUR[::11] = ""


def call(service, method, path, body=None, key=None):
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with urllib.request.urlopen(urllib.request.Request(service.url + path, data, headers, method=method)) as answer:
        return json.load(answer)


@pytest.fixture(scope="module")
def expected(service):
    lines = [",".join(map(str, row)) for row in zip(SIZE, COLOUR, SHOP, PRICE, strict=True)]
    table = "\n".join(["size,colour,shop,price", *lines]).replace("nan", "")
    call(service, "PUT", f"/api/v1/datasets/{MODEL}/content", table.encode())
    request = {"type": "train", "dataset": MODEL, "model": MODEL, "label": "price", "rounds": 20}
    assert call(service, "POST", "/api/v1/jobs?wait=120", request)["state"] == "succeeded"
    rows = [[None if np.isnan(a) else a, b or None, int(c)] for a, b, c in zip(SIZE, COLOUR, SHOP, strict=True)]
    answer = call(
        service, "POST", f"/api/v1/models/{MODEL}/predict", {"columns": ["size", "colour", "shop"], "data": rows}
    )
    return np.array(answer["predictions"], np.float32).reshape(-1, 1)


@pytest.fixture
def client(service, expected):
    with triton.InferenceServerClient(service.grpc) as opened:
        yield opened


def tensor(name, values):
    found = triton.InferInput(name, list(values.shape), np_to_triton_dtype(values.dtype))
    found.set_data_from_numpy(values)
    return found


def columns(rows=slice(None)):
    return [tensor("size", SIZE[rows]), tensor("colour", COLOUR[rows]), tensor("shop", SHOP[rows])]


def test_health_and_metadata(client):
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready(MODEL) and client.is_model_ready(MODEL, "1")
    assert not client.is_model_ready(MODEL, "9") and not client.is_model_ready("no-such-model")
    assert "model_configuration" in client.get_server_metadata().extensions
    inputs = client.get_model_metadata(MODEL).inputs
    assert [(found.name, found.datatype, list(found.shape)) for found in inputs] == [
        ("size", "FP64", [-1, 1]),
        ("colour", "BYTES", [-1, 1]),
        ("shop", "INT64", [-1, 1]),
    ]


def test_the_configuration_is_the_same_in_both_forms(service, client):
    over_http = call(service, "GET", f"/v2/models/{MODEL}/config")
    config = client.get_model_config(MODEL).config

    assert config == triton.model_config_pb2.ModelConfig(**over_http)
    assert config.max_batch_size > 2000
    assert [list(output.dims) for output in config.output] == [[1], [4]]


@pytest.mark.parametrize("compression", [None, "gzip", "deflate"])
@pytest.mark.parametrize("rows", [1, 2000])
def test_infer(client, expected, compression, rows):
    result = client.infer(MODEL, columns(slice(rows)), request_id="é1", compression_algorithm=compression)

    np.testing.assert_array_equal(result.as_numpy("output__0"), expected[:rows])
    assert (result.get_response().id, result.get_response().model_version) == ("é1", "1")


def test_large_tensors_and_explanations(client):
    features = np.tile(np.array([[1.5, 0, 2], [np.nan, 1, -1]], np.float32), (300_000, 1))
    wanted = [triton.InferRequestedOutput("treeshap_output"), triton.InferRequestedOutput("output__0")]

    small = client.infer(MODEL, [tensor("input__0", features[:2])], outputs=wanted, parameters={"output": "margin"})
    large = client.infer(MODEL, [tensor("input__0", features)])

    np.testing.assert_allclose(small.as_numpy("treeshap_output").sum(1), small.as_numpy("output__0")[:, 0], rtol=1e-5)
    np.testing.assert_array_equal(large.as_numpy("output__0"), np.tile(small.as_numpy("output__0"), (300_000, 1)))


def test_async_infer(client, expected):
    results = queue.Queue()
    for row in range(500):
        client.async_infer(
            MODEL, columns(slice(row, row + 1)), lambda result, error: results.put(result or error), request_id=str(row)
        )

    found = {
        int(r.get_response().id): r.as_numpy("output__0")[0] for r in (results.get(timeout=60) for _ in range(500))
    }
    np.testing.assert_array_equal([found[row] for row in range(500)], expected[:500])


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_a_stream_answers_in_order_and_outlives_an_error(client, expected, compression):
    results = queue.Queue()
    sizes = [1, 2000, 3] * 100
    client.start_stream(lambda result, error: results.put(result or error), compression_algorithm=compression)
    client.async_stream_infer("no-such-model", columns(slice(1)))
    for size in sizes:
        client.async_stream_infer(MODEL, columns(slice(size)))
    client.stop_stream()

    assert "No model 'no-such-model'" in results.get_nowait().message()
    for size in sizes:
        result = results.get_nowait()
        np.testing.assert_array_equal(result.as_numpy("output__0"), expected[:size])
        assert result.get_response().parameters["triton_final_response"].bool_param
    assert results.empty()


def test_typed_contents(service, expected):
    request = service_pb2.ModelInferRequest(model_name=MODEL)
    request.inputs.add(name="size", datatype="FP64", shape=[2000]).contents.fp64_contents.extend(SIZE)
    request.inputs.add(name="shop", datatype="INT8", shape=[2000, 1]).contents.int_contents.extend(SHOP)
    request.inputs.add(name="colour", datatype="BYTES", shape=[2000]).contents.bytes_contents.extend(
        colour.encode() for colour in COLOUR
    )

    with grpc.insecure_channel(service.grpc) as channel:
        response = service_pb2_grpc.GRPCInferenceServiceStub(channel).ModelInfer(request)

    np.testing.assert_array_equal(triton.InferResult(response).as_numpy("output__0"), expected)


def test_errors_have_a_status_and_the_service_s_message(client):
    def error(action):
        with pytest.raises(InferenceServerException) as raised:
            action()
        return f"{raised.value.status()} {raised.value.message()}"

    assert "NOT_FOUND No model '100% 青'" in error(lambda: client.infer("100% 青", columns()))
    assert "INVALID_ARGUMENT The model needs 'shop'" in error(lambda: client.infer(MODEL, columns()[:2]))
    assert "UNIMPLEMENTED" in error(client.get_inference_statistics)


def test_a_key_goes_in_the_metadata(start_service):
    guarded = start_service({"COPPICE_API_KEYS": "predict:only-for-this-test", "COPPICE_SERVE_ONLY": "true"})

    with triton.InferenceServerClient(guarded.grpc) as client:
        assert client.is_server_ready()
        with pytest.raises(InferenceServerException, match="UNAUTHENTICATED"):
            client.get_server_metadata()
        assert client.get_server_metadata(headers={"authorization": "Bearer only-for-this-test"}).name == "coppice"


def test_the_documented_proto_is_part_of_triton_s(tmp_path):
    folder = Path(__file__).resolve().parents[3] / "docs/reference"
    compiled = tmp_path / "descriptors"
    protoc = Path(sys.executable).with_name("protoc")
    subprocess.run([protoc, f"-I{folder}", f"-o{compiled}", "inference.proto"], check=True)
    pool = descriptor_pool.DescriptorPool()
    ours = pool.AddSerializedFile(
        descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file[0].SerializeToString()
    )
    theirs = descriptor_pool.Default()

    def facts(field):
        return field.number, field.type, field.is_repeated, field.message_type and field.message_type.full_name

    messages = list(ours.message_types_by_name.values())
    for message in messages:
        messages.extend(message.nested_types)
        for field in message.fields:
            assert facts(field) == facts(theirs.FindFieldByName(field.full_name))
    for value in ours.enum_types_by_name["DataType"].values:
        assert value.number == triton.model_config_pb2.DataType.Value(value.name)
    for method in ours.services_by_name["GRPCInferenceService"].methods:
        other = theirs.FindMethodByName(method.full_name)
        assert (method.input_type.name, method.output_type.name) == (other.input_type.name, other.output_type.name)
