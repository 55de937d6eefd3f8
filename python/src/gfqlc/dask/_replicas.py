"""One graph on every worker."""

import os
import uuid
from typing import Any, Literal

from dask.base import is_dask_collection
from distributed import Client, WorkerPlugin, futures_of, get_worker

from gfqlc import errors
from gfqlc._frames import Frame
from gfqlc._graph import _warn_of
from gfqlc._results import Batch
from gfqlc._values import Query
from gfqlc.dask import _versions
from gfqlc.dask._distributed import DistributedGraph, new_key
from gfqlc.dask._sets import PackedBatch, joined, shares_of, table_of
from gfqlc.dask._worker import Answer, DeviceChoice, Request, stoppable

# Each failure to register is the death of another worker.
_ATTEMPTS = 5


def replicate(
    client: Client,
    edges: Frame | str | os.PathLike[str],
    nodes: Frame | None = None,
    *,
    source: str = "src",
    destination: str = "dst",
    node: str = "id",
    dangling: Literal["error", "skip"] = "error",
    device: str = "auto",
    memory_limit: int = 0,
) -> "ReplicatedGraph":
    """Puts a graph on every worker, also on those that join later, and waits for the present ones.

    The arguments are those of `gfqlc.Graph`, or else `edges` is the path of a saved graph that every worker can read.
    `device` and `memory_limit` are those of `gfqlc.Device`, on each worker.
    """
    choice = DeviceChoice(device, memory_limit)
    if isinstance(edges, str | os.PathLike):
        path = os.path.abspath(edges)
        stamp = client.submit(_versions.stamp_of, path, key=new_key("stamp")).result()
        return ReplicatedGraph(client, _versions.Origin(choice, {"path": path}, stamp))
    options = {"source": source, "destination": destination, "node": node, "dangling": dangling}
    return ReplicatedGraph(client, _versions.Origin(choice, _local(client, edges=edges, nodes=nodes) | options))


def _local(client: Client, **frames: Frame | None) -> dict[str, Any]:
    return {name: client.compute(frame).result() if is_dask_collection(frame) else frame for name, frame in frames.items()}


def _register(client: Client, plugin: WorkerPlugin, name: str) -> None:
    for left in reversed(range(_ATTEMPTS)):
        try:
            client.register_plugin(plugin, name=name)
            return
        except OSError:
            if not left:
                raise


def _answer(version: str, request: Request) -> Answer:
    graph = _versions.replica_on(get_worker(), version)
    with stoppable(request.timeout):
        return request.run(graph)


def _batch(version: str, request: Request, sets: Frame) -> Answer:
    graph = _versions.replica_on(get_worker(), version)
    with stoppable(request.timeout):
        batch, absent = graph._batch(request.text, request.flags, sets, None)
    return PackedBatch(batch), absent


def _save(version: str, path: str) -> None:
    graph = _versions.replica_on(get_worker(), version)
    with stoppable():
        graph.save(path)


class ReplicatedGraph(DistributedGraph):
    """What `replicate` returns. Any worker answers a query."""

    def __init__(self, client: Client, origin: _versions.Origin) -> None:
        self._version, self._device = uuid.uuid4().hex, origin.device
        client.register_plugin(_versions.Leases())
        super().__init__(
            client, [client.submit(int, key=(_versions.LEASE, self._version, origin.parent))], _answer, self._version
        )
        try:
            _register(client, origin, _versions.origin_name(self._version))
            _register(client, _versions.Replica(self._version), _versions.replica_name(self._version))
            for outcome in client.run(_versions.await_replica, self._version, on_error="return").values():
                if isinstance(outcome, Exception) and not _is_death(outcome):
                    raise outcome
        except BaseException:
            self.close()
            raise

    def map(self, query: Query, sets: Frame, *, timeout: float | None = None) -> Batch:
        """Is `gfqlc.Graph.batch`, with the sets shared among the workers. They may be a Dask frame."""
        if is_dask_collection(sets):
            shares = futures_of(self.client.persist(sets))
        else:
            shares = shares_of(table_of(sets), sum(self.client.nthreads().values()))
        request = Request(query, None, timeout)
        answers = self._call("batch", _batch, *((request, share) for share in shares))
        _warn_of(answers[0][1], 2)
        return joined([batch for batch, _ in answers])

    def apply(
        self,
        edges: Frame | None = None,
        nodes: Frame | None = None,
        *,
        delete_edges: Frame | None = None,
        delete_nodes: Frame | None = None,
    ) -> "ReplicatedGraph":
        """Is `gfqlc.Graph.apply` on every replica. It returns the new version, and this one stays as it is."""
        _held = self._hold()  # the new version starts from this one
        change = _local(self.client, edges=edges, nodes=nodes, delete_edges=delete_edges, delete_nodes=delete_nodes)
        return ReplicatedGraph(self.client, _versions.Origin(self._device, change, parent=self._version))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Has one worker write the graph to a file."""
        self._call("save", _save, (os.path.abspath(path),))

    def __repr__(self) -> str:
        return f"<gfqlc.dask.ReplicatedGraph {self._version[:8]}>"


def _is_death(error: Exception) -> bool:
    return isinstance(error, OSError) and not isinstance(error, errors.Error)
