"""Datasets and models that live for one call."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from coppice.errors import CoppiceError, warn


class Deletable(Protocol):
    def delete(self) -> None: ...


def temporary_name() -> str:
    return f"tmp-python-{uuid.uuid4().hex}"


@contextmanager
def deleted_after(temporary: Deletable) -> Iterator[None]:
    """Deletes a dataset, model or job at the end, if it exists. A failure to do so hides no result or other error."""
    never_made = {"not_found"}
    try:
        yield
    except CoppiceError as e:
        if e.code == "access_denied":
            never_made.add(e.code)
        raise
    finally:
        try:
            temporary.delete()
        except CoppiceError as e:
            if e.code not in never_made:
                warn([f"The temporary {temporary!r} may be left on the service: {e}"])
