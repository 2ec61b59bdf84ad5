"""The notebooks in examples/ and the Python guide, run as they stand."""

import doctest
import os
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[3]
DATA = Path(os.environ.get("COPPICE_TEST_DATA", ROOT.parent / "shared/data"))

# Each notebook's real files, and what must hold at its end on those and on its made-up rows.
NOTEBOOKS = {
    "taxi/taxi.ipynb": (
        "taxi/yellow_*.csv",
        """
assert model.metrics["validation"]["mae"] < 1
assert len(scored) == (30_000 if URIS else 20_000)
assert (scored["prediction"] - scored["fare_amount"]).abs().median() < 0.5
""",
    ),
    "taxi/kmeans.ipynb": (
        "taxi/yellow_*.csv",
        """
assert inertia.is_monotonic_decreasing and inertia[12] < inertia[4] / 2
assert len(zones) == 12 and model.predict(new)["prediction"].nunique() == 2
""",
    ),
    "criteo/criteo.ipynb": (
        "criteo/day.tsv",
        """
assert model.metrics["validation"]["auc"] > (0.6 if URIS else 0.75)
assert model.predict(rows)["prediction"].is_between(0, 1).to_list() == [True] * 5
""",
    ),
}


@pytest.mark.parametrize("rows", ["made up", "real"])
@pytest.mark.parametrize(
    "path", sorted(str(path.relative_to(ROOT / "examples")) for path in ROOT.glob("examples/*/*.ipynb"))
)
def test_a_notebook_runs(service, path, rows, tmp_path, monkeypatch):
    files, checks = NOTEBOOKS[path]
    notebook = nbformat.read(ROOT / "examples" / path, as_version=4)
    if rows == "real":
        if not DATA.exists():
            pytest.skip(f"No public data at {DATA}")
        uris = [Path(shutil.copy(file, service.folder)).as_uri() for file in sorted(DATA.glob(files))]
        assert uris
        (parameters,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
        parameters.source = f"URIS = {uris!r}"
    notebook.cells.append(nbformat.v4.new_code_cell(checks))
    monkeypatch.setenv("COPPICE_URL", service.url)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "clients/python/src"))

    NotebookClient(notebook, timeout=180, resources={"metadata": {"path": tmp_path}}).execute()


@pytest.mark.filterwarnings("ignore::coppice.CoppiceWarning")
def test_the_guide_shows_what_its_examples_give(start_service, tmp_path, monkeypatch):
    guide = (ROOT / "docs/guides/python.md").read_text()
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", guide, re.DOTALL))
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs/trips.csv", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COPPICE_URL", start_service().url)

    examples = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)

    assert results.attempted > 0
    assert results.failed == 0
