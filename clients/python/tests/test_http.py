"""What a healthy service does not do on demand, played by a scripted server."""

import json
import pickle
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyarrow as pa
import pytest

import coppice
from coppice._tables import ArrowStream


def answer(status, body=b"{}", **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Content_Length": len(body), "Connection": "close", **headers}
    lines = [f"HTTP/1.1 {status} X", *(f"{name.replace('_', '-')}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode() + body


def problem(status, code, **headers):
    return answer(status, {"code": code, "detail": "Why."}, Content_Type="application/problem+json", **headers)


class Scripted(BaseHTTPRequestHandler):
    def play(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding"):
            size = int(self.rfile.readline(), 16)
            body += self.rfile.read(size + 2)[:size]
            if size == 0:
                break
        self.server.requests.append((self.path, self.headers, body))
        self.wfile.write(self.server.answers.pop(0))

    do_GET = do_PUT = do_POST = play


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.requests, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_an_overloaded_call_is_sent_again_whole_after_retry_after(server, tmp_path, monkeypatch):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    (tmp_path / "x.csv").write_text("x\n1\n")
    server.answers = [problem(429, "overloaded", Retry_After=7), answer(201)] * 2

    coppice.Client(server.url).upload({"x": [1, 2]}, "table")
    coppice.Client(server.url).upload(tmp_path / "x.csv", "file")

    bodies = [body for _, _, body in server.requests]
    assert [pa.ipc.open_stream(body).read_all().to_pydict() for body in bodies[:2]] == [{"x": [1, 2]}] * 2
    assert bodies[2:] == [b"x\n1\n"] * 2
    assert slept == [7, 7]


def test_retries_end(server):
    server.answers = [problem(429, "overloaded")] * 2

    with pytest.raises(coppice.CoppiceError, match=r"overloaded: Why\."):
        coppice.Client(server.url, retries=1).submit("profile", dataset="d")


def test_a_call_that_may_have_had_its_effect_is_not_repeated(server):
    server.answers = [b"", answer(200)]

    with pytest.raises(coppice.ServiceUnreachableError, match=server.url):
        coppice.Client(server.url).alias("fare").rollback()

    assert len(server.requests) == 1


def test_a_wait_outlasts_a_restart(server):
    job = {"type": "train", "progress": 0.5, "state": "running"}
    server.answers = [answer(200, job), b"", answer(200, job | {"state": "succeeded", "result": {"version": 3}})]

    assert coppice.Client(server.url).job(1).wait() == {"version": 3}


def test_a_download_that_is_cut_off_gives_no_rows_and_keeps_the_old_file(server, tmp_path):
    whole_batch = next(iter(ArrowStream(pa.table({"x": [1]}))))
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    server.answers = [b"%b%x\r\n%b\r\n" % (head, len(whole_batch), whole_batch)] * 2
    dataset, file = coppice.Client(server.url).dataset("d"), tmp_path / "d.csv"
    file.write_text("old")

    with pytest.raises(coppice.ServiceUnreachableError):
        dataset.to_arrow()
    with pytest.raises(coppice.ServiceUnreachableError):
        dataset.download(file)

    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_proxys_answer_is_an_error_and_no_redirect_is_followed(server):
    server.answers = [answer(502, b"<h1>Bad gateway</h1>"), answer(301, Location=f"{server.url}/moved")]
    dataset = coppice.Client(server.url).dataset("d")

    with pytest.raises(coppice.CoppiceError, match=r"502.*Bad gateway"):
        dataset.describe()
    with pytest.raises(coppice.CoppiceError, match=r"301.*/moved"):
        dataset.describe()


def test_a_list_is_read_to_its_last_page(server):
    server.answers = [answer(200, {"items": [1], "next": "a b"}), answer(200, {"items": [2], "next": None})]

    assert list(coppice.Client(server.url).jobs()) == [1, 2]
    assert server.requests[1][0] == "/api/v1/jobs?cursor=a+b"


def test_the_environments_key_is_sent_and_is_not_pickled(server, monkeypatch):
    monkeypatch.setenv("COPPICE_URL", f"{server.url}/")
    monkeypatch.setenv("COPPICE_API_KEY", "from-the-environment")
    server.answers = [answer(200)] * 2
    pickled = pickle.dumps(coppice.Client())

    pickle.loads(pickled).request("GET", "cluster")
    coppice.Client(api_key="given").request("GET", "cluster")

    assert [headers["Authorization"] for _, headers, _ in server.requests] == [
        "Bearer from-the-environment",
        "Bearer given",
    ]
    assert b"from-the-environment" not in pickled
