import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np

example = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[3] / "examples/orders/orders.py")))


def test_it_serves_features_of_other_rows_and_rolls_back_a_worse_canary(client, capsys):
    example.main()

    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == f"A request needs {example.ORDER_FIELDS}"
    assert float(lines[1].split()[-1]) < 0.6
    assert lines[2] == "The endpoint and a score job differ by 0.0"
    rolled_back, canary = list(client.alias("delivery", "live").history())[:2]
    assert (rolled_back["cause"], rolled_back["version"]) == ("rule", canary["version"])
    assert "mae" in rolled_back["reason"]
    assert not rolled_back.get("canary")

    orders = client.dataset("orders").to_pandas()
    weeks = client.transform(orders, steps=example.STEPS[:-1])
    np.testing.assert_allclose(weeks["week_spent"], example.spent_in_the_week_before(orders), atol=1e-9)
