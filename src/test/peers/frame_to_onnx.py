"""A user's program, which test_installed.py runs in an environment that has the client's wheel.

It trains on a DataFrame, and saves the model's answers by each route in answers.npz.
"""

from urllib.parse import urlsplit

import numpy as np
import onnxruntime
import pandas as pd
import requests
import tritonclient.grpc as triton
from tritonclient.utils import np_to_triton_dtype

import coppice

random = np.random.default_rng(1)
trips = pd.DataFrame(
    {
        "vendor": pd.Categorical(random.choice(["CMT", "VTS", "DDS"], 2000)),
        "miles": random.uniform(0.5, 12, 2000),
        "minutes": random.uniform(2, 40, 2000),
    }
)
trips["fare"] = 3 + 2.5 * trips["miles"] + 0.3 * trips["minutes"] + 4 * (trips["vendor"] == "VTS")
trips.loc[::17, "minutes"] = np.nan

client = coppice.Client()
model = client.train(trips, "fare", label="fare", steps=[{"derive": {"speed": "60 * miles / minutes"}}])

trips["vendor"] = trips["vendor"].cat.add_categories("never seen")
trips.loc[::50, "vendor"] = "never seen"
columns = {name: trips[name].to_numpy() for name in ("vendor", "miles", "minutes")}
answers = {"fare": trips["fare"], "arrow": model.predict(trips)["prediction"]}

answer = requests.post(f"{client.url}/api/v1/models/fare/predict", trips.to_csv(), headers={"Content-Type": "text/csv"})
answers["csv"] = answer.json()["predictions"]

tensors = [triton.InferInput(name, [len(trips)], np_to_triton_dtype(values.dtype)) for name, values in columns.items()]
for tensor, values in zip(tensors, columns.values(), strict=True):
    tensor.set_data_from_numpy(values)
with triton.InferenceServerClient(urlsplit(client.url).netloc) as grpc:
    answers["grpc"] = grpc.infer("fare", tensors).as_numpy("output__0")[:, 0]

session = onnxruntime.InferenceSession(model.export("fare.onnx", "onnx"), providers=["CPUExecutionProvider"])
(answers["onnx"],) = session.run(["predictions"], columns)

np.savez("answers.npz", **{route: np.asarray(values, np.float32) for route, values in answers.items()})
