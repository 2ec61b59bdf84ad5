"""Jobs that the service submits again and again."""

from coppice._http import Connection, Handle, Json, segment


class Schedule(Handle):
    """A schedule on the service. `client.jobs(tags={"schedule": name})` lists the jobs that it has submitted."""

    def __init__(self, connection: Connection, name: str) -> None:
        super().__init__(connection, name)
        self.name = name
        self._path = f"schedules/{segment(name)}"

    def describe(self) -> Json:
        """Its `cron`, `job` and `nextRunAt`, whether it is `paused`, and any `lastRun`."""
        return self._connection.call("GET", self._path)

    def pause(self) -> Json:
        """Lets its times pass without a run, and describes it. A run that has begun goes on."""
        return self._connection.call("POST", f"{self._path}/pause")

    def resume(self) -> Json:
        """Ends a pause, and describes it. The times that passed meanwhile give no run."""
        return self._connection.call("POST", f"{self._path}/resume")

    def delete(self) -> None:
        """Removes it. A job that it has submitted goes on."""
        self._connection.call("DELETE", self._path)
