"""The keyword arguments that search, filter and sort lists."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Literal, TypeAlias, TypedDict

Direction: TypeAlias = Literal["both", "upstream", "downstream"]


class ListOptions(TypedDict, total=False):
    search: str
    since: date | str
    until: date | str
    sort: str


class JobFilters(ListOptions, total=False):
    state: str | Sequence[str]
    type: str | Sequence[str]
    model: object
    dataset: object
    pipeline: str
    tags: Mapping[str, str | None]
    caller: str


class DatasetFilters(ListOptions, total=False):
    origin: str | Sequence[str]
    format: str | Sequence[str]


class ModelFilters(ListOptions, total=False):
    alias: str


class VersionFilters(ListOptions, total=False):
    aliased: bool


class ScheduleFilters(ListOptions, total=False):
    type: str | Sequence[str]
    model: object
    dataset: object
    outcome: str | Sequence[str]


class ChangeFilters(ListOptions, total=False):
    action: str | Sequence[str]
    name: str
    caller: str
    job: object


class LineageOptions(TypedDict, total=False):
    direction: Direction
    depth: int
    limit: int


def list_query(filters: Mapping[str, object]) -> dict[str, object]:
    """The API's parameters. A tag of None is any value, and a time without a zone is this machine's."""
    query: dict[str, object] = {}
    for name, value in filters.items():
        if isinstance(value, Mapping):
            query["tag"] = [key if wanted is None else f"{key}={wanted}" for key, wanted in value.items()]
        elif isinstance(value, date):
            query[name] = (value.astimezone() if isinstance(value, datetime) else value).isoformat()
        elif isinstance(value, Sequence) and not isinstance(value, str):
            if not value:
                raise ValueError(f"Cannot filter by an empty '{name}'. Leave it out to list all.")
            query[name] = ",".join(value)
        else:
            query["q" if name == "search" else name] = value
    return query
