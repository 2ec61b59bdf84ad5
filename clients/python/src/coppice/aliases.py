"""Moving and watching aliases."""

from collections.abc import Iterator, Mapping

from coppice._http import Connection, Handle, Json, api_fields, segment
from coppice.errors import warn


class Alias(Handle):
    """A name, such as `default`, that points to a version of a model."""

    def __init__(self, connection: Connection, model: str, alias: str) -> None:
        super().__init__(connection, f"{model}@{alias}")
        self._path = f"models/{segment(model)}/aliases/{segment(alias)}"

    def describe(self) -> Json:
        """Its `version`, and any `canary` or `shadow`."""
        return self._connection.call("GET", self._path)

    def move(
        self,
        version: int,
        *,
        canary: Mapping[str, float] | None = None,
        shadow: Mapping[str, int] | None = None,
        allow_new_inputs: bool = False,
        allow_new_outputs: bool = False,
    ) -> Json:
        """Replaces its whole route. A canary is `{"version": 2, "percent": 10}`, and a shadow `{"version": 2}`."""
        route = {
            "version": version,
            "canary": canary,
            "shadow": shadow,
            "allow_new_inputs": allow_new_inputs,
            "allow_new_outputs": allow_new_outputs,
        }
        moved = self._connection.call("PUT", self._path, api_fields(route))
        warn(moved.get("warnings", []))
        return moved

    def rollback(self, from_move: int | None = None) -> Json:
        """Returns to the version before. With `from_move`, only if that is still the last move."""
        return self._connection.call("POST", f"{self._path}/rollback", query={"from": from_move})

    def history(self) -> Iterator[Json]:
        """Its moves, newest first."""
        return self._connection.items(f"{self._path}/history")

    def traffic(self, move: int | None = None) -> Json:
        """Each version's requests, errors and latency since the last move, or after the one given."""
        return self._connection.call("GET", f"{self._path}/traffic", query={"move": move})

    def delete(self) -> None:
        self._connection.call("DELETE", self._path)
