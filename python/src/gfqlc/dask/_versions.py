"""Keeps the versions of replicated graphs on all workers, through Dask's plugins.

A version has two worker plugins: its `Origin`, which says how to make it, and its `Replica`, which holds it. The scheduler
stores both, and gives them to each worker that joins. The client holds a future for the version, its lease. Once that is
gone, `Leases` removes the replica, and the origin too unless a later version still starts from it.
"""

import asyncio
import contextlib
import os
import threading
from collections import Counter
from dataclasses import dataclass
from typing import Any

from distributed import Scheduler, SchedulerPlugin, Worker, WorkerPlugin

from gfqlc import errors
from gfqlc._graph import Graph
from gfqlc.dask._worker import DeviceChoice

#: A lease's key is this, its version, and the version that it was made of or "".
LEASE = "gfqlc-lease"
_HEADER_BYTES = 32


def origin_name(version: str) -> str:
    return f"gfqlc-origin-{version}"


def replica_name(version: str) -> str:
    return f"gfqlc-replica-{version}"


def stamp_of(path: str) -> bytes:
    """Tells saved graphs apart by their headers, whose checksum covers those of all arrays."""
    try:
        with open(path, "rb") as file:
            return file.read(_HEADER_BYTES)
    except OSError as error:
        raise errors.FileError(str(error), "not found" if isinstance(error, FileNotFoundError) else "") from None


@dataclass
class Origin(WorkerPlugin):
    """The arguments of `Graph`, of `Graph.open` with the file's stamp, or of `apply` on the parent."""

    device: DeviceChoice
    arguments: dict[str, Any]
    stamp: bytes = b""
    parent: str = ""

    def make(self, parent: Graph | None) -> Graph:
        if parent is not None:
            return parent.apply(**self.arguments)
        if not self.stamp:
            return Graph(**self.arguments, device=self.device.open())
        graph = Graph.open(**self.arguments, device=self.device.open())
        if stamp_of(path := os.fspath(self.arguments["path"])) != self.stamp:
            raise errors.FileError(f"{path} is no longer the file that was replicated")
        return graph


class Replica(WorkerPlugin):
    """One version on one worker. It goes with the last reference, so a running call keeps it."""

    def __init__(self, version: str) -> None:
        self.version = version
        self.graph: Graph | None = None

    def setup(self, worker: Worker) -> None:
        self.plugins, self.loading = worker.plugins, threading.Lock()
        threading.Thread(target=self._try_loading, daemon=True).start()

    def _try_loading(self) -> None:
        with contextlib.suppress(Exception):  # whoever needs the graph tries again, and gets the error
            self.load()

    def load(self) -> Graph:
        """Starts from the nearest earlier version that this worker holds."""
        with self.loading:
            graph, version, origins = self.graph, self.version, []
            while graph is None and version:
                origins.append(self.plugins[origin_name(version)])
                version = origins[-1].parent
                graph = getattr(self.plugins.get(replica_name(version)), "graph", None)
            for origin in reversed(origins):
                graph = origin.make(graph)
            assert graph is not None
            self.graph = graph
            return graph


async def await_replica(version: str, dask_worker: Worker) -> None:
    if replica := dask_worker.plugins.get(replica_name(version)):  # else the worker is only joining
        await asyncio.to_thread(replica.load)


def replica_on(worker: Worker, version: str) -> Graph:
    replica = worker.plugins.get(replica_name(version))
    if not isinstance(replica, Replica):
        raise errors.ClosedError("the graph has been closed")
    try:
        return replica.load()
    except errors.Error as error:
        raise errors.LostError(f"the replica of worker {worker.name} is lost, since it cannot be made again: {error}") from error


class Leases(SchedulerPlugin):
    """Removes the plugins of a version that its client has closed, dropped, or left behind."""

    name, idempotent = "gfqlc-leases", True

    def start(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.parents: dict[str, str] = {}
        # An origin is used by its own lease, and by the origins that start from it.
        self.uses: Counter[str] = Counter()
        self.removals: set[asyncio.Task[None]] = set()

    def transition(self, key: Any, start: str, finish: str, *args: Any, **kwargs: Any) -> None:
        if not isinstance(key, tuple) or key[0] != LEASE:
            return
        _, version, parent = key
        if version not in self.parents:
            self.parents[version] = parent
            self.uses.update(filter(None, (version, parent)))
        if finish == "forgotten":
            names = [replica_name(version)]
            while version:
                self.uses[version] -= 1
                if self.uses[version]:
                    break
                names.append(origin_name(version))
                del self.uses[version]
                version = self.parents.pop(version)
            self.removals.add(removal := asyncio.create_task(self._remove(names)))
            removal.add_done_callback(self.removals.discard)

    async def _remove(self, names: list[str]) -> None:
        for name in names:
            with contextlib.suppress(ValueError, OSError):  # it was never registered, or a worker has just died
                await self.scheduler.unregister_worker_plugin(None, name)
