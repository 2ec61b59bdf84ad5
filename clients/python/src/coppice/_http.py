"""The service's HTTP conventions: keys, JSON, errors, pages and retries."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias
from urllib.parse import quote

import requests
import urllib3
from requests.adapters import HTTPAdapter

from coppice.errors import CoppiceError, ServiceUnreachableError

Json: TypeAlias = dict[str, Any]
FilePath: TypeAlias = str | os.PathLike[str]

ARROW = "application/vnd.apache.arrow.stream"
BINARY = "application/octet-stream"


class Connection:
    """Safe to share between threads, to pickle, and to use after a fork."""

    def __init__(self, url: str, api_key: str | None, timeout: float | None, retries: int) -> None:
        self.url = url
        self._api_key = api_key
        self._timeout = timeout
        self._retries = retries
        # By process, since a forked child that shared its parent's sockets would read its parent's answers.
        self._sessions: dict[int, requests.Session] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self.url, self._api_key, self._timeout, self._retries)

    def close(self) -> None:
        if session := self._sessions.pop(os.getpid(), None):
            session.close()

    @contextmanager
    def open(
        self,
        method: str,
        path: str,
        body: bytes | IO[bytes] | Iterable[bytes] | None = None,
        *,
        query: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[requests.Response]:
        """A successful answer, whose body is still to be read. A retry iterates over `body` again."""
        try:
            with self._session().request(
                method,
                f"{self.url}/api/v1/{path}",
                params=list(_query_pairs(query or {})),
                data=body,
                headers=dict(headers or {}),
                auth=self._authorize,
                timeout=self._timeout,
                stream=True,
                allow_redirects=False,
            ) as response:
                if response.status_code >= 300:
                    raise _error(response)
                yield response
        except (requests.RequestException, urllib3.exceptions.HTTPError) as e:
            raise ServiceUnreachableError("unreachable", f"No whole answer came from {self.url}: {e}") from None

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        query: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Json:
        """Sends and receives JSON. An answer without a body is empty."""
        text = None if body is None else json.dumps(body, default=_plain, allow_nan=False).encode()
        headers = {"Content-Type": "application/json", **(headers or {})}
        with self.open(method, path, text, query=query, headers=headers) as response:
            return dict(response.json()) if response.content else {}

    def send(
        self, method: str, path: str, body: bytes | IO[bytes] | Iterable[bytes], query: Mapping[str, object]
    ) -> Json:
        """Sends a file, whose format the service tells from its first bytes."""
        with self.open(method, path, body, query=query, headers={"Content-Type": BINARY}) as response:
            return dict(response.json())

    def items(self, path: str, query: Mapping[str, object] | None = None) -> Iterator[Json]:
        """All of a list, fetched a page at a time."""
        page = self.call("GET", path, query=query)
        yield from page["items"]
        while page.get("next"):
            page = self.call("GET", path, query={**(query or {}), "cursor": page["next"]})
            yield from page["items"]

    def save(self, path: str, query: Mapping[str, object], file: FilePath) -> Path:
        """Streams an answer to a file, which is replaced only once all of it has come."""
        target = Path(file).expanduser()
        partial = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with self.open("GET", path, query=query) as response, partial.open("wb") as output:
                output.writelines(response.iter_content(1 << 20))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        return target

    def _session(self) -> requests.Session:
        if os.getpid() not in self._sessions:
            # Only a 429 is retried, after its Retry-After: that call is known to have had no effect.
            retry = urllib3.Retry(
                total=self._retries,
                connect=0,
                read=False,
                other=0,
                status_forcelist=[429],
                allowed_methods=None,
                backoff_factor=0.1,
                backoff_max=5,
                raise_on_status=False,
            )
            session = requests.Session()
            session.mount("http://", HTTPAdapter(max_retries=retry))
            session.mount("https://", HTTPAdapter(max_retries=retry))
            self._sessions[os.getpid()] = session
        return self._sessions[os.getpid()]

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # The variable is read here, so that a pickle does not hold its key.
        if key := (self._api_key or os.environ.get("COPPICE_API_KEY", "")).strip():
            request.headers["Authorization"] = f"Bearer {key}"
        return request


class Handle:
    """Stands for something on the service. In a request it is written as its name."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._name = name

    def __str__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._name!r})"


def segment(name: str) -> str:
    """A name as one segment of a path."""
    if name in ("", ".", ".."):
        raise ValueError(f"Cannot use {name!r} as a name.")
    return quote(name, safe="@")


def api_fields(options: Mapping[str, object]) -> Json:
    """Keyword arguments under the API's names, as in `earlyStoppingRounds`. None is left out. Values stay as given."""
    return {_camel_case(name): value for name, value in options.items() if value is not None}


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _plain(value: Any) -> object:
    if isinstance(value, Handle):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays, and a frame's `columns`
        return value.tolist()
    raise TypeError(f"Cannot send a {type(value).__name__} in a request.")


def _query_pairs(query: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for name, given in query.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None:
                yield name, str(value).lower() if isinstance(value, bool) else str(value)


def _error(response: requests.Response) -> CoppiceError:
    status = response.status_code
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        problem = response.json()
        if "code" in problem:
            return CoppiceError(problem["code"], problem["detail"], status)
    # It comes from a proxy, or from another program on that port.
    text = response.headers.get("Location") or response.text[:200]
    return CoppiceError("http_error", f"{response.url} answered {status} {response.reason}: {text}", status)
