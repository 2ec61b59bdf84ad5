"""Sends a table of any size to `/predict` or `/explain`, in parts that the service takes."""

from collections.abc import Mapping

import pyarrow as pa

from coppice._http import ARROW, Connection, segment
from coppice._tables import ArrowStream, rows_per_part
from coppice.errors import CoppiceError


def score_in_parts(
    connection: Connection,
    reference: str,
    route: str,
    rows: pa.Table,
    query: Mapping[str, object],
    routing_key: str | None,
) -> tuple[pa.Table, str]:
    """The answers, and the version that gave them.

    The version that answers the first part gets the rest, so neither a canary nor a move of the alias mixes two.
    """
    headers = {"Content-Type": ARROW, "Accept": ARROW, **({"Routing-Key": routing_key} if routing_key else {})}
    answers: list[pa.Table] = []
    start, step = 0, rows_per_part(rows)
    while start < rows.num_rows or not answers:
        part = rows.slice(start, min(step, rows.num_rows - start))
        path, body = f"models/{segment(reference)}/{route}", b"".join(ArrowStream(part))
        try:
            with connection.open("POST", path, body, query=query, headers=headers) as response:
                answer = pa.ipc.open_stream(response.content).read_all()
        except CoppiceError as e:
            if e.status == 413 and part.num_rows > 1:
                step = part.num_rows // 2
                continue
            if start:
                e.add_note(f"That request's rows are counted from position {start} of the table.")
            raise
        reference = b"@".join(answer.schema.metadata[key] for key in (b"model", b"version")).decode()
        answers.append(answer)
        start += part.num_rows
    return pa.concat_tables(answers), reference
