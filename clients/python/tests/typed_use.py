"""Checked by mypy and never run: the types that a user's program sees. An ignore that is not needed is an error."""

from typing import assert_type

import pandas as pd
import polars as pl

import coppice


def use(client: coppice.Client, frame: pd.DataFrame, polars: pl.DataFrame) -> None:
    model = client.train(frame, "fare", label="fare", early_stopping_rounds=5, promote="default")
    assert_type(model.predict(frame), pd.DataFrame)
    assert_type(model.explain(polars, top=2), pl.DataFrame)
    assert_type(client.transform(polars, steps=[{"filter": "fare > 0"}]), pl.DataFrame)
    assert_type(client.score("trips", model, "scored").to_pandas(), pd.DataFrame)
    assert_type(coppice.CoppiceRegressor(max_depth=3).fit(frame, frame["fare"]).publish("fare"), coppice.Model)
    assert_type(client.set_schedule("nightly", "0 3 * * *", "profile", dataset="trips"), coppice.Schedule)

    client.train(frame, "fare", lable="fare")  # type: ignore[call-arg]
    client.train(frame, "fare", device="gpu")  # type: ignore[arg-type]
