"""The real service, for the tests that check Coppice against other tools."""

import os
import socket
import subprocess
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

LAUNCHER = Path(__file__).resolve().parents[3] / "coppice"

os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", DO_NOT_TRACK="true")


@dataclass(frozen=True)
class Service:
    url: str
    folder: Path
    """A folder that the service may read and write."""

    @property
    def grpc(self):
        """The host and port of gRPC, which are those of HTTP."""
        return urlsplit(self.url).netloc


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def is_ready(url):
    try:
        with urllib.request.urlopen(f"{url}/q/health/ready", timeout=5):
            return True
    except OSError:
        return False


@contextmanager
def running_service(home, env, launcher):
    (http,) = free_ports(1)
    service = Service(f"http://127.0.0.1:{http}", home / "files")
    service.folder.mkdir()
    settings = {
        "QUARKUS_HTTP_PORT": str(http),
        "COPPICE_DATA_DIR": str(home / "data"),
        "COPPICE_LOCAL_ROOTS": str(service.folder),
    }
    log = home / "service.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [launcher, "serve"], cwd=home, env=os.environ | settings | env, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        deadline = time.monotonic() + 180
        while not is_ready(service.url):
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"The service did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield service
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()


@pytest.fixture(scope="session", autouse=True)
def mlflow_store(tmp_path_factory):
    """MLflow would otherwise make its database in the current folder."""
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{tmp_path_factory.mktemp('mlflow')}/mlflow.db"


@pytest.fixture
def start_service(tmp_path_factory):
    """Starts a service with more settings, given as environment variables. It stops when the test ends."""
    with ExitStack() as stack:

        def start(env=None, launcher=LAUNCHER):
            return stack.enter_context(running_service(tmp_path_factory.mktemp("service"), env or {}, launcher))

        yield start


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One service for the tests that do it no harm. They keep apart by their names.

    COPPICE_TEST_URL names a running one instead, with COPPICE_TEST_FOLDER as one of its local roots.
    """
    if url := os.environ.get("COPPICE_TEST_URL"):
        with tempfile.TemporaryDirectory(dir=os.environ.get("COPPICE_TEST_FOLDER")) as folder:
            yield Service(url.rstrip("/"), Path(folder).resolve())
    else:
        with running_service(tmp_path_factory.mktemp("service"), {}, LAUNCHER) as started:
            yield started
