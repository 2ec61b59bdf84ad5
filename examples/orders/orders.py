"""Predicts what an order costs to deliver, from features of other rows, and lets a rule roll back a bad canary.

It makes up its rows, and calls the service at COPPICE_URL.
"""

import time

import numpy as np
import pandas as pd

import coppice

WEEK = pd.Timedelta(days=7)
ORDER_FIELDS = ["customer", "placed", "shop", "amount"]
STEPS: list[dict[str, object]] = [
    {"lookup": {"dataset": "customers", "on": "customer", "columns": ["tier", "distance"]}},
    # The total before the order, less the total a week before that, is what was spent in between.
    {"derive": {"week_ago": "CAST(CAST(placed AS double) - 7 * 86400 AS timestamp)"}},
    {"lookup": {"dataset": "order-totals", "on": "customer", "time": "placed", "columns": ["total"]}},
    {
        "lookup": {
            "dataset": "order-totals",
            "on": "customer",
            "time": {"week_ago": "placed"},
            "columns": ["total"],
            "suffix": "_then",
        }
    },
    {"derive": {"week_spent": "coalesce(total, 0) - coalesce(total_then, 0)"}},
    {"targetEncode": {"columns": ["shop"]}},
]


def make_up(customer_count: int = 300, order_count: int = 12_000) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Customers, and their orders of three months. An order is cheaper after a week of many, since they share a van."""
    random = np.random.default_rng(1)
    customers = pd.DataFrame(
        {
            "customer": [f"c{i}" for i in range(customer_count)],
            "tier": random.choice(["basic", "plus", "express"], customer_count),
            "distance": random.uniform(1, 30, customer_count).round(1),
        }
    )
    shop = random.integers(0, 200, order_count)
    seconds = np.sort(random.choice(90 * 86_400, order_count, replace=False))
    orders = pd.DataFrame(
        {
            "order": [f"o{i}" for i in range(order_count)],
            "customer": random.choice(customers["customer"], order_count),
            "placed": pd.Timestamp("2025-01-01") + pd.to_timedelta(seconds, unit="s"),
            "shop": [f"s{i}" for i in shop],
            "amount": random.gamma(2, 20, order_count).round(2),
        }
    )
    known = orders.merge(customers, on="customer", how="left")
    orders["cost"] = (
        8
        + 0.3 * known["distance"]
        + 4 * (known["tier"] == "express")
        + random.uniform(0, 5, 200)[shop]
        + 0.02 * orders["amount"]
        - 0.02 * spent_in_the_week_before(orders)
        + random.normal(0, 0.3, order_count)
    )
    return customers, orders


def spent_in_the_week_before(orders: pd.DataFrame) -> "pd.Series[float]":
    weeks = [
        own[["placed", "amount"]].rolling(WEEK, on="placed", closed="left") for _, own in orders.groupby("customer")
    ]
    return pd.concat([week.sum() for week in weeks])["amount"].fillna(0).sort_index()


def train(client: coppice.Client, customers: pd.DataFrame, history: pd.DataFrame) -> coppice.Model:
    client.upload(customers, "customers")
    orders = client.upload(history, "orders")
    running_total = {"keys": ["customer"], "orderBy": ["placed"], "columns": {"total": "sum(amount)"}}
    client.transform(orders, "order-totals", steps=[{"window": running_total}])
    features = ["amount", "shop", "tier", "distance", "week_spent"]
    return client.train(
        orders, "delivery", label="cost", steps=STEPS, features=features, rounds=100, params={"max_depth": 4}
    )


def serve(client: coppice.Client, model: coppice.Model, new: pd.DataFrame) -> float:
    """The greatest difference between the endpoint's answers and those of a score job."""
    served = model.predict(new[ORDER_FIELDS])
    scored = client.score(new[ORDER_FIELDS], model)
    return float((served["prediction"] - scored["prediction"]).abs().max())


def try_canary(client: coppice.Client, model: coppice.Model, canary: coppice.Model, new: pd.DataFrame) -> str:
    """Sends half of the orders to the canary, and later their costs. Gives the rule's reason for ending it."""
    alias = client.alias("delivery", "live")
    alias.move(model.version)
    alias.log(id="order", label="cost")
    alias.move(model.version, canary={"version": canary.version, "percent": 50, "rule": {"metric": "mae"}})
    live = client.model("delivery@live")
    for row in range(len(new)):
        live.predict(new[["order", *ORDER_FIELDS]].iloc[[row]])
    alias.add_labels(new[["order", "cost"]])
    alias.flush_log()
    for _ in range(600):
        move = next(alias.history())
        if move["cause"] == "rule":
            return str(move["reason"])
        time.sleep(0.1)
    raise TimeoutError(alias.traffic()["rule"]["reason"])


def main() -> None:
    customers, orders = make_up()
    history, new = orders[:-400], orders[-400:]
    with coppice.Client() as client:
        model = train(client, customers, history)
        print("A request needs", [column["name"] for column in model.describe()["inputs"]])
        print(f"Its error is {model.metrics['validation']['mae']:.2f}")
        print("The endpoint and a score job differ by", serve(client, model, new))
        worse = client.train("orders", "delivery", label="cost", features=["amount"], rounds=10)
        print(try_canary(client, model, worse, new))
        print("The alias points to version", client.alias("delivery", "live").describe()["version"])


if __name__ == "__main__":
    main()
