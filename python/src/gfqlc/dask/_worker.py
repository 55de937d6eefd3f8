"""What every task of gfqlc needs on a worker: its device, its query, and a way to be stopped."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from distributed import Reschedule, get_worker

from gfqlc import errors
from gfqlc._graph import Graph, Params
from gfqlc._library import OK, Device, device_of, interrupt, invoke, library
from gfqlc._values import Query, encode_params, encode_query

# A message on its way cannot be spilled, and Dask's 50 MB for one take no account of a worker's memory limit.
_SHARE_OF_MESSAGE = 1 / 100

_devices: dict["DeviceChoice", Device] = {}
_opening = threading.Lock()


@dataclass(frozen=True)
class DeviceChoice:
    """A device as a worker opens it. dask-cuda puts each worker's own GPU first, and that is the one which "auto" takes."""

    name: str
    memory_limit: int

    def open(self) -> Device:
        with _opening:
            if self not in _devices:
                _devices[self] = Device(self.name, memory_limit=self.memory_limit) if self.memory_limit else device_of(self.name)
            return _devices[self]


def conserve_memory() -> None:
    """Keeps small what Dask counts against the worker's limit and cannot spill. It would pause or kill the worker for that."""
    # Arrow's own allocator keeps what is freed. The system's keeps the holes that spilled shares leave, until it is asked.
    pa.set_memory_pool(pool := pa.system_memory_pool())
    pool.release_unused()
    worker = get_worker()
    if limit := worker.memory_manager.memory_limit:
        worker.state.transfer_message_bytes_limit = min(worker.state.transfer_message_bytes_limit, limit * _SHARE_OF_MESSAGE)


class Request:
    """A query as text, which travels as it is: Dask would look for its own keys and tasks inside a list or a dict."""

    def __init__(self, query: Query, params: Params | None = None, timeout: float | None = None) -> None:
        self.text, self.flags = encode_query(query)
        self.params, self.timeout = encode_params(params), timeout

    def run(self, graph: Graph) -> "Answer":
        call = invoke(library().gfqlc_query, graph._handle.number, self.text, self.params, flags=self.flags)
        return graph._answer(call, OK, None)


#: A result, and the names that its query read as null.
Answer = tuple[Any, list[str] | None]


@contextlib.contextmanager
def stoppable(timeout: float | None = None) -> Iterator[Callable[[], None]]:
    """Stops the task's kernels when it is cancelled or its time is up. It gives the same check for the task's own waits."""
    worker, deadline = get_worker(), math.inf if timeout is None else time.monotonic() + timeout
    task = worker.state.tasks[worker.get_current_task()]

    def check() -> None:
        if task.state in ("cancelled", "resumed"):
            raise Reschedule  # an error would stick if the scheduler has changed its mind meanwhile
        if time.monotonic() >= deadline:
            raise errors.QueryTimeoutError(f"the query was stopped after {timeout} seconds", "timeout")

    token = interrupt.set(check)
    try:
        yield check
    finally:
        interrupt.reset(token)
