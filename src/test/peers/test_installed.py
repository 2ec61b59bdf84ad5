"""The archive and the Python client as a user installs them, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
PIP = ["-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
# The dependencies and the build back end are those of this environment, so pip needs no index.
OFFLINE = ["--no-index", "--no-build-isolation"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout.strip()


def environment_with(requirement, folder):
    """The Python of a new environment, in which pip has installed the client."""
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    python = folder / "bin/python"
    run(python, *PIP, "install", *OFFLINE, requirement)
    package = Path(run(python, "-I", "-c", "import coppice; print(coppice.__file__)")).parent
    assert package.is_relative_to(folder)
    assert (package / "py.typed").exists()
    return python


def test_the_client_installs_from_a_git_url(tmp_path):
    """It installs what is committed."""
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT)
    url = f"git+{ROOT.as_uri()}@{commit}#subdirectory=clients/python"

    python = environment_with(f"coppice-client[pandas,polars,sklearn] @ {url}", tmp_path)

    assert run(python, "-I", "-c", "import coppice; print(coppice.CoppiceRegressor())") == "CoppiceRegressor()"


def test_a_frame_becomes_a_model_that_answers_alike_over_http_grpc_and_in_onnx_runtime(start_service, tmp_path):
    home = tmp_path / "coppice"
    home.mkdir()
    run("tar", "-C", home, "--strip-components=1", "-xf", run(ROOT / "coppice", "package"))
    run(sys.executable, *PIP, "wheel", *OFFLINE, "--no-deps", "--wheel-dir", tmp_path, home / "clients/python")
    (wheel,) = tmp_path.glob("coppice_client-*-py3-none-any.whl")
    python = environment_with(wheel, tmp_path / "venv")
    service = start_service(launcher=home / "bin/coppice")
    program = shutil.copy(Path(__file__).with_name("frame_to_onnx.py"), tmp_path)

    run(python, "-I", program, cwd=tmp_path, env=os.environ | {"COPPICE_URL": service.url})

    answers = np.load(tmp_path / "answers.npz")
    assert np.median(np.abs(answers["arrow"] - answers["fare"])) < 0.3
    np.testing.assert_array_equal(answers["csv"], answers["arrow"])
    np.testing.assert_array_equal(answers["grpc"], answers["arrow"])
    # ONNX Runtime adds the trees' single-precision values in another order.
    np.testing.assert_allclose(answers["onnx"], answers["arrow"], rtol=1e-5)
