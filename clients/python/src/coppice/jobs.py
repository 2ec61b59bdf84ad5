"""Submitting, following and cancelling jobs."""

import json
import time
import uuid
from collections.abc import Iterator
from typing import Unpack

from tqdm import tqdm

from coppice._http import Connection, Handle, Json, segment
from coppice.errors import CoppiceError, JobError, ServiceUnreachableError, warn
from coppice.lists import LineageOptions

OUTAGE_SECONDS = 120
"""How long a wait goes on while the service is away. Its jobs outlive a restart."""


class Job(Handle):
    """A job on the service."""

    def __init__(self, connection: Connection, job_id: str, *, progress: bool) -> None:
        super().__init__(connection, job_id)
        self.id = job_id
        self._progress = progress
        self._path = f"jobs/{segment(job_id)}"

    def describe(self) -> Json:
        """Its `state`, `progress` and `request`, and at the end its `result` or `error`."""
        return self._connection.call("GET", self._path)

    def wait(self, timeout: float | None = None) -> Json:
        """Its result, or a `JobError`. After a `TimeoutError` or Ctrl-C the job goes on."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        job = self.describe()
        with tqdm(
            desc=f"{job['type']} job {self.id}",
            total=1.0,
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}",
            disable=not self._progress,
        ) as bar:
            while True:
                bar.n = job["progress"]
                bar.set_postfix_str(job.get("phase") or job.get("waitingFor", {}).get("detail") or job["state"])
                if job["state"] not in ("queued", "running"):
                    break
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"Job {self.id} is still {job['state']} after {timeout} seconds.")
                job = self._poll(min(deadline, time.monotonic() + OUTAGE_SECONDS))
        if job["state"] != "succeeded":
            error = job["error"] or {"code": "cancelled", "detail": "The job was cancelled.", "status": 409}
            raise JobError(error["code"], error["detail"], error["status"], self.id)
        result: Json = job["result"]
        warn(dict.fromkeys([*result.get("warnings", []), *result.get("best", {}).get("warnings", [])]))
        return result

    def _poll(self, deadline: float) -> Json:
        while True:
            try:
                return self._connection.call("GET", self._path, query={"wait": 1})
            except CoppiceError as e:
                away = isinstance(e, ServiceUnreachableError) or e.status in (502, 503, 504)
                if not away or time.monotonic() >= deadline:
                    e.add_note(f"Job {self.id} may still be running.")
                    raise
                time.sleep(0.5)

    def set_priority(self, priority: int) -> Json:
        """Moves it in the queue, and describes it. From -100 to 100; a higher one starts first, and stops no other."""
        return self._connection.call("PUT", f"{self._path}/priority", {"priority": priority})

    def cancel(self) -> Json:
        """Stops it, and describes it. A job that has ended stays as it is."""
        return self._connection.call("POST", f"{self._path}/cancel")

    def events(self) -> Iterator[Json]:
        """Its phases, and its rounds with their metrics, from its start until it ends."""
        with self._connection.open("GET", f"{self._path}/events") as response:
            for line in response.iter_lines():
                field, _, value = line.partition(b":")
                if field == b"data" and "state" not in (event := json.loads(value)):
                    yield event

    def logs(self) -> str:
        with self._connection.open("GET", f"{self._path}/logs") as response:
            return response.content.decode()

    def lineage(self, **options: Unpack[LineageOptions]) -> Json:
        """What it read and made, and the jobs before and after it. It must have succeeded."""
        return self._connection.call("GET", f"{self._path}/lineage", query=options)

    def delete(self) -> None:
        """Deletes the record of an ended job, and nothing that it made."""
        self._connection.call("DELETE", self._path)


def submit_job(connection: Connection, request: Json, *, progress: bool) -> Job:
    headers = {"Idempotency-Key": uuid.uuid4().hex}

    def post() -> Job:
        return Job(connection, connection.call("POST", "jobs", request, headers=headers)["id"], progress=progress)

    try:
        return post()
    except KeyboardInterrupt:
        # The service may have taken the job before its answer was read. The same key finds it.
        post().cancel()
        raise


def wait_or_cancel(job: Job) -> Json:
    """The result of a job that Ctrl-C cancels."""
    try:
        return job.wait()
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"Job {job.id} is {job.cancel()['state']}.")
        raise
