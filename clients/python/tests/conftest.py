"""These tests call the running service that COPPICE_URL names. They keep apart from its other users by their names."""

import os
import uuid

import numpy as np
import pandas as pd
import pytest

import coppice


@pytest.fixture(scope="session")
def client():
    if "COPPICE_URL" not in os.environ:
        pytest.exit("Set COPPICE_URL to a service that the tests may use.", returncode=2)
    with coppice.Client(progress=False) as client:
        yield client


def fresh_name():
    return f"py-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def name():
    return fresh_name()


@pytest.fixture(scope="session")
def trips():
    """Made-up trips with missing values, and an index that is neither in order nor unique."""
    random = np.random.default_rng(1)
    rows = 400
    vendor = random.choice(["CMT", "VTS", "DDS"], rows)
    distance = random.uniform(0.5, 12, rows)
    passengers = pd.array(random.integers(1, 5, rows), dtype="Int64")
    passengers[::9] = pd.NA
    fare = 3 + 2.5 * distance + 14 * (vendor == "VTS") + random.normal(0, 0.2, rows)
    columns = {"vendor": vendor, "passengers": passengers, "distance": distance, "fare": fare}
    return pd.DataFrame(columns, index=random.integers(1000, 1300, rows))


@pytest.fixture(scope="session")
def dataset(client, trips):
    return client.upload(trips, fresh_name())


@pytest.fixture(scope="session")
def model(client, dataset):
    return client.train(dataset, fresh_name(), label="fare", rounds=30)


@pytest.fixture(scope="session", autouse=True)
def nothing_is_left_behind(client):
    def temporary():
        names = [item["name"] for item in client.datasets()] + [item["model"] for item in client.models()]
        return {name for name in names if name.startswith("tmp-python-")}

    before = temporary()
    yield
    assert temporary() <= before
